#include "commands/costs/show.h"

#include "analysis/breakdown.h"
#include "buildtally/format.h"
#include "commands/advice/includes.h"
#include "commands/costs/ranking_table.h"
#include "commands/costs/rankings.h"
#include "commands/costs/set_off_at.h"
#include "commands/costs/subject.h"
#include "commands/costs/summary.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/unity.h"
#include "model/language.h"
#include "store/names.h"

enum { SHOW_ROWS = 8 };

struct show {
    struct query *query;
    const struct selection *selection;
    const struct subject *subject;
    int64_t limit;
    struct breakdown breakdown;
};

/* What a row of a breakdown is called. */
typedef const char *(*row_namer)(const struct show *show, uint32_t key);

static const char *name_unit(const struct show *show, uint32_t position)
{
    return selection_at(show->selection, position)->name;
}

static const char *name_sibling(const struct show *show, uint32_t key)
{
    return key ? database_name(show->selection->database, show->subject->span_kind, key, show->query->arena)
               : "(code that is not a template)";
}

static const char *name_chain(const struct show *show, uint32_t chain)
{
    const char *text = chain ? NULL : "(the source file itself)";
    for (; chain; chain = show->breakdown.chains.items[chain].before) {
        const char *name = name_sibling(show, show->breakdown.chains.items[chain].header);
        text = text ? arena_format(show->query->arena, "%s > %s", name, text) : name;
    }
    return text;
}

static const char *name_pass(const struct show *show, uint32_t event)
{
    return database_name(show->selection->database, SPAN_PASS, event, show->query->arena);
}

static int compare_times(const void *a, const void *b)
{
    return compare_i64(((const struct figures *)b)->total_us, ((const struct figures *)a)->total_us);
}

/* A row with less time than this is not shown, so it needs no name. */
static int64_t least_shown_us(const struct time_rows *rows, size_t limit, struct arena *arena)
{
    if (rows->count <= limit)
        return 0;
    struct figures *sorted = (void *)arena_copy(arena, rows->items, rows->count * sizeof *sorted);
    return sorted[memory_sort_first(sorted, rows->count, sizeof *sorted, limit, compare_times) - 1].total_us;
}

/* `name` gives the table's key, and the label and type of its last column. */
static void add_table(const struct show *show, const struct time_rows *rows, const char *title,
                      struct column name, row_namer namer)
{
    static const char *const summed[] = {"total_us", NULL};
    struct query *query = show->query;
    const struct column columns[] = {{"total_us", "time", COLUMN_TIME},
                                     {"share_percent", "share", COLUMN_SHARE},
                                     {"units", rows == &show->breakdown.units ? NULL : "units", COLUMN_COUNT},
                                     {"name", name.label, name.type}};
    struct table *table = reply_table(query->reply, name.key, title, columns, COUNT_OF(columns));
    const int64_t whole_us = show->subject->row.figures.total_us;
    const int64_t least_us = least_shown_us(rows, (size_t)show->limit, query->arena);
    for (uint32_t key = 0; key < rows->count; key++) {
        const struct figures *row = &rows->items[key];
        if (row->count)
            table_row(table, (struct cell[]){cell_integer(row->total_us),
                                             cell_percent(row->total_us, whole_us), cell_integer(row->units),
                                             cell_text(row->total_us < least_us ? "" : namer(show, key))});
    }
    listing_apply(query, table,
                  &(struct listing){"total_us", show->limit, "name", name.label, summed, whole_us});
}

static void load_breakdown(struct show *show)
{
    const struct database *database = show->selection->database;
    const struct subject *subject = show->subject;
    const enum span_kind kind = subject->span_kind;
    show->breakdown = (struct breakdown){
        kind, subject->row.key,
        subject->grouping == GROUP_NONE
            ? NULL
            : database_groups(database, kind, subject->grouping, show->query->arena),
        store_last_name(database->store, kind), .last_event = store_last_name(database->store, SPAN_PASS)};
    for (size_t i = 0; i < selection_size(show->selection) && subject->row.figures.total_us; i++) {
        const struct compile *compile = &selection_at(show->selection, i)->compile;
        if (!breakdown_add(&show->breakdown, compile, store_spans(database->store, compile->id, kind)))
            store_report_damage(database->store);
    }
}

