#include "fuzz.h"

#include "formats/budget.h"

/* A budget with new limits is still a budget, with those limits. */
static void check_rewriting(const struct budget *budget, struct slice text, struct arena *arena)
{
    int64_t *values = arena_alloc(arena, budget->limits.count, sizeof *values);
    for (size_t i = 0; i < budget->limits.count; i++)
        values[i] = (int64_t)i;
    struct buffer rewritten = {0};
    struct budget again;
    struct error err = {0};
    budget_rewrite(budget, text, values, &rewritten);
    require(budget_parse(&again, buffer_slice(&rewritten), arena, &err) &&
            again.limits.count == budget->limits.count);
    for (size_t i = 0; i < again.limits.count; i++)
        require(again.limits.items[i].most == (int64_t)i && again.limits.items[i].in.text);
    free(rewritten.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const struct slice text = {fuzz_text(&arena, data, size), size};
    struct budget budget;
    struct error err = {0};
    if (budget_parse(&budget, text, &arena, &err))
        check_rewriting(&budget, text, &arena);
    else
        require(text_starts(err.message, BUDGET_FILE ":"));
    arena_release(&arena);
    return 0;
}
