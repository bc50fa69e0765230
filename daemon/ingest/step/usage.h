/* Each compile's CPU time and peak memory, from the reports that clang appends them to. */
#pragma once

#include "formats/stat_report.h"
#include "ingest/step/units.h"

/* A line whose compile has not been found yet. */
struct waiting_line {
    char *output;
    int64_t cpu_us, peak_bytes;
    int64_t written_by_ns; /* It describes no trace that is newer. */
    int64_t read_us;       /* On the steady clock. */
    uint32_t earlier;      /* The previous line with the same output, or NO_INDEX. */
    bool is_link, is_used;
};

/* Zero it, then set the first two fields. */
struct usage {
    struct store *store; /* It keeps how far each report has been read. */
    struct units *units;
    VECTOR(struct stat_report) reports;
    VECTOR(struct waiting_line) lines;
    struct arena arena;
};

/* Starts to follow the report that the user added. */
void usage_load(struct usage *usage);
/* `path` is absolute. */
void usage_follow(struct usage *usage, const char *path);
/* The same, also after a restart. */
void usage_follow_always(struct usage *usage, const char *path);
/* No event tells of a report outside the build directory, so ask this. */
bool usage_has_changed(const struct usage *usage);
/* Reads new lines and gives each to its compile. The units' outputs must have been checked. */
void usage_attach(struct usage *usage);
void usage_release(struct usage *usage);
