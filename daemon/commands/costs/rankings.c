/* headers, templates, functions and passes. */
#include "commands/costs/ranking.h"
#include "commands/costs/timers.h"
#include "commands/coverage.h"
#include "commands/handlers.h"

static bool rank(struct query *query, enum span_kind kind)
{
    struct rank_spec spec;
    struct selection selection;
    if (!selection_find(query, selection_options_of(query->request), &selection))
        return false;
    const struct timers timers =
        kind == SPAN_PASS ? timers_of_selection(query, &selection) : (struct timers){0};
    if (timers.count)
        return timers_rank_passes(query, &selection, &timers);
    if (!ranking_spec_of_request(query, kind, &spec))
        return false;
    const struct table *table = ranking_table(query, &selection, &spec, "rows", NULL);
    if (table_row_count(table) || coverage_explain_empty(query, &selection))
        return true;
    if (spec.pattern) {
        reply_say(query->reply, BLOCK_NOTE, "no %s has '%s' in its name", ranking_noun(kind), spec.pattern);
    } else {
        reply_say(query->reply, BLOCK_NOTE, "no %s%s took long enough to be traced", ranking_noun(kind),
                  spec.only_project ? " of the project" : "");
        reply_say(query->reply, BLOCK_HINT,
                  "clang drops spans under 0.5 ms; -ftime-trace-granularity=50 keeps more");
    }
    return true;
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
    if (!rank(query, SPAN_PASS))
        return false;
    const struct table *table = reply_find_table(query->reply, "rows");
    bool has_analysis = false;
    for (size_t i = 0; i < table_row_count(table); i++)
        has_analysis |= text_same(table_cell(table, i, "kind").text, "analysis");
    if (has_analysis)
        reply_say(query->reply, BLOCK_NOTE,
                  "an analysis overlaps the passes that ask for it, so its time is also in theirs");
    return true;
}
