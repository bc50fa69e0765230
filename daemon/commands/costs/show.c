#include "commands/costs/show.h"

#include "buildtally/format.h"
#include "commands/advice/includes.h"
#include "commands/costs/summary.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/listing.h"

void breakdown_add(struct breakdown *breakdown, uint32_t key, uint32_t unit, int64_t duration_us)
{
    VECTOR_EXTEND(&breakdown->rows, (size_t)key + 1);
    struct figures *row = &breakdown->rows.items[key];
    row->total_us += duration_us;
    row->count++;
    row->units += row->last_compile != unit + 1;
    row->last_compile = unit + 1;
}

static int compare_times(const void *a, const void *b)
{
    return compare_i64(((const struct figures *)b)->total_us, ((const struct figures *)a)->total_us);
}

/* A row with less time than this is not shown, so it needs no name. */
static int64_t least_shown_us(const struct breakdown *breakdown, size_t limit)
{
    const size_t count = breakdown->rows.count;
    if (count <= limit)
        return 0;
    struct figures *rows = arena_alloc(breakdown->query->arena, count, sizeof *rows);
    memory_sort(memcpy(rows, breakdown->rows.items, count * sizeof *rows), count, sizeof *rows,
                compare_times);
    return rows[limit - 1].total_us;
}

void breakdown_finish(struct breakdown *breakdown, const char *title, struct column name, int64_t whole_us,
                      breakdown_namer namer, const void *context)
{
    struct query *query = breakdown->query;
    const bool is_of_units = text_same(name.label, "unit");
    const struct column columns[] = {{"total_us", "time", COLUMN_TIME},
                                     {"share_percent", "share", COLUMN_SHARE},
                                     {"units", is_of_units ? NULL : "units", COLUMN_COUNT},
                                     {"name", name.label, name.type}};
    struct table *table = reply_table(query->reply, name.key, title, columns, COUNT_OF(columns));
    const int64_t limit = query_limit(query, SHOW_ROWS);
    const int64_t least_us = least_shown_us(breakdown, (size_t)limit);
    for (uint32_t key = 0; key < breakdown->rows.count; key++) {
        const struct figures *row = &breakdown->rows.items[key];
        if (row->count)
            table_row(table, (struct cell[]){cell_integer(row->total_us),
                                             cell_percent(row->total_us, whole_us), cell_integer(row->units),
                                             cell_text(row->total_us < least_us ? "" : namer(context, key))});
    }
    const char *const summed[] = {"total_us", NULL};
    listing_apply(query, table, &(struct listing){"total_us", limit, "name", name.label, summed, whole_us});
    free(breakdown->rows.items);
}

static void show_unit(struct query *query, const struct selection *whole, const struct state_entry *unit)
{
    static const char *const keys[RANKED_KIND_COUNT] = {"headers", "templates", "functions", "passes"};
    static const char *const titles[RANKED_KIND_COUNT] = {"Headers", "Templates", "Functions", "Passes"};
    struct state_entries compiles = {0};
    const bool is_link = unit->compile.kind == COMPILE_LINK;
    const struct state_entries *peers = is_link ? &whole->links : &whole->units;
    for (size_t i = 0; i < peers->count; i++)
        if (peers->items[i].unit == unit->unit)
            VECTOR_PUSH(&compiles, peers->items[i]);
    arena_adopt(query->arena, compiles.items);
    struct selection selection = selection_of_entries(whole, compiles);
    reply_fact(query->reply, "target", cell_text(unit->target));
    reply_fact(query->reply, "trace", cell_text(unit->trace));
    reply_say(query->reply, BLOCK_TEXT, "%s%s, %.1f%% of all %s time%s%s.",
              format_time(selection.total_us).text,
              compiles.count > 1 ? arena_format(query->arena, " in %zu compiles", compiles.count) : "",
              percent_of(selection.total_us, is_link ? whole->link_us : whole->total_us),
              is_link ? "link" : "compile", unit->target ? ", in the target " : "",
              unit->target ? unit->target : "");
    summary_add_phases(query, &selection);
    for (uint32_t span_kind = 0; span_kind < RANKED_KIND_COUNT; span_kind++) {
        const struct rank_spec spec = {
            .span_kind = span_kind, .grouping = GROUP_NONE, .limit = query_limit(query, SHOW_ROWS)};
        ranking_brief(query, &selection, &spec, keys[span_kind], titles[span_kind]);
    }
}

static void add_figures(struct query *query, const struct selection *selection, const struct subject *subject)
{
    const struct figures *figures = &subject->row.figures;
    struct reply *reply = query->reply;
    struct buffer text = {0};
    reply_fact(reply, "total_us", cell_integer(figures->total_us));
    reply_fact(reply, "self_us", cell_integer(figures->self_us));
    reply_fact(reply, "count", cell_integer(figures->count));
    reply_fact(reply, "units", cell_integer(figures->units));
    if (figures->units)
        buffer_format(&text, "%s in %s, %.1f%% of all compile time.", format_time(figures->total_us).text,
                      format_plural(figures->units, "unit").text,
                      percent_of(figures->total_us, selection->total_us));
    else
        buffer_format(&text, "It has no span%s: it is unused, or too cheap for clang to trace.",
                      selection->description);
    if (figures->self_us != figures->total_us)
        buffer_format(&text, " %s of that is its own.", format_time(figures->self_us).text);
    if (subject->span_kind == SPAN_HEADER)
        reply_fact(reply, "dependents", cell_known(subject->row.dependents));
    if (subject->row.dependents > 0)
        buffer_format(&text, " Editing it recompiles %s.",
                      format_plural(subject->row.dependents, "unit").text);
    reply_say(reply, BLOCK_TEXT, "%s", buffer_text(&text));
    free(text.items);
}

bool query_show(struct query *query)
{
    struct selection selection;
    struct subject subject;
    if (!selection_make(query, selection_options_of(query->request), &selection))
        return false;
    if (coverage_explain_empty(query, &selection))
        return true;
    if (!subject_find(query, &selection, request_argument(query->request, 0), &subject))
        return false;
    const char *kind = !subject.unit                                ? ranking_noun(subject.span_kind)
                       : subject.unit->compile.kind == COMPILE_LINK ? "link"
                                                                    : "unit";
    reply_fact(query->reply, "kind", cell_text(kind));
    reply_fact(query->reply, "name", cell_text(subject.row.name));
    reply_say(query->reply, BLOCK_TITLE, "%s %s", kind, subject.row.name);
    if (subject.unit) {
        show_unit(query, &selection, subject.unit);
        return true;
    }
    add_figures(query, &selection, &subject);
    if (subject.span_kind == SPAN_FUNCTION)
        show_function(query, &selection, &subject);
    else
        show_nesting(query, &selection, &subject);
    if (subject.span_kind == SPAN_HEADER)
        show_keeping_lines(query, &selection, subject.row.key);
    return true;
}
