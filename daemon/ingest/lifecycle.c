#include "ingest/lifecycle.h"

#include <assert.h>

static bool is_over(const struct lifecycle *life, const struct build_event *event)
{
    const struct build_work work = event->work;
    if (!work.is_open || life->runs)
        return false;
    /* A close that may be for a regeneration is left to the tick, after any traces that follow it. */
    if (event->kind == BUILD_EVENT_LOG_CLOSED)
        return work.has_compiles && !event->may_be_regeneration;
    if (life->tool_state == TOOL_WORKING ||
        (event->kind == BUILD_EVENT_TICK && life->has_missed_tool && !life->is_scanning))
        return false;
    if (!work.has_compiles && work.has_units && (life->has_closed_log || life->is_scanning))
        return true;
    /* If units have only been removed, as when the directory is emptied, that joins the next build. */
    if (!work.has_compiles && !work.has_cache_hits)
        return false;
    return life->tool_state == TOOL_FINISHED || life->is_scanning || life->is_close_last ||
           event->kind == BUILD_EVENT_HISTORY_WANTED ||
           event->now_us - life->last_change_us > LIFECYCLE_QUIET_US;
}

static void follow_tool(struct lifecycle *life, pid_t tool)
{
    life->tool = tool;
    life->tool_state = tool ? TOOL_WORKING : TOOL_ABSENT;
}

static bool reset_if(struct lifecycle *life, bool condition)
{
    if (condition) {
        follow_tool(life, 0);
        life->has_closed_log = life->is_close_last = false;
    }
    return condition;
}

static bool see_tool(struct lifecycle *life, const struct build_event *event)
{
    life->has_missed_tool |= !event->tool;
    life->is_close_last = false;
    if (!event->tool || event->tool == life->tool)
        return false;
    /* ninja closes its log after its last trace, so until then the traces are still the old ninja's. */
    const bool awaits_log = event->uses_ninja && event->work.has_compiles;
    const bool ends = reset_if(life, life->tool && !awaits_log && is_over(life, event));
    follow_tool(life, event->tool);
    return ends;
}

bool lifecycle_apply(struct lifecycle *life, struct build_event event)
{
    assert(life->runs >= 0 && !life->tool == (life->tool_state == TOOL_ABSENT));
    assert(event.work.is_open || !(event.work.has_compiles || event.work.has_cache_hits));
    switch (event.kind) {
    case BUILD_EVENT_FILES_CHANGED:
        life->last_change_us = event.now_us;
        return false;
    case BUILD_EVENT_TOOL_SEEN:
        return see_tool(life, &event);
    case BUILD_EVENT_TOOL_EXITED:
        life->tool_state = life->tool ? TOOL_FINISHED : TOOL_ABSENT;
        return false;
    case BUILD_EVENT_LOG_CLOSED:
        if (!life->tool && (!event.work.has_compiles || event.may_be_regeneration))
            follow_tool(life, event.tool);
        life->has_missed_tool |= !life->tool;
        life->has_closed_log = true;
        life->is_close_last = event.work.has_compiles;
        return reset_if(life, is_over(life, &event));
    case BUILD_EVENT_TICK:
    case BUILD_EVENT_STATE_WANTED:
    case BUILD_EVENT_HISTORY_WANTED:
        return reset_if(life, is_over(life, &event));
    case BUILD_EVENT_UPDATE_DONE:
        life->is_tick_owed = life->has_missed_tool && lifecycle_needs_ticks(life, event.work);
        life->is_scanning = life->has_missed_tool = false;
        reset_if(life, !event.work.is_open && life->tool_state != TOOL_WORKING);
        return false;
    case BUILD_EVENT_RUN_BEGAN:
        return reset_if(life, life->runs++ == 0 && event.work.has_compiles);
    case BUILD_EVENT_RUN_ENDED:
        life->runs -= life->runs > 0;
        return false;
    case BUILD_EVENT_END_REQUESTED:
        return reset_if(life, event.work.is_open);
    case BUILD_EVENT_KIND_COUNT:
        break;
    }
    return false;
}

bool lifecycle_needs_ticks(const struct lifecycle *life, struct build_work work)
{
    return !life->runs &&
           (work.has_compiles || work.has_cache_hits || (work.has_units && life->has_closed_log));
}
