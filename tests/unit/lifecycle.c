#include "support/suite.h"

#include "ingest/lifecycle.h"

enum { MAKE = 100, NEXT_MAKE = 101 };

#define NOTHING {0}
#define COMPILED {.is_open = true, .has_compiles = true, .has_units = true}
#define RESTORED {.is_open = true, .has_cache_hits = true, .has_units = true}
#define SOME_REMOVED {.is_open = true, .has_units = true}
#define EMPTIED {.is_open = true}
#define EVENT(name, ...) {.kind = BUILD_EVENT_##name, .work = __VA_ARGS__}

/* A character for each event: E where it ends the build, else a dot. */
static const char *play(struct lifecycle life, const struct build_event *events, size_t count)
{
    char *ends = arena_alloc(&scratch, count + 1, 1);
    for (size_t i = 0; i < count; i++)
        ends[i] = lifecycle_apply(&life, events[i]) ? 'E' : '.';
    return ends;
}

#define PLAY(events) play((struct lifecycle){0}, events, COUNT_OF(events))

START_TEST(a_build_lasts_as_long_as_its_tool)
{
    const struct build_event events[] = {EVENT(TOOL_SEEN, NOTHING, .tool = MAKE),
                                         EVENT(TICK, COMPILED, .now_us = INT32_MAX),
                                         EVENT(HISTORY_WANTED, COMPILED),
                                         EVENT(TOOL_EXITED, COMPILED),
                                         EVENT(TICK, COMPILED),
                                         EVENT(TICK, NOTHING)};
    ck_assert_str_eq(PLAY(events), "....E.");
}
END_TEST

START_TEST(ninja_ends_a_build_by_closing_its_log_unless_it_only_regenerates)
{
    const struct build_event events[] = {EVENT(LOG_CLOSED, SOME_REMOVED, .tool = MAKE),
                                         EVENT(TICK, SOME_REMOVED), EVENT(TICK, COMPILED),
                                         EVENT(LOG_CLOSED, COMPILED)};
    ck_assert_str_eq(PLAY(events), "...E");
}
END_TEST

/* The first tool is the ninja that CMake calls. The real one has gone by the time that it is looked for. */
START_TEST(a_tool_that_exits_unseen_keeps_its_last_events_in_the_build)
{
    const struct build_event events[] = {EVENT(LOG_CLOSED, EMPTIED, .tool = MAKE),
                                         EVENT(TOOL_EXITED, EMPTIED),
                                         EVENT(TOOL_SEEN, EMPTIED),
                                         EVENT(TICK, COMPILED),
                                         EVENT(UPDATE_DONE, COMPILED),
                                         EVENT(TICK, COMPILED)};
    ck_assert_str_eq(PLAY(events), ".....E");
}
END_TEST

START_TEST(after_a_reconfiguration_only_a_close_that_no_trace_follows_ends_the_build)
{
    const struct build_event close = EVENT(LOG_CLOSED, COMPILED, .may_be_regeneration = true);
    const struct build_event done = EVENT(UPDATE_DONE, COMPILED), tick = EVENT(TICK, COMPILED);
    const struct build_event events[] = {close, EVENT(TOOL_SEEN, COMPILED), done, tick, close, done, tick};
    ck_assert_str_eq(PLAY(events), "......E");
}
END_TEST

START_TEST(the_next_make_begins_another_build_but_the_next_ninja_waits_for_the_log)
{
    struct build_event events[] = {EVENT(TOOL_SEEN, NOTHING, .tool = MAKE), EVENT(TOOL_EXITED, COMPILED),
                                   EVENT(TOOL_SEEN, COMPILED, .tool = NEXT_MAKE),
                                   EVENT(HISTORY_WANTED, COMPILED)};
    ck_assert_str_eq(PLAY(events), "..E.");
    events[2].uses_ninja = true;
    events[3].kind = BUILD_EVENT_LOG_CLOSED;
    ck_assert_str_eq(PLAY(events), "...E");
}
END_TEST

START_TEST(without_a_tool_silence_or_a_question_about_history_ends_a_build)
{
    const struct build_event events[] = {EVENT(FILES_CHANGED, NOTHING, .now_us = 5),
                                         EVENT(TICK, COMPILED, .now_us = LIFECYCLE_QUIET_US + 5),
                                         EVENT(TICK, COMPILED, .now_us = LIFECYCLE_QUIET_US + 6),
                                         EVENT(FILES_CHANGED, NOTHING, .now_us = INT32_MAX),
                                         EVENT(TICK, RESTORED, .now_us = INT32_MAX),
                                         EVENT(HISTORY_WANTED, RESTORED, .now_us = INT32_MAX)};
    ck_assert_str_eq(PLAY(events), "..E..E");
}
END_TEST

