/* Which targets get a precompiled header, and which of their sources must do without it. */
#include "buildtally/format.h"
#include "commands/advice/pch.h"
#include "commands/advice/pch_text.h"

enum { LEAST_SAVING_PERCENT = 5 }; /* Of the group's time; less is within the estimate's error. */

static const char *group_name(const struct target *first, struct arena *arena)
{
    int64_t others = 0;
    for (const struct target *target = first->next; target; target = target->next)
        others++;
    if (others)
        return arena_format(arena, "%s and %s", first->name, format_plural(others, "other program").text);
    return first->name ? first->name : "the units without a target";
}

static void load_unit(struct advisor *advisor, uint32_t position)
{
    include_graph_load(&advisor->graph, &advisor->selection->units.items[position]);
    line_savings_add(&advisor->lines, &advisor->graph);
}

/* A precompiled header comes before the source's first line. */
static bool must_come_first(const struct advisor *advisor, const struct inclusions *order)
{
    for (size_t i = 0; i < order->count; i++)
        if (order->items[i].configurer == CONFIGURER_SOURCE)
            return true;
    return advisor->outlines.files.items[advisor->graph.nodes.items[0].file].is_module;
}

/* Whether the loaded unit depends on one, which shows it where the flags are not known. */
static bool reads_pch(const struct include_graph *graph)
{
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (text_ends_any(include_graph_file(graph, node)->key,
                          (const char *const[]){".pch", ".gch", "/cmake_pch.hxx", NULL}))
            return true;
    return false;
}

/* Moves each unit that cannot use a precompiled header to the exempt sources. Meson has no way to exempt one,
 * so there the headers that it configures are left out instead. */
static void survey_target(struct advisor *advisor, struct pch_survey *survey, struct target *target,
                          struct advice *advice)
{
    struct inclusions order = {0};
    size_t kept = 0;
    for (size_t i = 0; i < target->other_units.count; i++)
        load_unit(advisor, target->other_units.items[i]);
    for (size_t i = 0; i < target->units.count; i++) {
        const uint32_t position = target->units.items[i];
        const char *source = advisor->selection->units.items[position].source;
        load_unit(advisor, position);
        include_order_find(&advisor->graph, &advisor->outlines, &order);
        target->has_pch |= reads_pch(&advisor->graph);
        if (source && target->system != SYSTEM_MESON && must_come_first(advisor, &order)) {
            if (!strings_contain(&target->exempt_sources, source))
                VECTOR_PUSH(&target->exempt_sources, source);
            continue;
        }
        pch_survey_add(survey, &advisor->graph, &advisor->outlines, &order);
        advice->scope_us += advisor->times_us[position];
        advice->units++;
        target->units.items[kept++] = position;
    }
    target->units.count = kept;
    free(order.items);
}

/* Returns the first target that has a unit left, and unlinks the others that have none: CMake builds no
 * precompiled header for such a target, so none could reuse it. */
static struct target *survey_group(struct advisor *advisor, struct pch_survey *survey, struct target *first,
                                   struct advice *advice)
{
    for (struct target **link = &first; *link;) {
        struct target *target = *link;
        survey_target(advisor, survey, target, advice);
        if (target->units.count)
            link = &target->next;
        else
            *link = target->next;
    }
    return first;
}

static void advise_group(struct advisor *advisor, struct pch_survey *survey, struct target *group)
{
    struct arena *arena = advisor->query->arena;
    struct advice advice = {.kind = ADVICE_PCH, .most_us = FIGURE_UNKNOWN};
    const struct target *first = survey_group(advisor, survey, group, &advice);
    const struct pch_choice choice = pch_choose(survey, advice.scope_us, arena);
    if (!first || first->has_pch || first->is_external ||
        choice.saving_us <= advice.scope_us * LEAST_SAVING_PERCENT / 100)
        return;
    advice.target = first->name;
    advice.saving_us = choice.saving_us;
    advice.name = group_name(first, arena);
    advice.title = arena_format(arena, "Precompile %s for %s",
                                format_plural((int64_t)choice.headers.count, "header").text, advice.name);
    pch_text_write(advisor, first, &choice.headers, &advice);
    VECTOR_PUSH(&advisor->list, advice);
}

void advise_precompiled_headers(struct advisor *advisor)
{
    struct targets targets = targets_find(advisor->selection, &advisor->steps, advisor->query->arena);
    struct pch_survey survey = {0};
    for (size_t i = 0; i < targets.count; i++)
        if (!targets.items[i].is_follower)
            advise_group(advisor, &survey, &targets.items[i]);
    if (survey.configured_example)
        reply_say(advisor->query->reply, BLOCK_NOTE,
                  "some headers, such as <%s>, cannot be precompiled: the project first defines a macro that "
                  "they use",
                  survey.configured_example);
    pch_survey_release(&survey);
    targets_release(&targets);
}
