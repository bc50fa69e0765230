#include "buildtally/format.h"
#include "commands/costs/ranking.h"
#include "commands/listing.h"
#include "model/events.h"
#include "store/names.h"

enum rank_column {
    RANK_TOTAL,
    RANK_SHARE,
    RANK_SELF,
    RANK_WALL,
    RANK_COUNT,
    RANK_UNITS,
    RANK_EXTRA,
    RANK_NAME,
    RANK_COLUMN_COUNT
};

struct style {
    const char *noun;
    const char *unaccounted; /* The label of the time that no row has. */
    bool nests;              /* Only the self column adds up. */
    struct column columns[RANK_COLUMN_COUNT];
};

#define TIME_COLUMNS(total, self)                                                                            \
    {"total_us", total, COLUMN_TIME}, {"share_percent", "share", COLUMN_SHARE},                              \
        {"self_us", self, COLUMN_TIME},                                                                      \
    {                                                                                                        \
        "wall_us", "wall", COLUMN_TIME                                                                       \
    }

/* clang-format off */
static const struct style styles[RANKED_KIND_COUNT] = {
    [SPAN_HEADER] = {"header", "(not in any header)", true, {TIME_COLUMNS("total", "self"),
        {"count", NULL, COLUMN_COUNT}, {"units", "units", COLUMN_COUNT}, {"dependents", "dependents", COLUMN_COUNT},
        {"name", "header", COLUMN_PATH}}},
    [SPAN_TEMPLATE] = {"template", "(not instantiating)", true, {TIME_COLUMNS("total", "self"),
        {"count", "count", COLUMN_COUNT}, {"units", "units", COLUMN_COUNT}, {NULL, NULL, COLUMN_TEXT},
        {"name", "template", COLUMN_NAME}}},
    [SPAN_FUNCTION] = {"function", "(whole modules, or too short to trace)", false, {TIME_COLUMNS("time", NULL),
        {"count", NULL, COLUMN_COUNT}, {"units", "units", COLUMN_COUNT}, {"symbol", NULL, COLUMN_TEXT},
        {"name", "function", COLUMN_NAME}}},
    [SPAN_PASS] = {"pass", "(between passes, or too short to trace)", false, {TIME_COLUMNS("time", NULL),
        {"count", "runs", COLUMN_COUNT}, {"units", "units", COLUMN_COUNT}, {"kind", "kind", COLUMN_TEXT},
        {"name", "pass", COLUMN_NAME}}},
};
/* clang-format on */

const char *ranking_noun(enum span_kind kind)
{
    return styles[kind].noun;
}

static enum grouping grouping_called(const char *word)
{
    if (!word)
        return GROUP_NONE;
    return text_same(word, "class")       ? GROUP_CLASS
           : text_same(word, "namespace") ? GROUP_NAMESPACE
                                          : GROUP_TEMPLATE;
}

bool ranking_spec_of_request(struct query *query, enum span_kind kind, struct rank_spec *spec)
{
    static const enum rank_order orders[RANK_COLUMN_COUNT] = {
        ORDER_BY_TOTAL, ORDER_BY_TOTAL, ORDER_BY_SELF,       ORDER_BY_WALL,
        ORDER_BY_COUNT, ORDER_BY_UNITS, ORDER_BY_DEPENDENTS, ORDER_BY_NAME};
    struct column columns[RANK_COLUMN_COUNT];
    memcpy(columns, styles[kind].columns, sizeof columns);
    if (kind != SPAN_HEADER)
        columns[RANK_EXTRA].key = NULL;
    const char *key = listing_sort_key(query, columns, RANK_COLUMN_COUNT, "total_us");
    *spec = (struct rank_spec){.span_kind = kind,
                               .grouping = grouping_called(query_option(query, OPTION_BY)),
                               .limit = query_limit(query, DEFAULT_ROWS),
                               .pattern = request_argument(query->request, 0),
                               .only_project = query_option(query, OPTION_PROJECT) != NULL};
    for (size_t i = 0; key && i < RANK_COLUMN_COUNT; i++)
        spec->order = text_same(columns[i].key, key) ? orders[i] : spec->order;
    return key != NULL;
}

static struct cell extra_cell(struct query *query, const struct selection *selection,
                              const struct rank_spec *spec, const struct rank_row *row)
{
    if (spec->span_kind == SPAN_HEADER)
        return cell_known(row->dependents);
    if (spec->span_kind == SPAN_PASS)
        return cell_text(event_is_analysis(row->name) ? "analysis" : "pass");
    const bool has_symbol = spec->span_kind == SPAN_FUNCTION && spec->grouping == GROUP_NONE;
    return has_symbol
               ? cell_text(store_name(selection->database->store, SPAN_FUNCTION, row->key, query->arena))
               : cell_null();
}

