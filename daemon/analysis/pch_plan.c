#include "analysis/pch_plan.h"

enum {
    LEAST_SAVING_PERCENT = 5, /* Of the group's time; less is within the estimate's error. */
    LEAST_UNITS_ALONE = 10,   /* A target with so many earns a precompiled header of its own, and batches. */
};

static bool may_share(const struct target *target)
{
    return target->system == SYSTEM_CMAKE && target->flags && !target->has_mixed_flags && !target->has_pch &&
           !target->is_external && !target->may_have_other_languages &&
           target->units.count < LEAST_UNITS_ALONE;
}

/* Small targets with equal flags, as tests often are, share one precompiled header. Those that reuse it then
 * depend on the one that builds it. That makes no cycle if they are programs, or if it needs no other target.
 */
static void chain_targets(struct targets *targets)
{
    struct map leaves_by_flags = {0};
    struct map last_by_flags = {0};
    for (size_t i = 0; i < targets->count; i++)
        if (may_share(&targets->items[i]) && targets->items[i].is_leaf)
            map_put(&leaves_by_flags, digest_pair(targets->items[i].flags, 0), 1);
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = &targets->items[i];
        const struct digest flags = digest_pair(target->flags, 0);
        if (!may_share(target) || !(target->is_program || map_get(&leaves_by_flags, flags)))
            continue;
        const uint32_t last = index_get(&last_by_flags, flags);
        target->is_follower = last != NO_INDEX;
        if (target->is_follower)
            targets->items[last].next = target;
        index_put(&last_by_flags, flags, i);
    }
    map_release(&leaves_by_flags);
    map_release(&last_by_flags);
}

/* Empties the target's `units`. Those that prove able to use a precompiled header are put back. */
static void add_visits(struct pch_plan *plan, struct target *group, struct target *target)
{
    for (size_t i = 0; i < target->other_units.count; i++)
        VECTOR_PUSH(&plan->visits,
                    (struct pch_visit){target->other_units.items[i], target, group, .may_use = false});
    for (size_t i = 0; i < target->units.count; i++)
        VECTOR_PUSH(&plan->visits,
                    (struct pch_visit){target->units.items[i], target, group, .may_use = true});
    target->units.count = 0;
}

void pch_plan_begin(struct pch_plan *plan, struct targets *targets)
{
    chain_targets(targets);
    for (struct target *group = targets->items; group < VECTOR_END(targets); group++)
        for (struct target *target = group; target && !group->is_follower; target = target->next)
            add_visits(plan, group, target);
}

uint32_t pch_plan_next_unit(const struct pch_plan *plan)
{
    return plan->visited < plan->visits.count ? plan->visits.items[plan->visited].unit : NO_INDEX;
}

static bool has_macro_from(const struct pch_plan *plan, enum macro_origin origin)
{
    for (size_t i = 0; i < plan->order.count; i++)
        if (plan->order.items[i].macro_origin == origin)
            return true;
    return false;
}

/* Whether something in the source must precede its headers. A precompiled header would come before that. */
static bool has_preamble(const struct pch_plan *plan, const struct include_graph *graph)
{
    return has_macro_from(plan, MACRO_FROM_SOURCE) ||
           plan->outlines->files.items[graph->nodes.items[SOURCE_NODE].file].is_module;
}

/* Where the flags are not known, only the dependencies show that a unit has a precompiled header. */
static bool reads_pch(const struct include_graph *graph)
{
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (text_ends_any(include_graph_file(graph, node)->key,
                          (const char *const[]){".pch", ".gch", "/cmake_pch.hxx", "/cmake_pch.h", NULL}))
            return true;
    return false;
}

static bool includes_any(const struct include_graph *graph, const struct ids *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (include_graph_find(graph, files->items[i]) != NO_INDEX)
            return true;
    return false;
}

/* A name is safe in a unit that already compiles with some header's declaration of it. */
static void find_clashes(struct pch_plan *plan, const struct include_graph *graph, struct pch_visit *visit)
{
    const struct ids *globals = &plan->outlines->files.items[graph->nodes.items[SOURCE_NODE].file].globals;
    for (size_t i = 0; i < globals->count; i++) {
        const struct ids *headers = &plan->outlines->declarers.items[globals->items[i]];
        if (includes_any(graph, headers))
            continue;
        for (size_t j = 0; j < headers->count; j++)
            VECTOR_PUSH(&plan->clashes, (struct name_clash){visit, headers->items[j]});
    }
}

