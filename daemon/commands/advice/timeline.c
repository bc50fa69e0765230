/* `timeline`: where the wall time of one run of ninja went. */
#include "commands/advice/timeline.h"

#include "buildtally/format.h"
#include "commands/advice/step_loader.h"
#include "commands/coverage.h"
#include "commands/handlers.h"

#include <inttypes.h>
#include <math.h>

const char *const step_kind_names[STEP_KIND_COUNT] = {"compile", "link", "other"};

/* After a change of clocks, or when a cache served every step, no run has the dates of the compiles. The log
 * still describes the present state, though not a past or exported one. */
static const struct step_run *choose_run(const struct steps *steps, const struct selection *selection)
{
    const struct step_run *busiest = timeline_busiest_run(steps, &selection->units);
    const bool is_present = selection->source == ENTRIES_OF_STATE && selection->when == BUILD_NOW &&
                            !selection->database->exported_path;
    return !busiest && is_present ? timeline_longest_run(steps) : busiest;
}

static struct cell cell_cores(int64_t work_us, int64_t wall_us)
{
    return cell_real(round(percent_of(work_us, wall_us)) / 100);
}

static void add_overview(struct query *query, const struct timeline *timeline)
{
    struct reply *reply = query->reply;
    const struct step_run *run = timeline->run;
    const struct cell cores = cell_cores(timeline->work_us, run->length_us);
    reply_fact(reply, "began_us", cell_integer(run->began_us));
    reply_fact(reply, "steps", cell_integer((int64_t)run->step_count));
    reply_fact(reply, "wall_us", cell_integer(run->length_us));
    reply_fact(reply, "work_us", cell_integer(timeline->work_us));
    reply_fact(reply, "busy_cores", cores);
    reply_fact(reply, "critical_us", cell_integer(timeline->critical_us));
    reply_fact(reply, "link_wall_us", cell_integer(timeline->link_wall_us));
    reply_say(reply, BLOCK_TEXT,
              "The run of %s took %s for %s, with %.1f cores busy on average. Links took %.0f%% of it, and "
              "the critical path %s.",
              format_date_in(query->request->time_zone, run->began_us).text, format_time(run->length_us).text,
              format_plural((int64_t)run->step_count, "step").text, cores.real,
              percent_of(timeline->link_wall_us, run->length_us), format_time(timeline->critical_us).text);
}

static void add_load(struct reply *reply, const struct timeline *timeline)
{
    static const struct column columns[] = {{"start_us", "from", COLUMN_TIME},
                                            {"busy_cores", "cores", COLUMN_NUMBER},
                                            {NULL, "of the most", COLUMN_SHARE}};
    int64_t most_us = 0;
    for (size_t i = 0; i < TIMELINE_SLICES; i++)
        most_us = max_i64(most_us, timeline->slice_work_us[i]);
    struct table *table = reply_table(reply, "load", "Busy cores", columns, COUNT_OF(columns));
    for (int64_t i = 0; i < TIMELINE_SLICES; i++)
        table_row(table, (struct cell[]){cell_integer(i * timeline->slice_us),
                                         cell_cores(timeline->slice_work_us[i], timeline->slice_us),
                                         cell_percent(timeline->slice_work_us[i], most_us)});
}

static void add_critical_path(struct reply *reply, const struct timeline *timeline,
                              const struct selection *selection)
{
    static const struct column columns[] = {{"start_us", "start", COLUMN_TIME},
                                            {"duration_us", "time", COLUMN_TIME},
                                            {"kind", "kind", COLUMN_TEXT},
                                            {"name", "step", COLUMN_PATH}};
    struct table *table = reply_table(reply, "critical_path", "Critical path", columns, COUNT_OF(columns));
    for (const struct step *step = timeline->steps; step < timeline->steps + timeline->run->step_count;
         step++)
        if (timeline->is_critical[step - timeline->steps])
            table_row(table,
                      (struct cell[]){cell_integer(step->start_us), cell_integer(step_duration_us(step)),
                                      cell_text(step_kind_names[step->kind]),
                                      cell_text(step_name(step, &selection->units))});
}

