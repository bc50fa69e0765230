/* Reads one file that may be a trace. It shares no state, so any number of threads may do so at once. */
#pragma once

#include "ingest/parse/parsed_trace.h"

/* A zeroed one is empty; using one again reuses its memory. */
struct trace_file {
    const char *path; /* Relative to the build directory, or absolute. */
    const char *name; /* The caller sets it to the unit's name if that is not `path`. */
    int64_t signature, written_ns;
    enum trace_content content;
    bool is_large, is_stat_report;
    struct error problem;       /* For CONTENT_DAMAGED. */
    struct parsed_trace parsed; /* For CONTENT_COMPILE. */
    struct arena arena;         /* Released by the next read. */
};

/* The path that a trace is known by. X.json.zst is known as X.json, so compressing it leaves the same unit.
 */
const char *trace_file_name(const char *path, struct arena *arena);
/* Returns false without reading if the file still has `known_signature`. A missing file is CONTENT_NONE. */
bool trace_file_read(struct trace_file *file, const char *directory, const char *path,
                     int64_t known_signature);
void trace_file_release(struct trace_file *file);
