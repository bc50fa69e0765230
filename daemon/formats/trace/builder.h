/* Makes a trace out of events. */
#pragma once

#include "formats/trace/event.h"
#include "formats/trace/trace.h"

struct trace_workspace {
    struct buffer window; /* The part of the file that is being parsed. */
    struct json json;

    struct map texts_by_digest;
    struct map threads_by_id;                /* To the position plus one. */
    size_t recent_thread;                    /* Nearly every event is on the same thread as the one before. */
    VECTOR(struct trace_tree) begun_sources; /* For each thread, those that await their end event. */
    struct trace_thread spare;               /* The memory of the last trace's main thread. */
    /* The first event that clang would not have written. It only matters if the trace proves to be clang's.
     */
    const char *flaw;
    int64_t flaw_offset;
};

/* Empties the trace and gives it a workspace. */
void builder_start(struct trace *trace);
/* `offset` is where the event stands in the file. */
void builder_add(struct trace *trace, const struct event *event, int64_t offset);
bool builder_finish(struct trace *trace, struct error *err);
