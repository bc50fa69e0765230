/* Precompiled headers. Sources that one would break or change are found by compiling. */
#include "buildtally/format.h"
#include "fix/changes.h"
#include "fix/cmake_text.h"
#include "fix/diagnostics.h"
#include "fix/source_text.h"

enum { MOST_ROUNDS = 5, MOST_EXEMPT_PERCENT = 20 };

/* The targets that share one header. */
struct group {
    const struct proposal *proposal;
    const char *code; /* NULL once it is given up. */
    struct exemptions exempt;
    const char *exempt_targets; /* Those that the exempt sources are in, each after a space. */
};

struct groups {
    struct group *items;
    size_t count, capacity;
};

static bool has_own_headers(const struct group *group)
{
    return group->proposal->fallback && group->code == group->proposal->apply;
}

/* A proposal with a header needs a guard in that header first. */
static bool add_group(struct search *search, struct groups *groups, const struct proposal *proposal,
                      struct error *err)
{
    const bool may_guard = proposal->header && source_lacks_guard(search->patch, proposal->header);
    bool is_installed = false;
    if (may_guard && !tree_installs(&search->measured, proposal->header, &is_installed, err))
        return false;
    if (proposal->header && (!may_guard || is_installed))
        search_reject(search, (struct change){"pch", proposal->title, false},
                      "the header is installed or is no part of the project, so it is not edited");
    else
        VECTOR_PUSH(groups, (struct group){proposal, .code = proposal->apply, .exempt_targets = ""});
    return true;
}

static const char *title_of(const struct strings *targets, bool has_own, struct arena *arena)
{
    return arena_format(arena, "Precompile headers for %s%s",
                        targets->count == 1 ? targets->items[0]
                                            : format_plural((int64_t)targets->count, "target").text,
                        has_own ? ", with some of the project's own" : "");
}

static void add_distinct(struct strings *to, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (!strings_contain(to, more->items[i]))
            VECTOR_PUSH(to, more->items[i]);
}

/* Returns the change's title, or NULL if no group is left. */
static const char *write_groups(struct search *search, const struct groups *groups)
{
    struct buffer text = {0};
    struct strings targets = {0};
    struct strings guarded = {0};
    bool has_own = false;
    search_take_back(search);
    buffer_add_text(&text, "# Precompile the headers that many sources include.\n"
                           "# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON builds without this.\n");
    cmake_open_block(&text, NULL);
    for (const struct group *group = groups->items; group < VECTOR_END(groups); group++) {
        const struct strings *names = &group->proposal->targets;
        if (!group->code)
            continue;
        const char *exemptions =
            cmake_source_property(&search->project, group->exempt_targets + (*group->exempt_targets != '\0'),
                                  &group->exempt, "SKIP_PRECOMPILE_HEADERS", search->arena);
        cmake_add_for_targets(&text, names, arena_format(search->arena, "%s\n%s", group->code, exemptions));
        add_distinct(&targets, names);
        has_own |= has_own_headers(group);
        const char *header = group->proposal->header;
        if (header && !strings_contain(&guarded, header)) {
            VECTOR_PUSH(&guarded, header);
            source_add_guard(search->patch, header);
        }
    }
    buffer_add_text(&text, "endif()\n");
    const char *title = targets.count ? title_of(&targets, has_own, search->arena) : NULL;
    if (title)
        search_add_cmake(search, buffer_text(&text));
    free(text.items);
    free((void *)targets.items);
    free((void *)guarded.items);
    return title;
}

static size_t count_units(const struct search *search, const struct group *group)
{
    size_t units = 0;
    for (size_t i = 0; i < search->proof.objects.count; i++)
        units += strings_contain(&group->proposal->targets, search->proof.objects.items[i].target);
    return units;
}

