/* Precompiled headers. All targets get theirs in one change, as no unit has two. */
#include "buildtally/format.h"
#include "fix/changes.h"
#include "fix/cmake_text.h"

enum { MOST_ROUNDS = 5, MOST_EXEMPT_PERCENT = 20 };

/* The targets that share one header. */
struct group {
    const struct proposal *proposal;
    const char *code; /* NULL once it is given up. */
    struct strings exempt;
};

struct groups {
    struct group *items;
    size_t count, capacity;
};

static struct groups find_groups(const struct search *search)
{
    struct groups groups = {0};
    for (const struct proposal *proposal = search->proposals.items; proposal < VECTOR_END(&search->proposals);
         proposal++)
        if (text_same(proposal->kind, "pch") && proposal->targets.count &&
            !strings_contain(&search->borrowers, proposal->targets.items[0]))
            VECTOR_PUSH(&groups, (struct group){proposal, .code = proposal->apply});
    return groups;
}

/* Returns the change's title, or NULL if no group is left. */
static const char *write_groups(struct search *search, const struct groups *groups)
{
    struct buffer text = {0};
    const char *title = NULL;
    int64_t targets = 0;
    buffer_add_text(&text, "# Parse the headers that most sources include only once.\n"
                           "# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON builds without this.\n");
    cmake_open_block(&text, NULL);
    for (const struct group *group = groups->items; group < VECTOR_END(groups); group++) {
        const struct strings *names = &group->proposal->targets;
        if (!group->code)
            continue;
        const char *exemptions = cmake_source_property(&search->project, names->items[0], &group->exempt,
                                                       "SKIP_PRECOMPILE_HEADERS", search->arena);
        cmake_add_for_targets(&text, names, arena_format(search->arena, "%s\n%s", group->code, exemptions));
        targets += (int64_t)names->count;
        title = arena_format(search->arena, "Precompile headers for %s",
                             targets == 1 ? names->items[0] : format_plural(targets, "target").text);
    }
    buffer_add_text(&text, "endif()\n");
    search_take_back(search);
    if (title)
        search_add_cmake(search, buffer_text(&text));
    free(text.items);
    return title;
}

static size_t count_units(const struct search *search, const struct group *group)
{
    size_t units = 0;
    for (size_t i = 0; i < search->proof.objects.count; i++)
        units += strings_contain(&group->proposal->targets, search->proof.objects.items[i].target);
    return units;
}

/* Any objection first takes the project's own headers out, as they gain less than an exempt source loses.
 * After that a few sources may do without the header. Where many object, or it does not compile, it is given
 * up. */
static void mend(struct search *search, struct group *group, const struct objections *objections)
{
    const struct proposal *proposal = group->proposal;
    const char *reason = NULL;
    bool is_whole = proposal->fallback && group->code == proposal->apply;
    for (const struct objection *objection = objections->items; objection < VECTOR_END(objections);
         objection++) {
        if (objection->target && !strings_contain(&proposal->targets, objection->target))
            continue;
        reason = reason ? reason : objection->reason;
        is_whole |= !objection->source;
        if (objection->source && !strings_contain(&group->exempt, objection->source))
            VECTOR_PUSH(&group->exempt, objection->source);
    }
    if (!reason || (!is_whole && proposal->targets.count == 1 &&
                    group->exempt.count * 100 <= count_units(search, group) * MOST_EXEMPT_PERCENT))
        return;
    group->exempt.count = 0;
    group->code = group->code == proposal->apply ? proposal->fallback : NULL;
    search_reject(search,
                  (struct change){"pch", group->code
                                             ? arena_format(search->arena,
                                                            "Precompile the project's own headers for %s",
                                                            proposal->targets.items[0])
                                             : proposal->title},
                  reason);
}

static void append(struct strings *to, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        VECTOR_PUSH(to, more->items[i]);
}

static void record(struct search *search, const struct groups *groups)
{
    for (const struct group *group = groups->items; group < VECTOR_END(groups); group++) {
        if (!group->code)
            continue;
        append(&search->pch_targets, &group->proposal->targets);
        if (group->proposal->targets.count > 1)
            append(&search->pch_sharers, &group->proposal->targets);
        append(&search->pch_exempt, &group->proposal->exempt);
        append(&search->pch_exempt, &group->exempt);
    }
}

static bool try_groups(struct search *search, struct groups *groups, struct objections *objections,
                       struct error *err)
{
    struct change change = {"pch", NULL};
    bool is_kept = false;
    for (int round = 1; (change.title = write_groups(search, groups)); round++) {
        search_say("trying: %s", change.title);
        if (!search_prove(search, LEEWAY_INLINE, "0", objections, err))
            return false;
        if (!objections->count)
            break;
        if (round == MOST_ROUNDS) {
            search_reject(search, change, objections->items[0].reason);
            return true;
        }
        for (struct group *group = groups->items; group < VECTOR_END(groups); group++)
            if (group->code)
                mend(search, group, objections);
    }
    if (change.title && !search_measure(search, change, &is_kept, err))
        return false;
    if (is_kept)
        record(search, groups);
    return true;
}

bool try_precompiled_headers(struct search *search, struct error *err)
{
    struct groups groups = find_groups(search);
    struct objections objections = {0};
    const bool ok = try_groups(search, &groups, &objections, err);
    for (size_t i = 0; i < groups.count; i++)
        free((void *)groups.items[i].exempt.items);
    free(groups.items);
    free(objections.items);
    return ok;
}
