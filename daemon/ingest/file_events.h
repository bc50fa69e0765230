/* What the watcher has reported, classified and kept in order until the drain is over. */
#pragma once

#include "ingest/parse/trace_batch.h"
#include "ingest/step/facts.h"
#include "os/watcher.h"

enum file_event_kind {
    FILE_EVENT_OTHER,
    FILE_EVENT_TRACE_CLOSED, /* Any file that may be a trace, as for the next. */
    FILE_EVENT_TRACE_TOUCHED,
    FILE_EVENT_OBJECT,
    FILE_EVENT_DEPFILE,
    FILE_EVENT_LOG_SEEN,
    FILE_EVENT_LOG_CLOSED, /* ninja closes its log as it exits, and before it lets CMake regenerate. */
    FILE_EVENT_TREE,       /* Any file below the path may be gone. */
};

struct file_event {
    enum file_event_kind kind;
    const char *path; /* NULL for FILE_EVENT_OTHER. */
};

/* Zero it, then set `progress`, whose total counts the possible traces as they are reported. */
struct file_events {
    struct ingest_progress *progress;
    struct file_event *items;
    size_t count, capacity;
    struct arena arena;
};

struct watch_listener file_events_listener(struct file_events *events);
/* Empties the queue, which stays usable. */
void file_events_release(struct file_events *events);
/* Marks what the event calls for: a file to read, or units to check. */
void file_event_mark(const struct file_event *event, struct step_facts *facts, struct trace_batch *batch);
