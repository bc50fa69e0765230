/* `impact`: what one edit of each header costs, and what its edits have cost lately. */
#include "buildtally/format.h"
#include "commands/advice/dependencies.h"
#include "commands/advice/relinks.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/listing.h"
#include "ingest/project/git.h"
#include "ingest/project/source_root.h"
#include "store/names.h"
#include "store/versions.h"

#define USUAL_HISTORY_US (INT64_C(90) * 24 * 3600 * SECOND_US)

struct header_impact {
    int64_t dependents, compile_us;
    struct ids groups; /* Of its dependents' objects, in rising order. */
};

struct impact {
    struct query *query;
    const struct selection *selection;
    struct steps steps;
    struct relinks relinks;
    VECTOR(struct header_impact) headers; /* By file. */
    int64_t all_us;                       /* To rebuild every unit. */
    struct map edits_by_path;
    bool has_history;
};

struct rebuilt_unit {
    const struct state_entry *entry;
    uint32_t group;
    int64_t time_us;
};

static int compare_groups(const void *a, const void *b)
{
    return compare_i64(((const struct rebuilt_unit *)a)->group, ((const struct rebuilt_unit *)b)->group);
}

/* In the order of their groups. */
static struct rebuilt_unit *time_units(const struct impact *impact)
{
    const struct state_entries *entries = &impact->selection->units;
    const int64_t *times_us = steps_unit_times_us(&impact->steps, impact->query->arena);
    struct rebuilt_unit *units = arena_alloc(impact->query->arena, entries->count, sizeof *units);
    for (size_t i = 0; i < entries->count; i++)
        units[i] = (struct rebuilt_unit){&entries->items[i], impact->relinks.groups[i], times_us[i]};
    memory_sort(units, entries->count, sizeof *units, compare_groups);
    return units;
}

static void add_dependent(struct header_impact *header, const struct rebuilt_unit *unit)
{
    header->dependents++;
    header->compile_us += unit->time_us;
    if (unit->group &&
        (!header->groups.count || header->groups.items[header->groups.count - 1] != unit->group))
        VECTOR_PUSH(&header->groups, unit->group);
}

static void add_units(struct impact *impact)
{
    struct store *store = impact->selection->database->store;
    const struct ids files = store_version_files(store, impact->query->arena);
    const struct rebuilt_unit *units = time_units(impact);
    struct header_impact everything = {0};
    struct ids versions = {0};
    VECTOR_EXTEND(&impact->headers, (size_t)store_last_name(store, SPAN_HEADER) + 1);
    for (const struct rebuilt_unit *unit = units; unit < units + impact->selection->units.count; unit++) {
        store_set(store, unit->entry->compile.inputs, &versions);
        for (size_t i = 1; i < versions.count; i++)
            if (versions.items[i] < files.count && files.items[versions.items[i]] < impact->headers.count)
                add_dependent(&impact->headers.items[files.items[versions.items[i]]], unit);
        add_dependent(&everything, unit);
    }
    impact->all_us = everything.compile_us + relinks_time_us(&impact->relinks, &everything.groups);
    free(everything.groups.items);
    free(versions.items);
}

static bool count_edits(struct impact *impact, const char *checkout, int64_t since_us, struct error *lack)
{
    struct arena *arena = impact->query->arena;
    struct strings paths;
    if (!source_root_repository(checkout, arena))
        return error_set(lack, ERROR_MISSING, "'%s' is not in a git repository", checkout);
    if (!git_list_edits((struct repository){checkout, impact->query->request->environment}, since_us, &paths,
                        arena, lack))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const struct digest key = digest_text(paths.items[i]);
        map_put(&impact->edits_by_path, key, map_get(&impact->edits_by_path, key) + 1);
    }
    return true;
}

static void read_history(struct impact *impact)
{
    struct reply *reply = impact->query->reply;
    const char *checkout = impact->selection->database->layout.roots.checkout;
    struct error lack = {0};
    const int64_t since_us =
        request_moment(impact->query->request, OPTION_SINCE, clock_epoch_us() - USUAL_HISTORY_US);
    impact->has_history = checkout && count_edits(impact, checkout, since_us, &lack);
    if (impact->has_history) {
        reply_fact(reply, "since_us", cell_integer(since_us));
        reply_say(reply, BLOCK_HINT, "edits are commits since %s; --sort cost ranks by what they cost",
                  format_date_in(impact->query->request->time_zone, since_us).text);
    } else {
        reply_say(reply, BLOCK_NOTE, "edits are not counted, as that needs the sources' git history: %s",
                  checkout ? lack.message : "say where they are with --source-root DIR");
    }
}

