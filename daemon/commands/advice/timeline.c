/* `timeline`: where the wall time of one run of the build tool went. */
#include "commands/advice/timeline.h"

#include "analysis/compile_runs.h"
#include "buildtally/format.h"
#include "commands/advice/step_loader.h"
#include "commands/coverage.h"
#include "commands/handlers.h"

#include <inttypes.h>
#include <math.h>

const char *const step_kind_names[STEP_KIND_COUNT] = {"compile", "link", "other"};

/* A timeline, and what it was made from. */
struct shown {
    struct timeline timeline;
    const struct selection *selection;
    bool is_logged; /* False if it has only the compiles' own times, and so no critical path. */
};

static struct cell cell_cores(int64_t work_us, int64_t wall_us)
{
    return cell_real(round(percent_of(work_us, wall_us)) / 100);
}

static void add_overview(struct query *query, const struct shown *shown)
{
    const struct timeline *timeline = &shown->timeline;
    struct reply *reply = query->reply;
    const struct step_run *run = timeline->run;
    const struct cell cores = cell_cores(timeline->work_us, run->length_us);
    reply_fact(reply, "began_us", cell_integer(run->began_us));
    reply_fact(reply, "steps", cell_integer((int64_t)run->step_count));
    reply_fact(reply, "wall_us", cell_integer(run->length_us));
    reply_fact(reply, "work_us", cell_integer(timeline->work_us));
    reply_fact(reply, "busy_cores", cores);
    reply_fact(reply, "critical_us", shown->is_logged ? cell_integer(timeline->critical_us) : cell_null());
    reply_fact(reply, "link_wall_us", cell_integer(timeline->link_wall_us));
    const char *place = run->tree && *run->tree ? arena_format(query->arena, " in '%s'", run->tree) : "";
    const char *path = !shown->is_logged
                           ? ""
                           : arena_format(query->arena, " Links took %.0f%% of it, and the critical path %s.",
                                          percent_of(timeline->link_wall_us, run->length_us),
                                          format_time(timeline->critical_us).text);
    reply_say(reply, BLOCK_TEXT, "The run of %s%s took %s for %s, with %.1f cores busy on average.%s",
              format_date_in(query->request->time_zone, run->began_us).text, place,
              format_time(run->length_us).text, format_plural((int64_t)run->step_count, "step").text,
              cores.real, path);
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

static bool add_rows(struct query *query, const struct shown *shown, struct row_options rows)
{
    const struct timeline *timeline = &shown->timeline;
    const struct selection *selection = shown->selection;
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
                      (struct cell[]){
                          cell_integer(step->wall_us), cell_percent(step->wall_us, timeline->run->length_us),
                          cell_integer(step_duration_us(step)), cell_integer(step->start_us),
                          cell_text(step_kind_names[step->kind]),
                          shown->is_logged ? cell_integer(timeline->is_critical[step - timeline->steps])
                                           : cell_null(),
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
    if (loaded->whole_in_build)
        reply_say(reply, BLOCK_HINT,
                  "for this run with the steps that ninja has dropped: buildtally timeline --at @%" PRId64,
                  loaded->whole_in_build);
    if (loaded->graph_problem)
        reply_say(reply, BLOCK_NOTE,
                  "the critical path is guessed from the steps' times, as it needs build.ninja: %s",
                  loaded->graph_problem);
}

static bool show_logged_run(struct query *query, const struct selection *selection,
                            const struct loaded_steps *loaded, struct row_options rows)
{
    const struct shown shown = {timeline_make(&loaded->steps, loaded->run, &selection->units, query->arena),
                                selection, .is_logged = true};
    add_overview(query, &shown);
    add_load(query->reply, &shown.timeline);
    if (!loaded->graph_problem)
        add_critical_path(query->reply, &shown.timeline, selection);
    note_other_runs(query->reply, &shown.timeline, selection);
    note_gaps(query->reply, &shown.timeline, loaded);
    return add_rows(query, &shown, rows);
}

/* The whole build is shown, with the compiles that later ones have replaced. */
static bool show_compiles(struct query *query, const struct selection *selection, const char *log_problem,
                          struct row_options rows)
{
    const struct state_entries *units = &selection->units;
    const int64_t build = compile_runs_busiest_build(units);
    const struct state_entries ran =
        database_entries(selection->database, ENTRIES_OF_BUILD, build, query->arena);
    const struct steps steps = compile_runs_make(ran.count ? &ran : units, units, query->arena);
    const struct step_run *run = timeline_busiest_run(&steps, units);
    run = run ? run : timeline_longest_run(&steps);
    if (!run)
        return error_set(query->err, ERROR_MISSING, "there is no compile or run of ninja to show%s",
                         selection->description);
    struct shown shown = {timeline_make(&steps, run, units, query->arena), selection, .is_logged = false};
    shown.timeline.other_compiles = (int64_t)units->count - shown.timeline.own_compiles;
    for (size_t i = 0; i < units->count; i++)
        if (units->items[i].compile.build > max_i64(build, shown.timeline.later_build))
            shown.timeline.later_build = units->items[i].compile.build;
    add_overview(query, &shown);
    add_load(query->reply, &shown.timeline);
    reply_say(
        query->reply, BLOCK_NOTE,
        "there is no critical path, and the steps are only the recorded compiles and links, by their own "
        "times. The rest needs ninja's log: %s",
        log_problem ? log_problem : "it held no run of these compiles");
    if (shown.timeline.own_compiles)
        note_other_runs(query->reply, &shown.timeline, selection);
    return add_rows(query, &shown, rows);
}

bool timeline_reply(struct query *query, struct selection *selection, struct row_options rows)
{
    if (coverage_explain_empty(query, selection))
        return true;
    selection_load(query, selection);
    const struct loaded_steps loaded = steps_load_run(selection, query->arena);
    return loaded.run ? show_logged_run(query, selection, &loaded, rows)
                      : show_compiles(query, selection, loaded.log_problem, rows);
}

struct schedule timeline_schedule(const struct selection *selection, struct arena *arena)
{
    const struct loaded_steps loaded = steps_load_run(selection, arena);
    return schedule_make(&(struct schedule_input){&loaded.steps, loaded.run, &selection->units,
                                                  &selection->links, unit_filter_is_set(selection->filter)},
                         arena);
}

bool query_timeline(struct query *query)
{
    struct selection selection;
    return selection_make(query, selection_options_of(query->request), &selection) &&
           timeline_reply(query, &selection, row_options_of(query->request));
}
