/* `live`: the newest build, as far as it has got. The server asks again whenever the directory changes. */
#include "buildtally/format.h"
#include "commands/costs/ranking_table.h"
#include "commands/costs/units.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/listing.h"

/* One compile beside others is noisy, so a unit counts as slower only past both of these. */
enum { LIVE_ROWS = 5, SLOWER_PERCENT = 20, SLOWER_US = 100000 };

#define MINUTE_US 60e6

static void add_progress(struct query *query, const struct build *build, const struct selection *done,
                         const struct coverage *coverage)
{
    struct reply *reply = query->reply;
    const int64_t wall_us = max_i64(build->ended_us - build->began_us, 1);
    const int64_t unbuilt = coverage->counts[UNIT_UNBUILT];
    const int64_t failed = coverage->counts[UNIT_FAILED];
    const double per_minute = (double)done->count * MINUTE_US / (double)wall_us;
    reply_fact(reply, "units_unbuilt", cell_integer(unbuilt));
    reply_fact(reply, "units_failed", cell_integer(failed));
    reply_fact(reply, "total_us", cell_integer(done->total_us));
    reply_fact(reply, "wall_us", cell_integer(wall_us));
    reply_fact(reply, "units_per_minute", cell_real(per_minute));
    reply_say(reply, BLOCK_TITLE, "Build @%lld %s: %s done in %s%s%s", (long long)build->id,
              build->stage == BUILD_OPEN ? "is running" : "has ended",
              format_plural(done->count, "unit").text, format_time(wall_us).text,
              unbuilt ? arena_format(query->arena, ", %s not built", format_count(unbuilt).text) : "",
              failed ? arena_format(query->arena, ", %s failed", format_count(failed).text) : "");
    reply_say(reply, BLOCK_TEXT, "%.*f units a minute; %s compiling, which is %.1f cores busy.",
              per_minute < 10, per_minute, format_time(done->total_us).text,
              (double)done->total_us / (double)wall_us);
}

static void add_slower(struct query *query, const struct selection *done, int64_t limit)
{
    static const struct column columns[] = {{"delta_us", "", COLUMN_TIME_CHANGE},
                                            {"delta_percent", "", COLUMN_PERCENT_CHANGE},
                                            {"total_us", NULL, COLUMN_TIME},
                                            {"name", "", COLUMN_PATH}};
    struct table *table =
        reply_table(query->reply, "slower", "Slower than last time", columns, COUNT_OF(columns));
    for (size_t i = 0; i < done->units.count; i++) {
        const struct state_entry *unit = &done->units.items[i];
        struct compile last;
        const int64_t old_us =
            store_compile_before(query->database->store, &unit->compile, &last) ? last.total_us : 0;
        const int64_t delta_us = unit->compile.total_us - old_us;
        if (old_us && delta_us >= SLOWER_US && delta_us * 100 >= old_us * SLOWER_PERCENT)
            table_row(table, (struct cell[]){cell_integer(delta_us), cell_percent(delta_us, old_us),
                                             cell_integer(unit->compile.total_us), cell_text(unit->name)});
    }
    listing_apply(query, table, &(struct listing){.sort = "delta_us", .limit = limit, .name = "name"});
}

/* In a clean build, what is done is all of the state. Its totals are stored, which spares the cores that the
 * build is using. */
static bool is_whole_state(const struct selection *done, const struct selection *state)
{
    return state->is_current && done->count == state->count && done->total_us == state->total_us;
}

bool query_live(struct query *query)
{
    struct selection state;
    if (!selection_make(query, selection_options_of(query->request), &state))
        return false;
    const struct build build = store_latest_build(query->database->store, BUILD_NOW, query->arena);
    struct selection done = selection_of_build(query, &(struct ref){query->database, build},
                                               selection_options_of(query->request).filter);
    reply_fact(query->reply, "build", build.id ? cell_integer(build.id) : cell_null());
    reply_fact_json(query->reply, "running", cJSON_CreateBool(done.count && build.stage == BUILD_OPEN));
    reply_fact(query->reply, "units_done", cell_integer(done.count));
    if (!done.count) {
        reply_say(query->reply, BLOCK_TITLE, "Waiting for a build in '%s'",
                  query->database->layout.roots.build);
        coverage_explain_empty(query, &state);
        return true;
    }
    const struct coverage coverage = coverage_of(&state);
    const int64_t limit = row_limit(row_options_of(query->request), LIVE_ROWS);
    add_progress(query, &build, &done, &coverage);
    add_slower(query, &done, limit);
    units_top(query, &done, limit);
    for (enum span_kind kind = SPAN_HEADER; kind <= SPAN_TEMPLATE; kind++)
        ranking_top(query, is_whole_state(&done, &state) ? &state : &done, kind, limit, false);
    return true;
}