static void add_breakdown(struct show *show)
{
    const struct breakdown *breakdown = &show->breakdown;
    load_breakdown(show);
    if (breakdown->span_kind == SPAN_HEADER) {
        add_table(show, &breakdown->above, "First included through",
                  (struct column){"included_through", "chain", COLUMN_PATH}, name_chain);
        add_table(show, &breakdown->below, "It includes", (struct column){"includes", "header", COLUMN_PATH},
                  name_sibling);
    } else if (breakdown->span_kind == SPAN_TEMPLATE) {
        add_table(show, &breakdown->above, "Set off by",
                  (struct column){"set_off_by", "outermost template", COLUMN_NAME}, name_sibling);
        add_table(show, &breakdown->below, "It sets off",
                  (struct column){"sets_off", "template", COLUMN_NAME}, name_sibling);
        rankings_note_estimates(show->query, show->selection);
    } else {
        add_table(show, &breakdown->below,
                  "In these passes (a container's row holds the passes that were too short to trace)",
                  (struct column){"passes", "pass", COLUMN_NAME}, name_pass);
    }
    if (breakdown->span_kind != SPAN_FUNCTION)
        set_off_at_add(show->query, show->selection, show->subject, &breakdown->units, show->limit);
    add_table(show, &breakdown->units, "In these units", (struct column){"in_units", "unit", COLUMN_PATH},
              name_unit);
    breakdown_release(&show->breakdown);
}

static void add_members(struct query *query, const struct selection *whole, const struct state_entry *unit,
                        int64_t limit)
{
    bool *skips = arena_alloc(query->arena, whole->units.count, sizeof *skips);
    for (size_t i = 0; i < whole->units.count; i++)
        skips[i] = &whole->units.items[i] != unit;
    const struct unity_members members = unity_find_members(
        query, whole->database, &(struct unity_search){.entries = &whole->units, .skips = skips});
    unity_add_table(query, &whole->units, &members, limit);
}

static void show_unit(struct query *query, const struct selection *whole, const struct state_entry *unit,
                      int64_t limit)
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
    if (!is_link)
        (void)coverage_explain_no_spans(query, &selection);
    for (uint32_t span_kind = 0; span_kind < RANKED_KIND_COUNT; span_kind++) {
        const struct rank_spec spec = {.span_kind = span_kind, .grouping = GROUP_NONE, .limit = limit};
        ranking_brief(query, &selection, &spec, keys[span_kind], titles[span_kind]);
    }
    if (unit->compile.templates_us)
        rankings_note_estimates(query, &selection);
    if (!is_link)
        add_members(query, whole, unit, limit);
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
        buffer_format(&text, "It has no span%s: it is unused, or too cheap to be traced.",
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

bool show_reply(struct query *query, struct selection *selection, const char *name, struct row_options rows)
{
    struct subject subject;
    if (coverage_explain_empty(query, selection))
        return true;
    if (!subject_find(query, selection, name, &subject))
        return false;
    struct show show = {query, selection, &subject, .limit = row_limit(rows, SHOW_ROWS)};
    const char *kind = !subject.unit                                ? ranking_noun(subject.span_kind)
                       : subject.unit->compile.kind == COMPILE_LINK ? "link"
                                                                    : "unit";
    reply_fact(query->reply, "kind", cell_text(kind));
    reply_fact(query->reply, "name", cell_text(subject.row.name));
    reply_say(query->reply, BLOCK_TITLE, "%s %s", kind, subject.row.name);
    if (subject.unit) {
        show_unit(query, selection, subject.unit, show.limit);
        return true;
    }
    add_figures(query, selection, &subject);
    add_breakdown(&show);
    if (subject.span_kind == SPAN_HEADER && subject.row.figures.units && language_is_source(subject.row.name))
        reply_say(query->reply, BLOCK_NOTE,
                  "this source is compiled as part of a unit, so this is only the time to parse it; "
                  "`buildtally units %s` finds the unit",
                  text_for_shell(subject.row.name, query->arena));
    if (subject.span_kind == SPAN_HEADER)
        show_including_lines(query, selection, subject.row.key, show.limit);
    return true;
}

bool query_show(struct query *query)
{
    const struct request *request = query->request;
    struct selection selection;
    return selection_make(query, selection_options_of(request), &selection) &&
           show_reply(query, &selection, request_argument(request, 0), row_options_of(request));
}
