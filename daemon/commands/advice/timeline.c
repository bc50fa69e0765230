/* `timeline`: where the wall time of one run of ninja went. */
#include "buildtally/format.h"
#include "commands/advice/critical_path.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/listing.h"

#include <inttypes.h>
#include <math.h>

enum { LOAD_SLICES = 10, NINJA_START_US = 50000 };

static const char *const kind_names[STEP_KIND_COUNT] = {"compile", "link", "other"};

struct timeline {
    struct query *query;
    const struct steps *joined;
    const struct ninja_run *run;
    const struct ninja_step *steps; /* The run's. */
    const bool *is_critical;
};

/* The run that did most of the selected compiling, so that a small rebuild does not hide the full build.
 * Where the dates of the present state fit none, as after a change of clocks, it is the longest. */
static const struct ninja_run *choose_run(struct query *query, const struct steps *steps)
{
    const struct ninja_log *log = &steps->log;
    const struct state_entries *units = &steps->selection->units;
    int64_t *compiled_us = arena_alloc(query->arena, log->runs.count, sizeof *compiled_us);
    for (size_t i = 0; i < units->count; i++) {
        const struct ninja_run *run = steps_run_of(steps, &units->items[i].compile);
        if (run)
            compiled_us[run - log->runs.items] += units->items[i].compile.total_us;
    }
    const struct ninja_run *busiest = NULL;
    const struct ninja_run *longest = NULL;
    int64_t most_us = 1;
    for (size_t i = 0; i < log->runs.count; i++) {
        const struct ninja_run *run = &log->runs.items[i];
        longest = !longest || run->length_us >= longest->length_us ? run : longest;
        busiest = compiled_us[i] >= most_us ? run : busiest;
        most_us = max_i64(most_us, compiled_us[i]);
    }
    const bool is_present = !*steps->selection->description && !steps->selection->database->exported_path;
    return !busiest && is_present ? longest : busiest;
}

static struct cell cell_cores(int64_t work_us, int64_t wall_us)
{
    return cell_real(round(percent_of(work_us, wall_us)) / 100);
}

static const char *name_of(const struct timeline *timeline, const struct ninja_step *step)
{
    const struct state_entry *unit = steps_unit(timeline->joined, step->output);
    return unit ? unit->name : arena_string(timeline->query->arena, step->output);
}

static void add_overview(const struct timeline *timeline)
{
    struct reply *reply = timeline->query->reply;
    const struct ninja_run *run = timeline->run;
    int64_t work_us = 0;
    int64_t critical_us = 0;
    int64_t link_wall_us = 0;
    for (size_t i = 0; i < run->step_count; i++) {
        const struct ninja_step *step = &timeline->steps[i];
        work_us += step_duration_us(step);
        critical_us += timeline->is_critical[i] ? step_duration_us(step) : 0;
        link_wall_us += steps_kind(timeline->joined, step->output) == STEP_LINK ? step->wall_us : 0;
    }
    const struct cell cores = cell_cores(work_us, run->length_us);
    reply_fact(reply, "began_us", cell_integer(run->began_us));
    reply_fact(reply, "steps", cell_integer((int64_t)run->step_count));
    reply_fact(reply, "wall_us", cell_integer(run->length_us));
    reply_fact(reply, "work_us", cell_integer(work_us));
    reply_fact(reply, "busy_cores", cores);
    reply_fact(reply, "critical_us", cell_integer(critical_us));
    reply_fact(reply, "link_wall_us", cell_integer(link_wall_us));
    reply_say(reply, BLOCK_TEXT,
              "The run of %s took %s for %s, with %.1f cores busy on average. Links took %.0f%% of it, and "
              "the critical path %s.",
              format_date_in(timeline->query->request->time_zone, run->began_us).text,
              format_time(run->length_us).text, format_plural((int64_t)run->step_count, "step").text,
              cores.real, percent_of(link_wall_us, run->length_us), format_time(critical_us).text);
}

static void add_load(const struct timeline *timeline)
{
    static const struct column columns[] = {{"start_us", "from", COLUMN_TIME},
                                            {"busy_cores", "cores", COLUMN_NUMBER},
                                            {NULL, "of the most", COLUMN_SHARE}};
    const int64_t slice_us = (timeline->run->length_us + LOAD_SLICES - 1) / LOAD_SLICES;
    int64_t work_us[LOAD_SLICES] = {0};
    int64_t most_us = 0;
    for (int64_t slice = 0; slice < LOAD_SLICES; slice++) {
        for (const struct ninja_step *step = timeline->steps;
             step < timeline->steps + timeline->run->step_count; step++)
            work_us[slice] += max_i64(0, min_i64(step->end_us, (slice + 1) * slice_us) -
                                             max_i64(step->start_us, slice * slice_us));
        most_us = max_i64(most_us, work_us[slice]);
    }
    struct table *table =
        reply_table(timeline->query->reply, "load", "Busy cores", columns, COUNT_OF(columns));
    for (int64_t slice = 0; slice < LOAD_SLICES; slice++)
        table_row(table, (struct cell[]){cell_integer(slice * slice_us), cell_cores(work_us[slice], slice_us),
                                         cell_percent(work_us[slice], most_us)});
}