static size_t position_in(const struct ids *ids, uint32_t id)
{
    size_t position = 0;
    while (position < ids->count && ids->items[position] != id)
        position++;
    return position;
}

/* Meson has no way to. */
static bool may_exempt(const struct pch_plan *plan, const struct pch_visit *visit)
{
    return plan->units->items[visit->unit].source && visit->target->system != SYSTEM_MESON;
}

static void exempt(const struct pch_plan *plan, const struct pch_visit *visit)
{
    const char *source = plan->units->items[visit->unit].source;
    if (!strings_contain(&visit->target->exempt_sources, source))
        VECTOR_PUSH(&visit->target->exempt_sources, source);
}

/* The unit takes its share of the saving with it. */
static void exempt_user(struct pch_plan *plan, struct pch_visit *visit, int64_t *saving_us)
{
    struct ids *units = &visit->target->units;
    if (!visit->is_user)
        return;
    visit->is_user = false;
    exempt(plan, visit);
    const size_t position = position_in(units, visit->unit);
    units->items[position] = units->items[--units->count];
    *saving_us -=
        (int64_t)((double)*saving_us * (double)visit->stable_us / (double)max_i64(plan->stable_us, 1));
    plan->stable_us -= visit->stable_us;
    plan->saving.units--;
    plan->saving.scope_us -= plan->times_us[visit->unit];
}

static void exempt_users_by_macro(struct pch_plan *plan, bool has_macro, int64_t *saving_us)
{
    for (size_t i = plan->group_start; i < plan->visited; i++)
        if (plan->visits.items[i].has_macro == has_macro)
            exempt_user(plan, &plan->visits.items[i], saving_us);
}

static void exempt_clashing_users(struct pch_plan *plan, struct pch_choice *choice)
{
    for (const struct name_clash *clash = plan->clashes.items; clash < VECTOR_END(&plan->clashes); clash++)
        if (position_in(&choice->covered, clash->header) < choice->covered.count)
            exempt_user(plan, clash->visit, &choice->saving_us);
}

static int64_t stable_us_of(const struct include_graph *graph)
{
    int64_t stable_us = 0;
    for (uint32_t node = SOURCE_NODE + 1; node < graph->nodes.count; node++)
        stable_us += include_graph_file(graph, node)->is_stable ? graph->nodes.items[node].self_us : 0;
    return stable_us;
}

/* Exempts a source that cannot use a precompiled header. Where there is no way to, the headers that the
 * source configures are left out instead. */
static void survey_unit(struct pch_plan *plan, struct include_graph *graph, struct pch_visit *visit)
{
    include_order_find(graph, plan->outlines, &plan->order);
    visit->target->has_pch |= reads_pch(graph);
    if (may_exempt(plan, visit) && has_preamble(plan, graph)) {
        exempt(plan, visit);
        return;
    }
    if (may_exempt(plan, visit) && graph->dependency_count)
        find_clashes(plan, graph, visit);
    visit->is_user = true;
    visit->has_macro = has_macro_from(plan, MACRO_FROM_HEADER) || has_macro_from(plan, MACRO_FROM_SOURCE);
    visit->stable_us = stable_us_of(graph);
    pch_survey_add(&plan->survey, graph, plan->outlines, &plan->order);
    plan->stable_us += visit->stable_us;
    plan->saving.scope_us += plan->times_us[visit->unit];
    plan->saving.units++;
    VECTOR_PUSH(&visit->target->units, visit->unit);
}

static struct pch_group describe_group(const struct pch_plan *plan)
{
    struct pch_group group = {plan->saving.units, plan->saving.scope_us, .may_exempt = true};
    int64_t with_macro_us = 0;
    for (size_t i = plan->group_start; i < plan->visited; i++) {
        const struct pch_visit *visit = &plan->visits.items[i];
        group.may_exempt &= !visit->is_user || may_exempt(plan, visit);
        group.units_with_macro += visit->has_macro;
        with_macro_us += visit->has_macro ? visit->stable_us : 0;
    }
    group.share_with_macro = (double)with_macro_us / (double)max_i64(plan->stable_us, 1);
    return group;
}

/* CMake builds no precompiled header for a target whose sources are all exempt, so none could reuse it.
 * Returns the first target that remains. */
