#include "analysis/duplicates.h"

static size_t unit_count(const struct target *target)
{
    return target->units.count + target->other_units.count;
}

static uint32_t unit_at(const struct target *target, size_t i)
{
    return i < target->units.count ? target->units.items[i]
                                   : target->other_units.items[i - target->units.count];
}

/* Equal for equal sets of sources; 0 where one is not known. */
static uint64_t sources_signature(const struct target *target, const struct state_entries *units)
{
    uint64_t signature = 0;
    for (size_t i = 0; i < unit_count(target); i++) {
        const char *source = units->items[unit_at(target, i)].source;
        if (!source)
            return 0;
        signature += digest_text(source).low;
    }
    return signature;
}

static const struct target *find_lender(const struct targets *targets, const struct target *borrower,
                                        const struct state_entries *units)
{
    const uint64_t signature = sources_signature(borrower, units);
    for (const struct target *target = targets->items; signature && target < VECTOR_END(targets); target++)
        if (target->library == LIBRARY_SHARED && target->system == SYSTEM_CMAKE &&
            unit_count(target) == unit_count(borrower) && target->code_flags == borrower->code_flags &&
            sources_signature(target, units) == signature)
            return target;
    return NULL;
}

void duplicates_propose(const struct targets *targets, const struct state_entries *units,
                        const int64_t *times_us, struct edit_list *edits)
{
    for (const struct target *target = targets->items; target < VECTOR_END(targets); target++) {
        const struct target *lender = target->library == LIBRARY_STATIC && target->system == SYSTEM_CMAKE
                                          ? find_lender(targets, target, units)
                                          : NULL;
        struct saving saving = {0, FIGURE_UNKNOWN, (int64_t)unit_count(target), 0};
        for (size_t i = 0; lender && i < unit_count(target); i++)
            saving.us += times_us[unit_at(target, i)];
        if (lender)
            VECTOR_PUSH(edits, (struct edit){EDIT_DUPLICATE, saving, .duplicate = {target, lender}});
    }
}
