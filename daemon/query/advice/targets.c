#include "query/advice/targets.h"

#include "query/advice/pch.h"
#include "store/names.h"

/* A larger program earns a precompiled header of its own. */
enum { MOST_UNITS_TO_SHARE = 4 };

static bool is_cxx(const struct member *unit)
{
    return !unit->source ||
           !text_ends_any(unit->source, (const char *const[]){".c", ".m", ".mm", ".cu", ".hip", ".S", NULL});
}

static bool uses_pch(const struct database *database, uint32_t flags)
{
    struct arena arena = {0};
    const char *text = store_name(database->store, FAMILY_OTHER, flags, &arena);
    const bool uses = text && (strstr(text, "-include-pch") || strstr(text, " /Yu"));
    arena_release(&arena);
    return uses;
}

static struct target *target_of(struct targets *targets, const struct member *unit)
{
    const uint32_t next = (uint32_t)targets->count + 1;
    const uint32_t position = map_intern(&targets->by_name, digest_optional_text(unit->target), next);
    if (position == next)
        VECTOR_PUSH(targets, (struct target){.name = unit->target,
                                             .is_cmake = unit->target && strstr(unit->trace, "CMakeFiles/")});
    return &targets->items[position - 1];
}

static void add_unit(struct targets *targets, const struct selection *selection, uint32_t position)
{
    const struct member *unit = &selection->units.items[position];
    struct target *target = target_of(targets, unit);
    if (!is_cxx(unit)) {
        VECTOR_PUSH(&target->other_units, position);
        return;
    }
    if (!target->units.count || unit->compile.flags != target->flags)
        target->has_pch |= uses_pch(selection->database, unit->compile.flags);
    target->has_pch |= strstr(unit->trace, "cmake_pch.h") != NULL;
    target->flags = target->units.count ? target->flags : unit->compile.flags;
    target->has_mixed_flags |= unit->compile.flags != target->flags;
    VECTOR_PUSH(&target->units, position);
}

static bool may_share(const struct target *target)
{
    return target->is_program && target->flags && !target->has_mixed_flags && !target->has_pch &&
           !target->other_units.count && target->units.count <= MOST_UNITS_TO_SHARE &&
           pch_is_plain_name(target->name);
}

/* To reuse a precompiled header is to depend on its target, so only programs that nothing needs are safe
 * from a cycle. CMake names a program's rule after its kind, and its objects after the target. */
static void find_programs(struct targets *targets, const struct steps *steps)
{
    const struct ninja_graph *graph = &steps->graph;
    bool *is_needed = memory_zeroed(graph->edges.count, sizeof *is_needed);
    for (const struct ninja_edge *edge = graph->edges.items; edge < VECTOR_END(&graph->edges); edge++)
        if (!text_same(edge->rule, "phony") || strstr(edge->output, "cmake_object_order_depends"))
            for (uint32_t i = 0; i < edge->input_count; i++)
                is_needed[graph->inputs.items[edge->first_input + i]] = true;
    for (size_t i = 1; i < graph->edges.count; i++) {
        const struct ninja_edge *edge = &graph->edges.items[i];
        if (is_needed[i] || !edge->input_count || !strstr(edge->rule, "_EXECUTABLE_LINKER_"))
            continue;
        const struct member *unit =
            steps_unit(steps, graph->edges.items[graph->inputs.items[edge->first_input]].output);
        if (unit && unit->target && strstr(edge->rule, unit->target))
            target_of(targets, unit)->is_program = true;
    }
    free(is_needed);
}

/* Small programs with equal flags, as tests often are. */
static void chain_programs(struct targets *targets)
{
    struct map last_by_flags = {0};
    for (uint32_t position = 1; position <= targets->count; position++) {
        struct target *target = &targets->items[position - 1];
        if (!may_share(target))
            continue;
        const uint32_t last = map_get(&last_by_flags, digest_pair(target->flags, 0));
        if (last)
            targets->items[last - 1].next = target;
        target->is_follower = last != 0;
        map_put(&last_by_flags, digest_pair(target->flags, 0), position);
    }
    map_release(&last_by_flags);
}

static int compare_names(const void *left, const void *right)
{
    const struct target *a = left;
    const struct target *b = right;
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

struct targets targets_find(const struct steps *steps)
{
    struct targets targets = {0};
    for (uint32_t position = 0; position < steps->selection->units.count; position++)
        add_unit(&targets, steps->selection, position);
    if (steps->has_graph)
        find_programs(&targets, steps);
    map_release(&targets.by_name);
    VECTOR_SORT(&targets, compare_names);
    chain_programs(&targets);
    return targets;
}

void targets_release(struct targets *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        free(targets->items[i].units.items);
        free(targets->items[i].other_units.items);
    }
    free(targets->items);
}
