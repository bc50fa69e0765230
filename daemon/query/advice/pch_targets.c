/* Which targets get a precompiled header, and the text that gives them one. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "query/advice/advice.h"
#include "query/advice/pch.h"
#include "query/advice/steps.h"
#include "store/names.h"

enum {
    LEAST_SAVING_PERCENT = 5, /* Of the group's time; less is within the estimate's error. */
    MOST_UNITS_TO_SHARE = 4,  /* A larger program earns a precompiled header of its own. */
    LINE_WIDTH = 76,
};

struct target {
    const char *name; /* NULL for the units that have none. */
    const struct member *first;
    VECTOR(const struct member *) units; /* Those in C++. */
    uint32_t flags;
    bool has_one_set_of_flags, has_other_languages, has_pch, is_program;
    uint32_t next_in_group; /* Positions from 1. */
    bool is_follower;
};

struct targets {
    struct target *items;
    size_t count, capacity;
    struct map by_name;
};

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

static void add_unit(struct targets *targets, const struct database *database, const struct member *unit)
{
    const uint32_t next = (uint32_t)targets->count + 1;
    const uint32_t position =
        map_intern(&targets->by_name, digest_text(unit->target ? unit->target : ""), next);
    if (position == next)
        VECTOR_PUSH(targets, (struct target){.name = unit->target,
                                             .first = unit,
                                             .flags = unit->compile.flags,
                                             .has_one_set_of_flags = true});
    struct target *target = &targets->items[position - 1];
    if (position == next || unit->compile.flags != target->flags)
        target->has_pch |= uses_pch(database, unit->compile.flags);
    target->has_pch |= strstr(unit->trace, "cmake_pch.h") != NULL;
    target->has_one_set_of_flags &= unit->compile.flags == target->flags;
    target->has_other_languages |= !is_cxx(unit);
    if (is_cxx(unit))
        VECTOR_PUSH(&target->units, unit);
}

static bool may_share(const struct target *target)
{
    return target->name && target->flags && target->has_one_set_of_flags && !target->has_pch &&
           !target->has_other_languages && target->units.count <= MOST_UNITS_TO_SHARE &&
           pch_is_plain_name(target->name);
}

/* To reuse a precompiled header is to depend on its target, so only programs that nothing needs are safe
 * from a cycle. CMake names a program's rule after its kind, and its objects after the target. */
static void find_programs(struct targets *targets, const struct steps *steps)
{
    const struct ninja_graph *graph = &steps->graph;
    bool *is_needed = memory_zeroed(graph->edges.count, sizeof *is_needed);
    for (const struct ninja_edge *edge = graph->edges.items; edge < graph->edges.items + graph->edges.count;
         edge++)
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
            targets->items[map_get(&targets->by_name, digest_text(unit->target)) - 1].is_program = true;
    }
    free(is_needed);
}

/* Small programs with equal flags, as tests often are, share one precompiled header. */
static void group_programs(struct targets *targets, struct query *query, const struct selection *selection)
{
    struct map last_by_flags = {0};
    struct steps steps;
    steps_read(&steps, selection, query->arena);
    if (steps.has_graph)
        find_programs(targets, &steps);
    for (uint32_t position = 1; position <= targets->count; position++) {
        struct target *target = &targets->items[position - 1];
        if (!target->is_program || !may_share(target))
            continue;
        const uint32_t last = map_get(&last_by_flags, digest_pair(target->flags, 0));
        if (last)
            targets->items[last - 1].next_in_group = position;
        target->is_follower = last != 0;
        map_put(&last_by_flags, digest_pair(target->flags, 0), position);
    }
    steps_release(&steps);
    map_release(&last_by_flags);
}

static const struct target *next_of(const struct targets *targets, const struct target *target)
{
    return target->next_in_group ? &targets->items[target->next_in_group - 1] : NULL;
}

static void add_word(struct buffer *text, const char *word)
{
    const char *newline = strrchr(buffer_text(text), '\n');
    const size_t column = strlen(newline ? newline + 1 : text->items);
    buffer_format(text, "%s%s", column + strlen(word) < LINE_WIDTH ? " " : "\n  ", word);
}

