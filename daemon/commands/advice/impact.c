/* `impact`: what one edit of each header costs, and what its edits have cost lately. */
#include "analysis/impact.h"
#include "buildtally/format.h"
#include "commands/advice/commit_counts.h"
#include "commands/advice/dependencies.h"
#include "commands/advice/step_loader.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/listing.h"
#include "commands/name_search.h"
#include "store/names.h"
#include "store/versions.h"

struct impact_options {
    struct selection_options selection;
    struct row_options rows;
    const char *pattern; /* NULL for any header. */
    bool only_project;
    int64_t history_since_us;
};

/* How many commits touched each file. */
struct commit_counts {
    struct map by_key;
    bool is_known;
};

/* Here --since is where git's history starts, and selects no compiles. Nobody edits a system header, so those
 * are listed only for a pattern. */
static struct impact_options read_options(const struct request *request)
{
    const char *pattern = request_argument(request, 0);
    struct impact_options wanted = {
        selection_options_of(request), row_options_of(request), pattern,
        .only_project = !pattern || request->options[OPTION_PROJECT],
        .history_since_us = request_moment(request, OPTION_SINCE, clock_epoch_us() - USUAL_HISTORY_US)};
    wanted.selection.has_since = false;
    return wanted;
}

static void add_units(struct impact *impact, const struct selection *selection, struct arena *arena)
{
    struct store *store = selection->database->store;
    const struct version_files known = store_load_version_files(store, arena);
    struct ids files = {0};
    for (uint32_t unit; (unit = impact_next_unit(impact)) != NO_INDEX;) {
        store_set_files(store, &known, selection->units.items[unit].compile.inputs, &files);
        impact_add_unit(impact, &files);
    }
    free(files.items);
}

static struct commit_counts read_history(struct query *query, const char *checkout, int64_t since_us)
{
    struct commit_counts commits = {0};
    struct error lack = {0};
    commits.is_known = checkout && commit_counts_read(query, checkout, since_us, &commits.by_key, &lack);
    if (commits.is_known) {
        reply_fact(query->reply, "since_us", cell_integer(since_us));
        reply_say(query->reply, BLOCK_HINT, "edits are commits since %s; --sort cost ranks by what they cost",
                  format_date_in(query->request->time_zone, since_us).text);
    } else {
        reply_say(query->reply, BLOCK_NOTE,
                  "edits are not counted, as that needs the sources' git history: %s",
                  checkout ? lack.message : "say where they are with --source-root DIR");
    }
    return commits;
}

struct rows {
    const struct impact_options *wanted;
    const struct database *database;
    struct impact *impact;
    struct commit_counts commits;
    int64_t all_us; /* To rebuild every unit. */
    struct table *table;
    struct arena *arena;
    struct name_pattern pattern;
};

static void add_row(void *context, uint32_t file, struct slice key)
{
    const struct rows *rows = context;
    if (!impact_has_dependents(rows->impact, file) ||
        (rows->wanted->only_project && !key_is_project(key.bytes)))
        return;
    const char *name = key_shown(key.bytes, rows->database->layout.build_prefix, rows->arena);
    if (rows->wanted->pattern && !name_pattern_fit(&rows->pattern, name))
        return;
    const struct rebuild rebuild = impact_of_file(rows->impact, file);
    const int64_t edits = rows->commits.is_known
                              ? (int64_t)map_get(&rows->commits.by_key, digest_text(key.bytes))
                              : FIGURE_UNKNOWN;
    table_row(rows->table,
              (struct cell[]){cell_integer(rebuild.total_us), cell_percent(rebuild.total_us, rows->all_us),
                              cell_integer(rebuild.units), cell_integer(rebuild.compile_us),
                              cell_known(rebuild.link_us), cell_known(edits),
                              edits < 0 ? cell_null() : cell_integer(edits * rebuild.total_us),
                              cell_text(arena_string(rows->arena, name))});
}

static bool list_headers(struct query *query, const struct impact_options *wanted,
                         const struct selection *selection, struct impact *impact,
                         const struct loaded_steps *loaded)
{
    static const struct column columns[] = {
        {"rebuild_us", "rebuild", COLUMN_TIME}, {"share_percent", "of all", COLUMN_SHARE},
        {"dependents", "units", COLUMN_COUNT},  {"compile_us", NULL, COLUMN_TIME},
        {"link_us", "links", COLUMN_TIME},      {"edits", "edits", COLUMN_COUNT},
        {"cost_us", "cost", COLUMN_TIME},       {"name", "header", COLUMN_PATH}};
    const struct database *database = selection->database;
    struct rows rows = {wanted, database, impact, .all_us = impact_of_all(impact).total_us,
                        .arena = query->arena};
    if (wanted->pattern)
        rows.pattern = name_pattern_for(query, database, SPAN_HEADER, wanted->pattern);
    rows.commits = read_history(
        query, selection_may_read_files(query, selection) ? database->layout.roots.checkout : NULL,
        wanted->history_since_us);
    rows.table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    store_visit_names(database->store, SPAN_HEADER, 0, add_row, &rows);
    map_release(&rows.commits.by_key);
    reply_fact(query->reply, "rebuild_us", cell_integer(rows.all_us));
    if (!table_row_count(rows.table))
        reply_say(query->reply, BLOCK_NOTE, "no unit depends on a header %s",
                  wanted->pattern ? "of that name" : "of the project's own");
    if (loaded->log_problem || loaded->graph_problem)
        reply_say(query->reply, BLOCK_NOTE, "links are left out, as they need .ninja_log and build.ninja: %s",
                  loaded->log_problem ? loaded->log_problem : loaded->graph_problem);
    return listing_finish(query, rows.table, wanted->rows,
                          (struct listing){.sort = "rebuild_us", .limit = DEFAULT_ROWS, .name = "name"});
}

bool query_impact(struct query *query)
{
    const struct impact_options wanted = read_options(query->request);
    struct selection selection;
    if (!selection_make(query, wanted.selection, &selection))
        return false;
    if (coverage_explain_empty(query, &selection))
        return true;
    if (!dependencies_check(&selection.units, query->reply, query->err))
        return false;
    const struct loaded_steps loaded = steps_load(&selection, query->arena);
    struct impact impact;
    impact_open(&impact, &loaded.steps, &selection.units,
                store_last_name(selection.database->store, SPAN_HEADER));
    add_units(&impact, &selection, query->arena);
    const bool ok = list_headers(query, &wanted, &selection, &impact, &loaded);
    impact_close(&impact);
    return ok;
}
