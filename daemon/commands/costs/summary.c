#include "commands/costs/summary.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/costs/ranking_table.h"
#include "commands/costs/rankings.h"
#include "commands/costs/units.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/history/recompile_table.h"

enum { BRIEF_ROWS = 3 };

const char *const phase_names[PHASE_COUNT] = {
    [PHASE_HEADERS] = "parsing headers",
    [PHASE_TEMPLATES] = "instantiating templates",
    [PHASE_FRONT_REST] = "parsing sources, generating IR",
    [PHASE_OPTIMISER] = "optimising",
    [PHASE_MACHINE] = "generating machine code",
    [PHASE_OTHER] = "starting up, writing output",
    [PHASE_LINK] = "linking",
    [PHASE_UNTRACED] = "compiling with no trace",
};

static void sum_phases(const struct selection *selection, int64_t phases_us[PHASE_COUNT])
{
    for (size_t i = 0; i < selection->units.count; i++)
        phases_add(phases_us, &selection->units.items[i].compile);
    phases_us[PHASE_LINK] += selection->link_us;
}

void summary_add_phases(struct query *query, const struct selection *selection)
{
    static const struct column columns[] = {
        {"total_us", "", COLUMN_TIME}, {"share_percent", "", COLUMN_SHARE}, {"name", "", COLUMN_TEXT}};
    struct reply *reply = query->reply;
    int64_t phases_us[PHASE_COUNT] = {0};
    sum_phases(selection, phases_us);
    reply_fact(reply, "total_us", cell_integer(selection->total_us));
    reply_fact(reply, "frontend_us", cell_integer(selection->frontend_us));
    reply_fact(reply, "backend_us", cell_integer(selection->backend_us));
    reply_fact(reply, "link_us", cell_integer(selection->link_us));
    struct table *table = reply_table(reply, "phases", NULL, columns, COUNT_OF(columns));
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (phases_us[phase])
            table_row(table, (struct cell[]){
                                 cell_integer(phases_us[phase]),
                                 cell_percent(phases_us[phase], selection->total_us + selection->link_us),
                                 cell_text(phase_names[phase])});
}

static int64_t count_units(const struct selection *selection)
{
    struct ids seen = {0};
    int64_t count = 0;
    for (size_t i = 0; i < selection->units.count; i++) {
        const size_t unit = (size_t)selection->units.items[i].unit;
        VECTOR_EXTEND(&seen, unit + 1);
        count += !seen.items[unit]++;
    }
    free(seen.items);
    return count;
}

static void add_title(struct query *query, const struct selection *selection, int64_t units)
{
    const char *what =
        selection->source == ENTRIES_OF_STATE
            ? arena_string(query->arena, format_plural(units, "unit").text)
            : arena_format(query->arena, "%s of %s", format_plural(selection->count, "compile").text,
                           format_plural(units, "unit").text);
    const char *links = selection->link_us ? arena_format(query->arena, " and %s linking",
                                                          format_time(selection->link_us).text)
                                           : "";
    reply_say(query->reply, BLOCK_TITLE, "%s%s: %s compiling%s", what, selection->description,
              format_time(selection->total_us).text, links);
}

static void add_next_step(struct query *query, struct selection *selection)
{
    int64_t phases_us[PHASE_COUNT] = {0};
    sum_phases(selection, phases_us);
    const struct {
        int64_t time_us;
        const char *text;
    } steps[] = {
        {phases_us[PHASE_HEADERS],
         "Headers cost most. See which, with `buildtally headers`, or what to do, with `buildtally advise`"},
        {phases_us[PHASE_TEMPLATES],
         "Templates cost most. See which, with `buildtally templates --by template`"},
        {phases_us[PHASE_FRONT_REST], "The sources' own code costs most. See where, with `buildtally units`"},
        {selection->backend_us,
         "The back end costs most. See for what, with `buildtally functions --by class`"},
        {selection->link_us, "Linking costs most. See which links, with `buildtally links`"},
        {phases_us[PHASE_UNTRACED], "See the slowest units with `buildtally units`, and what each header "
                                    "rebuilds with `buildtally impact`"},
    };
    size_t best = 0;
    for (size_t i = 1; i < COUNT_OF(steps); i++)
        best = steps[i].time_us > steps[best].time_us ? i : best;
    reply_say(query->reply, BLOCK_TEXT, "%s", steps[best].text);
    if (best == 0 && !ranking_make(query, selection, &(struct rank_spec){SPAN_HEADER, .limit = 1}).rows.count)
        reply_say(query->reply, BLOCK_HINT,
                  "the traces name no header; build with a lower -ftime-trace-granularity");
}

void summary_reply(struct query *query, struct selection *selection, struct summary_options wanted)
{
    const int64_t limit = wanted.limit ? wanted.limit : BRIEF_ROWS;
    const struct coverage coverage = coverage_of(selection);
    const int64_t units = count_units(selection);
    reply_fact(query->reply, "units", cell_integer(units));
    reply_fact(query->reply, "compiles", cell_integer(selection->count));
    reply_fact(query->reply, "units_without_trace", cell_integer(coverage.without_trace));
    reply_fact(query->reply, "stale_units", cell_integer(coverage.counts[UNIT_STALE]));
    const bool is_empty = coverage_explain_empty(query, selection);
    if (!is_empty)
        add_title(query, selection, units);
    summary_add_phases(query, selection);
    if (is_empty)
        return;
    if (selection->source != ENTRIES_OF_STATE)
        recompile_table_add(query, selection, limit);
    units_top(query, selection, limit);
    for (enum span_kind kind = SPAN_HEADER; kind <= SPAN_FUNCTION; kind++)
        ranking_top(query, selection, kind, limit, wanted.only_project);
    add_next_step(query, selection);
    coverage_add_notes(query, selection, &coverage);
    if (table_row_count(reply_find_table(query->reply, "top_templates")))
        rankings_note_estimates(query, selection);
}

bool query_summary(struct query *query)
{
    struct selection selection;
    if (!selection_make(query, selection_options_of(query->request), &selection))
        return false;
    summary_reply(query, &selection,
                  (struct summary_options){row_options_of(query->request).limit,
                                           query_option(query, OPTION_PROJECT) != NULL});
    return true;
}