static void write_cmake(struct buffer *text, const struct targets *targets, const struct target *target,
                        const struct strings *headers, struct arena *arena)
{
    buffer_format(text, "target_precompile_headers(%s PRIVATE", target->name);
    for (size_t i = 0; i < headers->count; i++)
        add_word(text,
                 target->has_other_languages
                     ? arena_format(arena, "\"$<$<COMPILE_LANGUAGE:CXX>:<%s$<ANGLE-R>>\"", headers->items[i])
                     : arena_format(arena, "<%s>", headers->items[i]));
    buffer_add_text(text, ")");
    if (!target->next_in_group)
        return;
    buffer_add_text(text, "\nforeach(program");
    for (const struct target *other = next_of(targets, target); other; other = next_of(targets, other))
        add_word(text, other->name);
    buffer_format(text, ")\n  target_precompile_headers(${program} REUSE_FROM %s)\nendforeach()",
                  target->name);
}

static void write_advice(struct advice *advice, const struct targets *targets, const struct target *target,
                         const struct strings *headers, struct arena *arena)
{
    const bool is_cmake = target->name && strstr(target->first->trace, "CMakeFiles/");
    struct buffer text = {0};
    if (is_cmake && pch_is_plain_name(target->name)) {
        advice->how = "Add this at the end of the top CMakeLists.txt:";
        write_cmake(&text, targets, target, headers, arena);
    } else {
        advice->how =
            target->name && !is_cmake
                ? "Save this as pch/pch.hpp, and give the target cpp_pch: 'pch/pch.hpp' and "
                  "-fpch-instantiate-templates:"
                : "Save this as pch.hpp, compile it with the units' flags and -fpch-instantiate-templates to "
                  "pch.hpp.pch, and give the units -include-pch pch.hpp.pch:";
        for (size_t i = 0; i < headers->count; i++)
            buffer_format(&text, "%s#include <%s>", i ? "\n" : "", headers->items[i]);
    }
    advice->apply = arena_adopt(arena, buffer_text(&text));
    advice->title = arena_format(arena, "Precompile %s for %s",
                                 format_plural((int64_t)headers->count, "header").text, advice->name);
}

static void advise_group(struct advice_list *list, struct include_graph *graph, struct pch_survey *survey,
                         const struct targets *targets, const struct target *first,
                         struct line_savings *savings)
{
    struct arena *arena = graph->query->arena;
    struct advice advice = {.kind = ADVICE_PCH, .target = first->name, .most_us = FIGURE_UNKNOWN};
    int64_t others = -1;
    for (const struct target *target = first; target; target = next_of(targets, target), others++) {
        for (size_t i = 0; i < target->units.count; i++) {
            include_graph_load(graph, target->units.items[i]);
            line_savings_add(savings, graph);
            pch_survey_add(survey, graph);
            advice.scope_us += target->units.items[i]->compile.total_us;
            advice.units++;
        }
    }
    const struct pch_choice choice = pch_choose(survey, advice.scope_us, arena);
    if (first->has_pch || choice.saving_us <= advice.scope_us * LEAST_SAVING_PERCENT / 100)
        return;
    advice.saving_us = choice.saving_us;
    advice.name =
        others ? arena_format(arena, "%s and %s", first->name, format_plural(others, "other program").text)
        : first->name ? first->name
                      : "the units without a target";
    write_advice(&advice, targets, first, &choice.headers, arena);
    VECTOR_PUSH(list, advice);
}

void advise_precompiled_headers(struct advice_list *list, struct include_graph *graph,
                                const struct selection *selection, struct line_savings *savings)
{
    struct targets targets = {0};
    struct pch_survey survey = {0};
    for (const struct member *unit = selection->units.items;
         unit < selection->units.items + selection->units.count; unit++) {
        add_unit(&targets, selection->database, unit);
        if (!is_cxx(unit)) {
            include_graph_load(graph, unit);
            line_savings_add(savings, graph);
        }
    }
    if (targets.count > 1)
        group_programs(&targets, graph->query, selection);
    for (size_t i = 0; i < targets.count; i++)
        if (!targets.items[i].is_follower)
            advise_group(list, graph, &survey, &targets, &targets.items[i], savings);
    for (size_t i = 0; i < targets.count; i++)
        free((void *)targets.items[i].units.items);
    free(targets.items);
    map_release(&targets.by_name);
    pch_survey_release(&survey);
}
