#include "commands/costs/rankings.h"

#include "commands/costs/ranking_table.h"
#include "commands/costs/timers.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "model/events.h"

static bool find_order(struct query *query, const struct ranking_options *wanted, enum rank_order *order)
{
    static const enum rank_order orders[RANK_COLUMN_COUNT] = {
        ORDER_BY_TOTAL, ORDER_BY_TOTAL, ORDER_BY_SELF,       ORDER_BY_WALL,
        ORDER_BY_COUNT, ORDER_BY_UNITS, ORDER_BY_DEPENDENTS, ORDER_BY_NAME};
    struct column columns[RANK_COLUMN_COUNT];
    memcpy(columns, ranking_columns(wanted->span_kind), sizeof columns);
    if (wanted->span_kind != SPAN_HEADER)
        columns[RANK_EXTRA].key = NULL;
    const char *key = wanted->rows.sort
                          ? listing_sort_key(query, columns, RANK_COLUMN_COUNT, wanted->rows.sort)
                          : "total_us";
    for (size_t i = 0; key && i < RANK_COLUMN_COUNT; i++)
        *order = text_same(columns[i].key, key) ? orders[i] : *order;
    return key != NULL;
}

static void explain_no_rows(struct query *query, const struct rank_spec *spec)
{
    const char *noun = ranking_noun(spec->span_kind);
    if (spec->pattern) {
        reply_say(query->reply, BLOCK_NOTE, "no %s has '%s' in its name", noun, spec->pattern);
        return;
    }
    reply_say(query->reply, BLOCK_NOTE, "no %s%s took long enough to be traced", noun,
              spec->only_project ? " of the project" : "");
    if (spec->only_project)
        reply_say(query->reply, BLOCK_HINT,
                  "the project is what lies under the source root; --source-root DIR sets it");
    reply_say(query->reply, BLOCK_HINT,
              "clang drops spans under 0.5 ms; -ftime-trace-granularity=50 keeps more");
}

/* The stored totals do not say which compilers they are from, so there the latest one stands for all. */
static bool has_sampled_templates(struct query *query, const struct selection *selection)
{
    uint32_t tool = selection->is_loaded ? 0 : store_latest_compiler(selection->database->store);
    for (size_t i = 0; !tool && i < selection->units.count; i++)
        tool = selection->units.items[i].compile.tool;
    return database_is_gcc(selection->database, tool, query->arena);
}

void rankings_add_table(struct query *query, struct selection *selection, const struct rank_spec *spec,
                        const struct ranking *ranking)
{
    ranking_table(query, selection, spec, ranking);
    if (!coverage_explain_no_spans(query, selection) && !ranking->rows.count &&
        !coverage_explain_empty(query, selection))
        explain_no_rows(query, spec);
    if (spec->span_kind == SPAN_TEMPLATE && ranking->rows.count)
        rankings_note_estimates(query, selection);
}

void rankings_note_estimates(struct query *query, const struct selection *selection)
{
    if (has_sampled_templates(query, selection))
        reply_say(query->reply, BLOCK_NOTE, "GCC's template times and counts are estimates from samples");
}

bool rankings_reply(struct query *query, struct selection *selection, const struct ranking_options *wanted,
                    struct ranking *shown)
{
    const bool is_passes = wanted->span_kind == SPAN_PASS;
    const struct timers timers = is_passes ? timers_of_selection(query, selection) : (struct timers){0};
    *shown = (struct ranking){0};
    if (timers.count)
        return timers_rank_passes(query, selection, &timers, wanted->pattern, wanted->rows);
    struct rank_spec spec = {wanted->span_kind, wanted->grouping,
                             .limit = row_limit(wanted->rows, DEFAULT_ROWS), .pattern = wanted->pattern,
                             .only_project = wanted->only_project};
    if (!find_order(query, wanted, &spec.order))
        return false;
    *shown = ranking_make(query, selection, &spec);
    rankings_add_table(query, selection, &spec, shown);
    bool has_analysis = false;
    for (size_t i = 0; is_passes && i < shown->rows.count; i++)
        has_analysis |= event_is_analysis(shown->rows.items[i].name);
    if (has_analysis)
        timers_explain_analyses(query);
    return true;
}

static bool rank(struct query *query, enum span_kind kind)
{
    const struct request *request = query->request;
    const char *by = request->options[OPTION_BY];
    const enum grouping grouping = !by                          ? GROUP_NONE
                                   : text_same(by, "class")     ? GROUP_CLASS
                                   : text_same(by, "namespace") ? GROUP_NAMESPACE
                                                                : GROUP_TEMPLATE;
    const struct ranking_options wanted = {kind, grouping, request_argument(request, 0),
                                           request->options[OPTION_PROJECT] != NULL, row_options_of(request)};
    struct selection selection;
    struct ranking shown;
    return selection_find(query, selection_options_of(request), &selection) &&
           rankings_reply(query, &selection, &wanted, &shown);
}

bool query_headers(struct query *query)
{
    return rank(query, SPAN_HEADER);
}

bool query_templates(struct query *query)
{
    return rank(query, SPAN_TEMPLATE);
}

bool query_functions(struct query *query)
{
    return rank(query, SPAN_FUNCTION);
}

bool query_passes(struct query *query)
{
    return rank(query, SPAN_PASS);
}
