#include "commands/check/violations.h"

#include "analysis/budget/forbid.h"
#include "analysis/budget/lines.h"
#include "buildtally/format.h"
#include "commands/advice/include_loader.h"

#include <inttypes.h>

struct survey {
    struct query *query;
    const struct budget *budget;
    const char *build_prefix;
    struct budget_result *result;
    struct state_entries units; /* Those that are covered and have dependencies. */
    struct include_loader includes;
    struct unit_lines *lines;       /* By unit. */
    struct forbid_search *searches; /* By rule. */
};

static const char *path_of(const struct survey *survey, const struct state_entry *unit)
{
    return state_entry_path(unit, survey->build_prefix, survey->query->arena);
}

static const char *key_of(const struct survey *survey, uint32_t file)
{
    return survey->includes.graph.directives.files.items[file].key;
}

static const char *name_of(const struct survey *survey, uint32_t file)
{
    return key_shown(key_of(survey, file), survey->build_prefix, survey->query->arena);
}

static const struct directive *directive_of(const struct survey *survey, uint32_t number)
{
    return &survey->includes.graph.directives.all.items[number];
}

static void choose_units(struct survey *survey, const struct state_entries *all,
                         struct shortfalls *shortfalls)
{
    for (const struct state_entry *unit = all->items; unit < VECTOR_END(all); unit++) {
        if (!budget_covers(survey->budget, path_of(survey, unit)))
            continue;
        if (unit->compile.inputs)
            VECTOR_PUSH(&survey->units, *unit);
        else if (!unit->source ||
                 !text_ends_any(unit->source, ANY_OF(".s", ".asm"))) /* These read no headers. */
            shortfalls_add(shortfalls, NEW, SHORTFALL_NO_DEPENDENCIES, unit->name);
    }
    arena_adopt(survey->query->arena, survey->units.items);
}

static void read_graphs(struct survey *survey, struct shortfalls *shortfalls)
{
    const struct budget *budget = survey->budget;
    survey->lines = arena_alloc(survey->query->arena, survey->units.count, sizeof *survey->lines);
    survey->searches = arena_alloc(survey->query->arena, budget->forbidden.count, sizeof *survey->searches);
    for (size_t i = 0; i < budget->forbidden.count; i++)
        survey->searches[i] =
            (struct forbid_search){.rule = &budget->forbidden.items[i], .build_prefix = survey->build_prefix};
    for (uint32_t unit = 0; unit < survey->units.count; unit++) {
        struct include_graph *graph = include_loader_load(&survey->includes, unit);
        include_graph_link_needed_lines(graph);
        survey->lines[unit] = unit_lines_of(graph, path_of(survey, &survey->units.items[unit]));
        if (survey->lines[unit].unread_file)
            shortfalls_add(shortfalls, NEW, SHORTFALL_UNREADABLE,
                           name_of(survey, survey->lines[unit].unread_file));
        for (size_t i = 0; i < budget->forbidden.count; i++)
            forbid_search_add_unit(&survey->searches[i], graph);
    }
}

static void add_violation(struct survey *survey, const char *rule, const char *key, int64_t line,
                          struct buffer *message)
{
    VECTOR_PUSH(&survey->result->violations,
                (struct finding){rule, FINDING_ERROR, key, line,
                                 arena_adopt(survey->query->arena, buffer_text(message))});
}

static void add_chain(struct survey *survey, const struct forbid_search *search,
                      const struct forbidden_chain *chain)
{
    const struct forbid_rule *rule = search->rule;
    const struct directive *step = NULL;
    struct buffer text = {0};
    buffer_format(&text, "`%s` must not reach `%s`", rule->from.text, rule->header);
    if (rule->why)
        buffer_format(&text, " (%s)", rule->why);
    for (uint32_t i = 0; i < chain->count; i++) {
        step = directive_of(survey, search->directives.items[chain->first + i]);
        buffer_format(&text, "%s`%s:%" PRIu32 "`", i ? " -> " : ": ", name_of(survey, step->file),
                      step->line);
    }
    if (step)
        buffer_format(&text, " -> `%s`", step->spelling);
    else
        buffer_format(&text, ": `%s` gets it through a flag, a macro or a precompiled header",
                      name_of(survey, chain->file));
    add_violation(survey, "forbid", key_of(survey, chain->file),
                  step ? directive_of(survey, search->directives.items[chain->first])->line : 1, &text);
}