START_TEST(removed_units_join_the_next_build_unless_ninja_ran)
{
    const struct build_event events[] = {EVENT(HISTORY_WANTED, SOME_REMOVED), EVENT(LOG_CLOSED, SOME_REMOVED),
                                         EVENT(UPDATE_DONE, SOME_REMOVED),    EVENT(TICK, SOME_REMOVED),
                                         EVENT(LOG_CLOSED, EMPTIED),          EVENT(HISTORY_WANTED, EMPTIED)};
    ck_assert_str_eq(PLAY(events), "...E..");
}
END_TEST

START_TEST(what_the_first_scan_finds_is_a_build_at_once)
{
    const struct build_event events[] = {EVENT(TICK, COMPILED), EVENT(UPDATE_DONE, NOTHING),
                                         EVENT(TICK, COMPILED)};
    ck_assert_str_eq(play((struct lifecycle){.is_scanning = true}, events, COUNT_OF(events)), "E..");
}
END_TEST

START_TEST(overlapping_runs_share_one_build_apart_from_earlier_compiles)
{
    const struct build_event events[] = {EVENT(RUN_BEGAN, COMPILED),      EVENT(RUN_BEGAN, COMPILED),
                                         EVENT(LOG_CLOSED, COMPILED),     EVENT(RUN_ENDED, COMPILED),
                                         EVENT(HISTORY_WANTED, COMPILED), EVENT(RUN_ENDED, COMPILED),
                                         EVENT(END_REQUESTED, COMPILED)};
    ck_assert_str_eq(PLAY(events), "E.....E");
}
END_TEST

static void check_step(struct lifecycle before, struct build_event event, bool ends)
{
    const bool is_requested = event.kind == BUILD_EVENT_END_REQUESTED;
    const bool is_by_user = is_requested || event.kind == BUILD_EVENT_RUN_BEGAN;
    if (is_requested)
        ck_assert(ends == event.work.is_open);
    if (!ends)
        return;
    ck_assert(event.work.is_open);
    ck_assert(!before.runs || is_requested);
    ck_assert(before.tool_state != TOOL_WORKING || is_by_user || event.kind == BUILD_EVENT_LOG_CLOSED);
    ck_assert(event.work.has_units || is_requested);
}

/* Once its tool has gone and time has passed, a build ends exactly if the machine asked for ticks. */
static void check_ends_when_left_alone(struct lifecycle life, struct build_work work, int64_t now_us)
{
    lifecycle_apply(&life, (struct build_event){.kind = BUILD_EVENT_UPDATE_DONE, .work = work});
    lifecycle_apply(&life, (struct build_event){.kind = BUILD_EVENT_TOOL_EXITED, .work = work});
    const bool needs_ticks = lifecycle_needs_ticks(&life, work);
    const struct build_event tick = {
        .kind = BUILD_EVENT_TICK, .now_us = now_us + LIFECYCLE_QUIET_US + 1, .work = work};
    ck_assert(lifecycle_apply(&life, tick) == needs_ticks);
    ck_assert(life.runs || !work.has_compiles || needs_ticks);
}

START_TEST(no_sequence_ends_a_build_early_or_leaves_it_open)
{
    const struct build_work works[] = {NOTHING, COMPILED, RESTORED, SOME_REMOVED, EMPTIED};
    int64_t ended = 0;
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        struct lifecycle life = {.is_scanning = round % 2};
        struct build_event event = {0};
        for (int step = 0; step < 40; step++) {
            event.kind = random_below(&seed, BUILD_EVENT_KIND_COUNT);
            event.now_us += (int64_t)random_below(&seed, LIFECYCLE_QUIET_US);
            event.work = works[random_below(&seed, COUNT_OF(works))];
            event.tool = (pid_t)random_below(&seed, 3);
            event.uses_ninja = random_below(&seed, 2);
            event.may_be_regeneration = random_below(&seed, 2);
            const struct lifecycle before = life;
            const bool ends = lifecycle_apply(&life, event);
            check_step(before, event, ends);
            check_ends_when_left_alone(life, event.work, event.now_us);
            ended += ends;
        }
    }
    ck_assert_int_gt(ended, 500);
}
END_TEST

SUITE("lifecycle", after_a_reconfiguration_only_a_close_that_no_trace_follows_ends_the_build,
      a_tool_that_exits_unseen_keeps_its_last_events_in_the_build, a_build_lasts_as_long_as_its_tool,
      ninja_ends_a_build_by_closing_its_log_unless_it_only_regenerates,
      the_next_make_begins_another_build_but_the_next_ninja_waits_for_the_log,
      without_a_tool_silence_or_a_question_about_history_ends_a_build,
      removed_units_join_the_next_build_unless_ninja_ran, what_the_first_scan_finds_is_a_build_at_once,
      overlapping_runs_share_one_build_apart_from_earlier_compiles,
      no_sequence_ends_a_build_early_or_leaves_it_open)