static struct target *unlink_empty_targets(struct target *first)
{
    for (struct target **link = &first; *link;) {
        if ((*link)->units.count)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    return first;
}

/* Moves the target that is to build the header to the front, and returns it. NULL if any could make a cycle.
 */
static struct target *choose_owner(struct target *first)
{
    bool are_programs = true;
    for (const struct target *target = first ? first->next : NULL; target; target = target->next)
        are_programs &= target->is_program;
    if (are_programs)
        return first;
    struct target **link = &first;
    while (*link && !(*link)->is_leaf)
        link = &(*link)->next;
    struct target *owner = *link;
    if (owner && owner != first) {
        *link = owner->next;
        owner->next = first;
    }
    return owner;
}

/* It is an edit of its own, so that the other can be pasted as it is. A system's headers are not edited. */
static void propose_guard(struct pch_plan *plan, const struct target *first,
                          const struct unguarded_header *header, struct saving saving)
{
    saving.us = header->saving_us;
    if (first->system == SYSTEM_CMAKE && !first->next && !text_starts(header->key, "/usr/"))
        VECTOR_PUSH(plan->edits, (struct edit){EDIT_PCH, saving,
                                               .pch = {first, header->headers, .unguarded = header->key}});
    else
        plan->unguarded_example = header->key;
}

static void count_batches(struct pch_plan *plan, const struct target *group, const struct pch_choice *choice)
{
    if (group->next || group->system != SYSTEM_CMAKE || group->is_external ||
        plan->saving.units < LEAST_UNITS_ALONE)
        return;
    plan->unity.us += choice->unity_saving_us;
    plan->unity.units += plan->saving.units;
    plan->unity.scope_us += plan->saving.scope_us;
}

static bool is_worth_it(const struct pch_plan *plan, int64_t saving_us)
{
    return saving_us > plan->saving.scope_us * LEAST_SAVING_PERCENT / 100;
}

static struct saving saving_of(const struct pch_plan *plan, int64_t saving_us)
{
    return (struct saving){saving_us, FIGURE_UNKNOWN, plan->saving.units, plan->saving.scope_us};
}

/* The project's macros rule out the stable headers, but not its own headers, which set those macros first. */
static void propose_own_headers(struct pch_plan *plan, const struct target *target,
                                const struct pch_choice *choice)
{
    int64_t unused_us = 0; /* The units that go read few of these headers, so the saving stands. */
    exempt_users_by_macro(plan, false, &unused_us);
    if (target->units.count && is_worth_it(plan, choice->own_saving_us))
        VECTOR_PUSH(plan->edits, (struct edit){EDIT_OWN_PCH, saving_of(plan, choice->own_saving_us),
                                               .pch = {target, .own_headers = choice->own_headers}});
}

static void propose(struct pch_plan *plan, const struct target *first, const struct pch_group *group,
                    const struct pch_choice *choice)
{
    if (choice->unguarded.key)
        propose_guard(plan, first, &choice->unguarded, saving_of(plan, 0));
    if (is_worth_it(plan, choice->saving_us))
        VECTOR_PUSH(plan->edits, (struct edit){EDIT_PCH, saving_of(plan, choice->saving_us),
                                               .pch = {first, choice->headers, plan->proposed++,
                                                       choice->own_headers, NULL}});
    else if (!choice->unguarded.key && group->may_exempt && first->system == SYSTEM_CMAKE && !first->next)
        propose_own_headers(plan, first, choice);
}

static void finish_group(struct pch_plan *plan, struct target *targets)
{
    const struct pch_group group = describe_group(plan);
    plan->survey.is_gcc = targets->is_gcc;
    struct pch_choice choice = pch_choose(&plan->survey, &group, plan->arena);
    count_batches(plan, targets, &choice);
    if (choice.exempts_macros)
        exempt_users_by_macro(plan, true, &choice.saving_us);
    exempt_clashing_users(plan, &choice);
    const struct target *first = choose_owner(unlink_empty_targets(targets));
    if (first && !first->has_pch && !first->is_external)
        propose(plan, first, &group, &choice);
    plan->saving = (struct saving){0};
    plan->stable_us = 0;
    plan->clashes.count = 0;
    plan->group_start = plan->visited;
}

void pch_plan_add_unit(struct pch_plan *plan, struct include_graph *graph)
{
    assert(plan->visited < plan->visits.count);
    struct pch_visit *visit = &plan->visits.items[plan->visited++];
    if (visit->may_use)
        survey_unit(plan, graph, visit);
    if (plan->visited == plan->visits.count || visit[1].group != visit->group)
        finish_group(plan, visit->group);
}

void pch_plan_release(struct pch_plan *plan)
{
    pch_survey_release(&plan->survey);
    free(plan->visits.items);
    free(plan->clashes.items);
    free(plan->order.items);
}
