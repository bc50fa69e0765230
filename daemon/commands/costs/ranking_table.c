#include "commands/costs/ranking_table.h"

#include "commands/listing.h"
#include "model/events.h"
#include "store/names.h"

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

const struct column *ranking_columns(enum span_kind kind)
{
    return styles[kind].columns;
}

/* The back end includes what LTO moved into links. */
int64_t ranking_whole_us(struct query *query, struct selection *selection, enum span_kind kind)
{
    if (styles[kind].nests)
        return selection->total_us;
    if (selection->link_us)
        selection_load(query, selection);
    return selection->backend_us + selection->link_backend_us;
}

void ranking_fill_cells(struct cell cells[RANK_COLUMN_COUNT], const struct rank_row *row, int64_t whole_us)
{
    const struct figures *figures = &row->figures;
    cells[RANK_TOTAL] = cell_integer(figures->total_us);
    cells[RANK_SHARE] = cell_percent(figures->total_us, whole_us);
    cells[RANK_SELF] = cell_integer(figures->self_us);
    cells[RANK_WALL] = figures->wall_us ? cell_integer(figures->wall_us) : cell_null();
    cells[RANK_COUNT] = cell_integer(figures->count);
    cells[RANK_UNITS] = cell_integer(figures->units);
    cells[RANK_NAME] = cell_text(row->name);
}

static struct cell extra_cell(struct query *query, const struct selection *selection,
                              const struct rank_spec *spec, const struct rank_row *row)
{
    if (spec->span_kind == SPAN_HEADER)
        return cell_known(row->dependents);
    if (spec->span_kind == SPAN_PASS)
        return cell_text(event_is_analysis(row->name) ? "analysis" : "pass");
    const bool has_symbol =
        spec->span_kind == SPAN_FUNCTION && spec->grouping == GROUP_NONE && !spec->omits_symbols;
    return cell_text(
        has_symbol ? store_name(selection->database->store, SPAN_FUNCTION, row->key, query->arena) : NULL);
}

static const char *row_label(const struct rank_spec *spec)
{
    static const char *const groups[GROUP_NONE] = {
        [GROUP_TEMPLATE] = "template", [GROUP_CLASS] = "class", [GROUP_NAMESPACE] = "namespace"};
    if (spec->grouping == GROUP_NONE)
        return styles[spec->span_kind].noun;
    return spec->span_kind == SPAN_HEADER ? "dir" : groups[spec->grouping];
}

static void add_footer(struct query *query, struct table *table, const struct style *style, int64_t time_us,
                       int64_t whole_us, const char *label)
{
    struct cell *cells = arena_alloc(query->arena, table->column_count, sizeof *cells);
    cells[RANK_SELF] = cell_integer(time_us);
    cells[table->column_count - 1] = cell_text(label);
    if (!style->nests) {
        cells[RANK_TOTAL] = cell_integer(time_us);
        cells[RANK_SHARE] = cell_percent(time_us, whole_us);
    }
    table_footer(table, cells);
}

void ranking_add_footers(struct query *query, struct table *table, const struct rank_spec *spec,
                         const struct ranking *ranking, int64_t whole_us)
{
    const struct style *style = &styles[spec->span_kind];
    const int64_t hidden = ranking->count - (int64_t)ranking->rows.count;
    int64_t hidden_us = ranking->self_us;
    if (!ranking->rows.count)
        return;
    for (size_t i = 0; i < ranking->rows.count; i++)
        hidden_us -= ranking->rows.items[i].figures.self_us;
    if (hidden > 0)
        add_footer(query, table, style, hidden_us, whole_us,
                   listing_rest_label(query, hidden, row_label(spec)));
    if (rank_spec_is_filtered(spec)) {
        add_footer(query, table, style, ranking->self_us, whole_us, "total of those that match");
        return;
    }
    if (whole_us > ranking->self_us)
        add_footer(query, table, style, whole_us - ranking->self_us, whole_us, style->unaccounted);
    add_footer(query, table, style, whole_us, whole_us, style->nests ? "total" : "total of the back end");
}

void ranking_table(struct query *query, struct selection *selection, const struct rank_spec *spec,
                   const struct ranking *ranking)
{
    const int64_t whole_us = ranking_whole_us(query, selection, spec->span_kind);
    struct table *table =
        reply_table(query->reply, "rows", NULL, ranking_columns(spec->span_kind), RANK_COLUMN_COUNT);
    table->columns[RANK_NAME].label = row_label(spec);
    for (const struct rank_row *row = ranking->rows.items; row < VECTOR_END(&ranking->rows); row++) {
        struct cell cells[RANK_COLUMN_COUNT] = {[RANK_EXTRA] = extra_cell(query, selection, spec, row)};
        ranking_fill_cells(cells, row, whole_us);
        table_row(table, cells);
    }
    ranking_add_footers(query, table, spec, ranking, whole_us);
}

void ranking_top(struct query *query, struct selection *selection, enum span_kind kind, int64_t limit,
                 bool only_project)
{
    static const char *const headings[SPAN_PASS][2] = {
        [SPAN_HEADER] = {"top_headers", "Headers, with all that they include"},
        [SPAN_TEMPLATE] = {"top_templates", "Templates, with all that they instantiate"},
        [SPAN_FUNCTION] = {"top_functions", "Functions, in the back end"}};
    const struct rank_spec spec = {kind, GROUP_NONE, .limit = limit,
                                   .only_project = kind == SPAN_HEADER && only_project};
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