static void add_large_unit(struct survey *survey, const struct line_limit *limit, size_t position)
{
    const struct unit_lines *unit = &survey->lines[position];
    const struct directive *heaviest = directive_of(survey, unit->heaviest);
    struct buffer text = {0};
    buffer_format(&text, "`%s` reads %s, over the limit of %s for each of `%s`", unit->path,
                  format_plural(unit->lines, "line").text, format_count(limit->most).text, limit->in.text);
    if (unit->heaviest)
        buffer_format(&text, "; `#include %s` alone brings in %s", heaviest->spelling,
                      format_count(unit->heaviest_lines).text);
    add_violation(survey, "max_lines", survey->units.items[position].source, max_i64(heaviest->line, 1),
                  &text);
}

static void add_large_total(struct survey *survey, const struct line_limit *limit, struct limit_usage usage)
{
    const struct unit_lines *largest = &survey->lines[usage.largest];
    struct buffer text = {0};
    buffer_format(&text, "the units in `%s` read %s, over the limit of %s; `%s` reads the most, %s",
                  limit->in.text, format_plural(usage.lines, "line").text, format_count(limit->most).text,
                  largest->path, format_count(largest->lines).text);
    add_violation(survey, "max_lines", BUDGET_FILE, limit->line, &text);
}

static bool fail_on_pattern(struct query *query, const struct budget_pattern *pattern, const char *what)
{
    error_set(query->err, ERROR_BAD_INPUT, BUDGET_FILE ":%" PRIu32 ": '%s' matches no %s", pattern->line,
              pattern->text, what);
    return error_hint(query->err, "a pattern must match a whole path from the source root, such as 'src/*'");
}

/* Where units are missing, a pattern may be meant for those. */
static bool judge(struct survey *survey, bool is_whole)
{
    const struct budget *budget = survey->budget;
    for (size_t i = 0; i < budget->forbidden.count; i++) {
        const struct forbid_search *search = &survey->searches[i];
        if (is_whole && !search->has_files)
            return fail_on_pattern(survey->query, &search->rule->from, "file that a unit reads");
        for (size_t chain = 0; chain < search->chains.count; chain++)
            add_chain(survey, search, &search->chains.items[chain]);
    }
    for (size_t i = 0; i < budget->limits.count; i++) {
        const struct line_limit *limit = &budget->limits.items[i];
        const struct limit_usage usage = limit_usage_of(limit, survey->lines, survey->units.count);
        if (is_whole && !usage.units)
            return fail_on_pattern(survey->query, &limit->in, "unit that was built");
        survey->result->lines[i] = usage.lines;
        if (limit->kind == LIMIT_TOTAL && usage.lines > limit->most)
            add_large_total(survey, limit, usage);
        for (size_t unit = 0; limit->kind == LIMIT_EACH && unit < survey->units.count; unit++)
            if (survey->lines[unit].lines > limit->most && limit_covers(limit, survey->lines[unit].path))
                add_large_unit(survey, limit, unit);
    }
    return true;
}

static int compare_places(const void *a, const void *b)
{
    const struct finding *left = a;
    const struct finding *right = b;
    const int64_t ranks[][2] = {{strcmp(left->rule, right->rule), 0},
                                {strcmp(left->file ? left->file : "", right->file ? right->file : ""), 0},
                                {left->line, right->line},
                                {strcmp(left->message, right->message), 0}};
    return compare_pairs(ranks, COUNT_OF(ranks));
}

bool violations_find(struct query *query, const struct judged_state *state, struct shortfalls *shortfalls,
                     struct budget_result *result)
{
    const struct database *database = state->selection->database;
    struct survey survey = {query, state->budget, database->layout.build_prefix, .result = result};
    *result = (struct budget_result){
        .lines = arena_alloc(query->arena, state->budget->limits.count, sizeof *result->lines)};
    completeness_of_state(query, state, shortfalls);
    choose_units(&survey, &state->selection->units, shortfalls);
    include_loader_open(&survey.includes, database, &survey.units, GRAPH_SHAPE, query->arena);
    read_graphs(&survey, shortfalls);
    const bool ok = judge(&survey, !shortfalls_exist(shortfalls));
    VECTOR_SORT(&result->violations, compare_places);
    arena_adopt(query->arena, result->violations.items);
    for (size_t i = 0; i < state->budget->forbidden.count; i++)
        forbid_search_release(&survey.searches[i]);
    include_loader_close(&survey.includes);
    return ok;
}