static void add_critical_path(const struct timeline *timeline)
{
    static const struct column columns[] = {{"start_us", "start", COLUMN_TIME},
                                            {"duration_us", "time", COLUMN_TIME},
                                            {"kind", "kind", COLUMN_TEXT},
                                            {"name", "step", COLUMN_PATH}};
    struct table *table =
        reply_table(timeline->query->reply, "critical_path", "Critical path", columns, COUNT_OF(columns));
    for (const struct ninja_step *step = timeline->steps; step < timeline->steps + timeline->run->step_count;
         step++)
        if (timeline->is_critical[step - timeline->steps])
            table_row(table,
                      (struct cell[]){cell_integer(step->start_us), cell_integer(step_duration_us(step)),
                                      cell_text(kind_names[steps_kind(timeline->joined, step->output)]),
                                      cell_text(name_of(timeline, step))});
}

static bool add_rows(const struct timeline *timeline)
{
    static const struct column columns[] = {
        {"wall_us", "wall", COLUMN_TIME},     {"share_percent", "share", COLUMN_SHARE},
        {"duration_us", "time", COLUMN_TIME}, {"start_us", "start", COLUMN_TIME},
        {"kind", "kind", COLUMN_TEXT},        {"critical", "critical", COLUMN_FLAG},
        {"name", "step", COLUMN_PATH}};
    static const char *const summed[] = {"wall_us", "duration_us", NULL};
    struct query *query = timeline->query;
    struct table *table =
        reply_table(query->reply, "rows", "Steps, by their share of wall time", columns, COUNT_OF(columns));
    for (const struct ninja_step *step = timeline->steps; step < timeline->steps + timeline->run->step_count;
         step++)
        if (!query_is_narrowed(query) || steps_unit(timeline->joined, step->output))
            table_row(table,
                      (struct cell[]){cell_integer(step->wall_us),
                                      cell_percent(step->wall_us, timeline->run->length_us),
                                      cell_integer(step_duration_us(step)), cell_integer(step->start_us),
                                      cell_text(kind_names[steps_kind(timeline->joined, step->output)]),
                                      cell_integer(timeline->is_critical[step - timeline->steps]),
                                      cell_text(name_of(timeline, step))});
    return listing_finish(
        query, table, row_options_of(query->request),
        (struct listing){"wall_us", DEFAULT_ROWS, "name", "step", summed, timeline->run->length_us});
}

static void note_other_runs(const struct timeline *timeline)
{
    const struct state_entries *units = &timeline->joined->selection->units;
    int64_t own = 0;
    int64_t others = 0;
    int64_t later_build = 0;
    for (const struct state_entry *unit = units->items; unit < VECTOR_END(units); unit++) {
        const struct ninja_run *run = steps_run_of(timeline->joined, &unit->compile);
        own += run == timeline->run;
        others += run && run != timeline->run;
        later_build = run && run > timeline->run ? max_i64(later_build, unit->compile.build) : later_build;
    }
    if (!own)
        reply_say(timeline->query->reply, BLOCK_NOTE,
                  "this is the longest run in ninja's log. It made none of the traces, as when a compiler "
                  "cache served all its steps");
    if (others)
        reply_say(timeline->query->reply, BLOCK_NOTE,
                  "this is the run that compiled most; other runs made %s",
                  format_plural(others, "compile").text);
    if (later_build && timeline->joined->selection->source != ENTRIES_OF_BUILD)
        reply_say(timeline->query->reply, BLOCK_HINT, "for the latest: buildtally timeline --build @%" PRId64,
                  later_build);
}

/* Ninja starts a step as soon as one ends, so much time without any means that their lines are gone. */
static void note_gaps(const struct timeline *timeline)
{
    struct reply *reply = timeline->query->reply;
    int64_t idle_us = timeline->run->length_us;
    for (size_t i = 0; i < timeline->run->step_count; i++)
        idle_us -= timeline->steps[i].wall_us;
    if (idle_us > max_i64(timeline->run->length_us / 20, NINJA_START_US))
        reply_say(
            reply, BLOCK_NOTE,
            "no step accounts for %s: ninja was starting up, or has since dropped from its log the steps "
            "that ran again",
            format_time(idle_us).text);
    if (!timeline->joined->has_graph)
        reply_say(reply, BLOCK_NOTE,
                  "the critical path is guessed from the steps' times, as it needs build.ninja: %s",
                  timeline->joined->graph_problem.message);
}

static bool answer(struct query *query, const struct steps *steps)
{
    if (!steps->has_log) {
        *query->err = steps->log_problem;
        error_wrap(query->err, "a timeline needs ninja's log");
        return error_hint(query->err,
                          "build with ninja (CMake: -G Ninja), and keep .ninja_log with the traces");
    }
    const struct ninja_run *run = choose_run(query, steps);
    if (!run) {
        error_set(query->err, ERROR_MISSING, "ninja's log holds no run of the compiles%s",
                  steps->selection->description);
        return error_hint(query->err,
                          "the log goes with the build directory, and ninja drops old runs from it");
    }
    const struct timeline timeline = {query, steps, run, steps->log.steps.items + run->first_step,
                                      critical_path_find(steps, run, query->arena)};
    add_overview(&timeline);
    add_load(&timeline);
    if (steps->has_graph)
        add_critical_path(&timeline);
    note_other_runs(&timeline);
    note_gaps(&timeline);
    return add_rows(&timeline);
}

bool query_timeline(struct query *query)
{
    struct selection selection;
    struct steps steps;
    if (!selection_make(query, selection_options_of(query->request), &selection))
        return false;
    if (coverage_explain_empty(query, &selection))
        return true;
    steps_read(&steps, &selection, query->arena);
    const bool ok = answer(query, &steps);
    steps_release(&steps);
    return ok;
}