static bool add_rows(struct query *query, const struct timeline *timeline, const struct selection *selection,
                     struct row_options rows)
{
    static const struct column columns[] = {
        {"wall_us", "wall", COLUMN_TIME},     {"share_percent", "share", COLUMN_SHARE},
        {"duration_us", "time", COLUMN_TIME}, {"start_us", "start", COLUMN_TIME},
        {"kind", "kind", COLUMN_TEXT},        {"critical", "critical", COLUMN_FLAG},
        {"name", "step", COLUMN_PATH}};
    static const char *const summed[] = {"wall_us", "duration_us", NULL};

    struct table *table =
        reply_table(query->reply, "rows", "Steps, by their share of wall time", columns, COUNT_OF(columns));
    for (const struct step *step = timeline->steps; step < timeline->steps + timeline->run->step_count;
         step++)
        if (!unit_filter_is_set(selection->filter) || step->unit != NO_INDEX)
            table_row(table,
                      (struct cell[]){cell_integer(step->wall_us),
                                      cell_percent(step->wall_us, timeline->run->length_us),
                                      cell_integer(step_duration_us(step)), cell_integer(step->start_us),
                                      cell_text(step_kind_names[step->kind]),
                                      cell_integer(timeline->is_critical[step - timeline->steps]),
                                      cell_text(step_name(step, &selection->units))});
    return listing_finish(
        query, table, rows,
        (struct listing){"wall_us", DEFAULT_ROWS, "name", "step", summed, timeline->run->length_us});
}

static void note_other_runs(struct reply *reply, const struct timeline *timeline,
                            const struct selection *selection)
{
    if (!timeline->own_compiles)
        reply_say(reply, BLOCK_NOTE,
                  "this is the longest run in ninja's log. It made none of the traces, as when a compiler "
                  "cache served all its steps");
    if (timeline->other_compiles)
        reply_say(reply, BLOCK_NOTE, "this is the run that compiled most; other runs made %s",
                  format_plural(timeline->other_compiles, "compile").text);
    if (timeline->later_build && selection->source != ENTRIES_OF_BUILD)
        reply_say(reply, BLOCK_HINT, "for the latest: buildtally timeline --build @%" PRId64,
                  timeline->later_build);
}

static void note_gaps(struct reply *reply, const struct timeline *timeline, const struct loaded_steps *loaded)
{
    if (timeline->unexplained_us)
        reply_say(
            reply, BLOCK_NOTE,
            "no step accounts for %s: ninja was starting up, or has since dropped from its log the steps "
            "that ran again",
            format_time(timeline->unexplained_us).text);
    if (!loaded->has_graph)
        reply_say(reply, BLOCK_NOTE,
                  "the critical path is guessed from the steps' times, as it needs build.ninja: %s",
                  loaded->graph_problem.message);
}

bool timeline_reply(struct query *query, struct selection *selection, struct row_options rows)
{
    if (coverage_explain_empty(query, selection))
        return true;
    selection_load(query, selection);
    const struct loaded_steps loaded = steps_load(selection, query->arena);
    if (!loaded.has_log) {
        *query->err = loaded.log_problem;
        error_wrap(query->err, "a timeline needs ninja's log");
        return error_hint(query->err,
                          "build with ninja (CMake: -G Ninja), and keep .ninja_log with the traces");
    }
    const struct step_run *run = choose_run(&loaded.steps, selection);
    if (!run) {
        error_set(query->err, ERROR_MISSING, "ninja's log holds no run of the compiles%s",
                  selection->description);
        return error_hint(query->err,
                          "the log goes with the build directory, and ninja drops old runs from it");
    }
    const struct timeline timeline = timeline_make(&loaded.steps, run, &selection->units, query->arena);
    add_overview(query, &timeline);
    add_load(query->reply, &timeline);
    if (loaded.has_graph)
        add_critical_path(query->reply, &timeline, selection);
    note_other_runs(query->reply, &timeline, selection);
    note_gaps(query->reply, &timeline, &loaded);
    return add_rows(query, &timeline, selection, rows);
}

struct schedule timeline_schedule(const struct selection *selection, struct arena *arena)
{
    const struct steps steps = steps_load(selection, arena).steps;
    return schedule_make(&(struct schedule_input){&steps, choose_run(&steps, selection), &selection->units,
                                                  &selection->links, unit_filter_is_set(selection->filter)},
                         arena);
}

bool query_timeline(struct query *query)
{
    struct selection selection;
    return selection_make(query, selection_options_of(query->request), &selection) &&
           timeline_reply(query, &selection, row_options_of(query->request));
}
