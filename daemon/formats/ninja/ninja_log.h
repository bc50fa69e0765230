/* .ninja_log, versions 5 to 7, compacted or not. */
#pragma once

#include "formats/ninja/ninja_graph.h"

/* One command that ninja ran. An edge with several outputs is one step, named by the first. */
struct ninja_step {
    const char *output;
    int64_t start_us, end_us; /* Since its run began. */
    /* Its part of the run's wall time: each moment is split evenly among the steps that ran in it. */
    int64_t wall_us;
    uint32_t run;     /* Position in ninja_log.runs. */
    int64_t mtime_us; /* ninja runs it again for an input that is newer. */
};

/* One run of ninja, as far as the log still holds it. */
struct ninja_run {
    int64_t began_us; /* Since 1970; estimated, to some milliseconds. */
    int64_t length_us;
    size_t first_step, step_count;
};

/* A zeroed one is empty. */
struct ninja_log {
    struct arena arena;
    VECTOR(struct ninja_run) runs;   /* Oldest first. */
    VECTOR(struct ninja_step) steps; /* By run, then by start. */
    struct map latest_by_output;     /* Every output of a step leads to it. */
    long version;
    bool is_part; /* It has only the runs after some position. */
};

/* How far a log has been read. A zeroed one is its start. */
struct ninja_log_position {
    long version;
    int64_t ended_us; /* When the last run before it ended. */
    size_t offset, tail_length;
    char tail[256]; /* The bytes before the offset, which tell whether it is still the same file. */
};

/* Changes `text` and keeps no pointer into it. A last line without its newline is left out. */
bool ninja_log_parse(struct ninja_log *log, char *text, struct error *err);
/* Fails with ERROR_MISSING where there is no such file. */
bool ninja_log_read(struct ninja_log *log, const char *path, struct error *err);
/* As ninja_log_parse(), with the build's graph. That tells restat edges from the others, and so sorts steps
 * into runs more surely. */
bool ninja_log_parse_with(struct ninja_log *log, char *text, const struct ninja_graph *graph,
                          struct error *err);
/* Reads the lines after `position`, and moves that to the end. It reads them all where the file was replaced,
 * or where they may belong to a run that began before them. */
bool ninja_log_read_on(struct ninja_log *log, const char *path, const struct ninja_graph *graph,
                       struct ninja_log_position *position, struct error *err);
/* Adds to a log that was read up to `position` what ninja_log_read_on() gives. A failure empties it. */
bool ninja_log_update(struct ninja_log *log, const char *path, struct ninja_log_position *position,
                      struct error *err);
/* The last step that made `output`, as ninja spells it, or NULL. */
const struct ninja_step *ninja_log_find(const struct ninja_log *log, const char *output);
void ninja_log_release(struct ninja_log *log);