struct rows {
    struct impact *impact;
    struct table *table;
    const char *pattern;
};

/* Nobody edits a system header, so those are listed only for a pattern. */
static void add_row(void *context, uint32_t file, struct slice key)
{
    const struct rows *rows = context;
    struct impact *impact = rows->impact;
    struct query *query = impact->query;
    const struct header_impact *header = &impact->headers.items[file];
    const bool wants_any = rows->pattern && !query_option(query, OPTION_PROJECT);
    if (!header->dependents || !(wants_any || key_is_project(key.bytes)))
        return;
    const char *name = key_shown(key.bytes, impact->selection->database->layout.build_prefix, query->arena);
    if (rows->pattern && !strstr(name, rows->pattern))
        return;
    const int64_t link_us = relinks_time_us(&impact->relinks, &header->groups);
    const int64_t rebuild_us = header->compile_us + link_us;
    const int64_t edits = impact->has_history
                              ? (int64_t)map_get(&impact->edits_by_path, digest_text(key.bytes))
                              : FIGURE_UNKNOWN;
    table_row(rows->table,
              (struct cell[]){cell_integer(rebuild_us), cell_percent(rebuild_us, impact->all_us),
                              cell_integer(header->dependents), cell_integer(header->compile_us),
                              header->groups.count ? cell_integer(link_us) : cell_null(), cell_known(edits),
                              edits < 0 ? cell_null() : cell_integer(edits * rebuild_us),
                              cell_text(arena_string(query->arena, name))});
}

static bool list_headers(struct impact *impact)
{
    static const struct column columns[] = {
        {"rebuild_us", "rebuild", COLUMN_TIME}, {"share_percent", "of all", COLUMN_SHARE},
        {"dependents", "units", COLUMN_COUNT},  {"compile_us", NULL, COLUMN_TIME},
        {"link_us", "links", COLUMN_TIME},      {"edits", "edits", COLUMN_COUNT},
        {"cost_us", "cost", COLUMN_TIME},       {"name", "header", COLUMN_PATH}};
    struct query *query = impact->query;
    const struct steps *steps = &impact->steps;
    struct rows rows = {impact, reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns)),
                        request_argument(query->request, 0)};
    store_visit_names(impact->selection->database->store, SPAN_HEADER, 0, add_row, &rows);
    reply_fact(query->reply, "rebuild_us", cell_integer(impact->all_us));
    if (!table_row_count(rows.table))
        reply_say(query->reply, BLOCK_NOTE, "no unit depends on a header %s",
                  rows.pattern ? "of that name" : "of the project's own");
    if (!steps->has_log || !steps->has_graph)
        reply_say(query->reply, BLOCK_NOTE, "links are left out, as they need .ninja_log and build.ninja: %s",
                  (steps->has_log ? &steps->graph_problem : &steps->log_problem)->message);
    return listing_finish(query, rows.table, row_options_of(query->request),
                          (struct listing){.sort = "rebuild_us", .limit = DEFAULT_ROWS, .name = "name"});
}

static void release_impact(struct impact *impact)
{
    for (size_t i = 0; i < impact->headers.count; i++)
        free(impact->headers.items[i].groups.items);
    free(impact->headers.items);
    map_release(&impact->edits_by_path);
    relinks_close(&impact->relinks);
    steps_release(&impact->steps);
}

/* Here --since is where history starts, and selects no compiles. */
static bool select_units(struct query *query, struct selection *selection)
{
    const struct request *asked = query->request;
    struct request timeless = *asked;
    timeless.options[OPTION_SINCE] = NULL;
    query->request = &timeless;
    const bool ok = selection_make(query, selection_options_of(query->request), selection);
    query->request = asked;
    return ok;
}

bool query_impact(struct query *query)
{
    struct selection selection;
    if (!select_units(query, &selection))
        return false;
    if (coverage_explain_empty(query, &selection))
        return true;
    if (!dependencies_check(query, &selection, query->err))
        return false;
    struct impact impact = {.query = query, .selection = &selection};
    steps_read(&impact.steps, &selection, query->arena);
    relinks_open(&impact.relinks, &impact.steps);
    add_units(&impact);
    read_history(&impact);
    const bool ok = list_headers(&impact);
    release_impact(&impact);
    return ok;
}