static void exempt(struct group *group, const struct objection *objection, struct arena *arena)
{
    const char *word = arena_format(arena, " %s ", objection->target);
    if (!strstr(arena_format(arena, "%s ", group->exempt_targets), word))
        group->exempt_targets = arena_format(arena, "%s %s", group->exempt_targets, objection->target);
    exemptions_add(&group->exempt, objection->source, objection_in_brief(objection));
}

/* Any objection first takes the project's own headers out, as they gain less than an exempt source loses.
 * After that a few sources may do without the header. Where many object, or it does not compile, it is given
 * up. */
static void mend(struct search *search, struct group *group, const struct objections *objections)
{
    const struct proposal *proposal = group->proposal;
    const char *reason = NULL;
    bool is_whole = has_own_headers(group);
    for (const struct objection *objection = objections->items; objection < VECTOR_END(objections);
         objection++) {
        if (objection->target && !strings_contain(&proposal->targets, objection->target))
            continue;
        reason = reason ? reason : objection->reason;
        is_whole |= !objection->source;
        if (objection->source)
            exempt(group, objection, search->arena);
    }
    if (!reason ||
        (!is_whole && group->exempt.count * 100 <= count_units(search, group) * MOST_EXEMPT_PERCENT))
        return;
    group->exempt.count = 0;
    group->exempt_targets = "";
    group->code = has_own_headers(group) ? proposal->fallback : NULL;
    search_reject(search,
                  (struct change){"pch",
                                  group->code ? arena_format(search->arena,
                                                             "Precompile the project's own headers for %s",
                                                             proposal->targets.items[0])
                                              : proposal->title,
                                  false},
                  reason);
}

static void record(struct search *search, const struct groups *groups)
{
    for (const struct group *group = groups->items; group < VECTOR_END(groups); group++) {
        if (!group->code)
            continue;
        add_distinct(&search->pch_targets, &group->proposal->targets);
        if (group->proposal->targets.count > 1)
            add_distinct(&search->pch_sharers, &group->proposal->targets);
        add_distinct(&search->pch_exempt, &group->proposal->exempt);
        for (size_t i = 0; i < group->exempt.count; i++)
            VECTOR_PUSH(&search->pch_exempt, group->exempt.items[i].source);
    }
}

static bool try_groups(struct search *search, struct groups *groups, struct objections *objections,
                       bool *is_kept, struct error *err)
{
    struct change change = {.kind = "pch"};
    for (int round = 1; (change.title = write_groups(search, groups)); round++) {
        search_say("trying: %s", change.title);
        if (!search_prove(search, LEEWAY_INLINE, "0", objections, err))
            return false;
        if (!objections->count)
            return search_measure(search, change, is_kept, err);
        if (round == MOST_ROUNDS) {
            search_reject(search, change, objections->items[0].reason);
            return true;
        }
        for (struct group *group = groups->items; group < VECTOR_END(groups); group++)
            if (group->code)
                mend(search, group, objections);
    }
    return true;
}

/* False if no group had any. */
static bool drop_own_headers(struct groups *groups)
{
    bool had_any = false;
    for (struct group *group = groups->items; group < VECTOR_END(groups); group++) {
        had_any |= has_own_headers(group);
        group->code = has_own_headers(group) ? group->proposal->fallback : group->code;
    }
    return had_any;
}

/* The project's own headers are the likely cause of a failed test or a lost export. */
bool try_precompiled_headers(struct search *search, const struct proposals *proposals, struct error *err)
{
    struct groups groups = {0};
    struct objections objections = {0};
    bool is_kept = false;
    bool ok = true;
    for (size_t i = 0; ok && i < proposals->count; i++)
        ok = add_group(search, &groups, &proposals->items[i], err);
    ok = ok && try_groups(search, &groups, &objections, &is_kept, err);
    if (ok && !is_kept && drop_own_headers(&groups))
        ok = try_groups(search, &groups, &objections, &is_kept, err);
    if (is_kept)
        record(search, &groups);
    for (size_t i = 0; i < groups.count; i++)
        free(groups.items[i].exempt.items);
    free(groups.items);
    free(objections.items);
    return ok;
}