/* What the rows are shares of. The back end includes what LTO moved into links. */
static int64_t whole_us(struct query *query, struct selection *selection, enum span_kind kind)
{
    if (styles[kind].nests)
        return selection->total_us;
    if (selection->link_us)
        selection_load(query, selection);
    return selection->backend_us + selection->link_backend_us;
}

static void add_footer(struct table *table, const struct style *style, int64_t time_us, int64_t whole,
                       const char *label)
{
    struct cell cells[RANK_COLUMN_COUNT] = {
        [RANK_SELF] = cell_integer(time_us), [RANK_NAME] = cell_text(label)};
    if (!style->nests) {
        cells[RANK_TOTAL] = cell_integer(time_us);
        cells[RANK_SHARE] = cell_percent(time_us, whole);
    }
    table_footer(table, cells);
}

static void add_footers(struct query *query, struct table *table, const struct rank_spec *spec,
                        const struct ranking *ranking, int64_t whole)
{
    const struct style *style = &styles[spec->span_kind];
    const int64_t hidden = ranking->count - (int64_t)ranking->rows.count;
    int64_t shown_us = 0;
    for (size_t i = 0; i < ranking->rows.count; i++)
        shown_us += ranking->rows.items[i].figures.self_us;
    if (hidden > 0)
        add_footer(table, style, ranking->self_us - shown_us, whole,
                   listing_rest_label(query, hidden, table->columns[RANK_NAME].label));
    const bool is_narrowed = spec->pattern || spec->keys || spec->only_project;
    if (!is_narrowed && whole > ranking->self_us)
        add_footer(table, style, whole - ranking->self_us, whole, style->unaccounted);
    add_footer(table, style, is_narrowed ? ranking->self_us : whole, whole,
               is_narrowed    ? "total of those that match"
               : style->nests ? "total"
                              : "total of the back end");
}

struct table *ranking_table(struct query *query, struct selection *selection, const struct rank_spec *spec,
                            const char *key, const char *title)
{
    const struct style *style = &styles[spec->span_kind];
    const struct ranking ranking = ranking_make(query, selection, spec);
    const int64_t whole = whole_us(query, selection, spec->span_kind);
    struct table *table = reply_table(query->reply, key, title, style->columns, RANK_COLUMN_COUNT);
    if (spec->grouping != GROUP_NONE && query_option(query, OPTION_BY))
        table->columns[RANK_NAME].label = query_option(query, OPTION_BY);
    for (size_t i = 0; i < ranking.rows.count; i++) {
        const struct rank_row *row = &ranking.rows.items[i];
        const struct figures *figures = &row->figures;
        table_row(table,
                  (struct cell[]){cell_integer(figures->total_us), cell_percent(figures->total_us, whole),
                                  cell_integer(figures->self_us),
                                  figures->wall_us ? cell_integer(figures->wall_us) : cell_null(),
                                  cell_integer(figures->count), cell_integer(figures->units),
                                  extra_cell(query, selection, spec, row), cell_text(row->name)});
    }
    if (ranking.rows.count)
        add_footers(query, table, spec, &ranking, whole);
    return table;
}

void ranking_top(struct query *query, struct selection *selection, enum span_kind kind, int64_t limit)
{
    static const char *const headings[SPAN_PASS][2] = {
        [SPAN_HEADER] = {"top_headers", "Headers, with all that they include"},
        [SPAN_TEMPLATE] = {"top_templates", "Templates, with all that they instantiate"},
        [SPAN_FUNCTION] = {"top_functions", "Functions, in the back end"}};
    const struct rank_spec spec = {.span_kind = kind,
                                   .grouping = GROUP_NONE,
                                   .limit = limit,
                                   .only_project =
                                       kind == SPAN_HEADER && query_option(query, OPTION_PROJECT)};
    ranking_brief(query, selection, &spec, headings[kind][0], headings[kind][1]);
}

void ranking_brief(struct query *query, struct selection *selection, const struct rank_spec *spec,
                   const char *key, const char *title)
{
    const struct ranking ranking = ranking_make(query, selection, spec);
    const struct column columns[] = {
        {"total_us", "", COLUMN_TIME},  {"share_percent", "", COLUMN_SHARE},
        {"self_us", NULL, COLUMN_TIME}, {"count", NULL, COLUMN_COUNT},
        {"units", NULL, COLUMN_COUNT},  {"name", "", styles[spec->span_kind].columns[RANK_NAME].type}};
    struct table *table = reply_table(query->reply, key, title, columns, COUNT_OF(columns));
    for (size_t i = 0; i < ranking.rows.count; i++) {
        const struct figures *figures = &ranking.rows.items[i].figures;
        table_row(table,
                  (struct cell[]){cell_integer(figures->total_us),
                                  cell_percent(figures->total_us, selection->total_us + selection->link_us),
                                  cell_integer(figures->self_us), cell_integer(figures->count),
                                  cell_integer(figures->units), cell_text(ranking.rows.items[i].name)});
    }
}
