#include "analysis/pch_plan.h"

enum {
    LEAST_SAVING_PERCENT = 5, /* Of the group's time; less is within the estimate's error. */
    MOST_UNITS_TO_SHARE = 4,  /* A larger program earns a precompiled header of its own. */
    LEAST_UNITS_TO_BATCH = 10,
};

static bool may_share(const struct target *target)
{
    return target->is_program && target->system == SYSTEM_CMAKE && target->flags &&
           !target->has_mixed_flags && !target->has_pch && !target->is_external &&
           !target->may_have_other_languages && target->units.count <= MOST_UNITS_TO_SHARE;
}

/* Small programs with equal flags, as tests often are, share one precompiled header. */
static void chain_programs(struct targets *targets)
{
    struct map last_by_flags = {0};
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = &targets->items[i];
        if (!may_share(target))
            continue;
        const uint32_t last = index_get(&last_by_flags, digest_pair(target->flags, 0));
        target->is_follower = last != NO_INDEX;
        if (target->is_follower)
            targets->items[last].next = target;
        index_put(&last_by_flags, digest_pair(target->flags, 0), i);
    }
    map_release(&last_by_flags);
}

/* Empties the target's `units`. Those that prove able to use a precompiled header are put back. */
static void add_visits(struct pch_plan *plan, struct target *group, struct target *target)
{
    for (size_t i = 0; i < target->other_units.count; i++)
        VECTOR_PUSH(&plan->visits, (struct pch_visit){target->other_units.items[i], target, group, false});
    for (size_t i = 0; i < target->units.count; i++)
        VECTOR_PUSH(&plan->visits, (struct pch_visit){target->units.items[i], target, group, true});
    target->units.count = 0;
}

void pch_plan_begin(struct pch_plan *plan, struct targets *targets)
{
    chain_programs(targets);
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
static void find_clashes(struct pch_plan *plan, const struct include_graph *graph, struct target *target,
                         uint32_t unit)
{
    const struct ids *globals = &plan->outlines->files.items[graph->nodes.items[SOURCE_NODE].file].globals;
    for (size_t i = 0; i < globals->count; i++) {
        const struct ids *headers = &plan->outlines->declarers.items[globals->items[i]];
        if (includes_any(graph, headers))
            continue;
        for (size_t j = 0; j < headers->count; j++)
            VECTOR_PUSH(&plan->clashes, (struct name_clash){unit, headers->items[j], target});
    }
}

static size_t position_in(const struct ids *ids, uint32_t id)
{
    size_t position = 0;
    while (position < ids->count && ids->items[position] != id)
        position++;
    return position;
}

static void exempt(struct target *target, const char *source)
{
    if (!strings_contain(&target->exempt_sources, source))
        VECTOR_PUSH(&target->exempt_sources, source);
}

/* Meson has no way to. */
static bool may_exempt(const struct pch_plan *plan, const struct target *target, uint32_t unit)
{
    return plan->units->items[unit].source && target->system != SYSTEM_MESON;
}

/* The unit takes an even share of the saving with it. */
static void exempt_surveyed(struct pch_plan *plan, struct pch_choice *choice, struct target *target,
                            uint32_t unit)
{
    struct ids *units = &target->units;
    const size_t position = position_in(units, unit);
    if (position == units->count)
        return;
    exempt(target, plan->units->items[unit].source);
    units->items[position] = units->items[--units->count];
    choice->saving_us -= choice->saving_us / plan->saving.units--;
    plan->saving.scope_us -= plan->times_us[unit];
}

static bool pays_to_exempt_configuring(struct pch_plan *plan)
{
    for (const struct pch_visit *visit = plan->configuring.items; visit < VECTOR_END(&plan->configuring);
         visit++)
        if (!may_exempt(plan, visit->target, visit->unit))
            return false;
    return plan->configuring.count &&
           pch_trade_units_for_headers(&plan->survey, plan->saving.units, (int64_t)plan->configuring.count);
}

static struct pch_choice choose_and_exempt(struct pch_plan *plan)
{
    const size_t configuring = pays_to_exempt_configuring(plan) ? plan->configuring.count : 0;
    struct pch_choice choice =
        pch_choose(&plan->survey, plan->saving.units, plan->saving.scope_us, plan->arena);
    for (size_t i = 0; i < configuring; i++)
        exempt_surveyed(plan, &choice, plan->configuring.items[i].target, plan->configuring.items[i].unit);
    for (const struct name_clash *clash = plan->clashes.items; clash < VECTOR_END(&plan->clashes); clash++)
        if (position_in(&choice.covered, clash->header) < choice.covered.count)
            exempt_surveyed(plan, &choice, clash->target, clash->unit);
    plan->configuring.count = plan->clashes.count = 0;
    return choice;
}

/* Exempts a source that cannot use a precompiled header. Where there is no way to, the headers that the
 * source configures are left out instead. */
static void survey_unit(struct pch_plan *plan, struct include_graph *graph, const struct pch_visit *visit)
{
    struct target *target = visit->target;
    const uint32_t unit = visit->unit;
    include_order_find(graph, plan->outlines, &plan->order);
    target->has_pch |= reads_pch(graph);
    if (may_exempt(plan, target, unit) && has_preamble(plan, graph)) {
        exempt(target, plan->units->items[unit].source);
        return;
    }
    if (may_exempt(plan, target, unit) && graph->dependency_count)
        find_clashes(plan, graph, target, unit);
    if (has_macro_from(plan, MACRO_FROM_HEADER) || has_macro_from(plan, MACRO_FROM_SOURCE))
        VECTOR_PUSH(&plan->configuring, *visit);
    pch_survey_add(&plan->survey, graph, plan->outlines, &plan->order);
    plan->saving.scope_us += plan->times_us[unit];
    plan->saving.units++;
    VECTOR_PUSH(&target->units, unit);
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

static void finish_group(struct pch_plan *plan, struct target *group)
{
    plan->survey.is_gcc = group->is_gcc;
    struct pch_choice choice = choose_and_exempt(plan);
    const struct target *first = unlink_empty_targets(group);
    const struct saving saving = {choice.saving_us, FIGURE_UNKNOWN, plan->saving.units,
                                  plan->saving.scope_us};
    plan->saving = (struct saving){0};
    if (first && !first->next && first->system == SYSTEM_CMAKE && !first->is_external &&
        saving.units >= LEAST_UNITS_TO_BATCH) {
        plan->unity.us += choice.unity_saving_us;
        plan->unity.units += saving.units;
        plan->unity.scope_us += saving.scope_us;
    }
    if (!first || first->has_pch || first->is_external)
        return;
    if (choice.unguarded.key)
        propose_guard(plan, first, &choice.unguarded, saving);
    if (saving.us > saving.scope_us * LEAST_SAVING_PERCENT / 100)
        VECTOR_PUSH(plan->edits, (struct edit){EDIT_PCH, saving,
                                               .pch = {first, choice.headers, plan->proposed++,
                                                       choice.own_headers, NULL}});
}

void pch_plan_add_unit(struct pch_plan *plan, struct include_graph *graph)
{
    assert(plan->visited < plan->visits.count);
    const struct pch_visit *visit = &plan->visits.items[plan->visited++];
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
    free(plan->configuring.items);
    free(plan->order.items);
}
