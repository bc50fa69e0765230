/* Each compile's CPU time and peak memory, from the reports that clang appends them to. */
#pragma once

#include "formats/stat_report.h"

struct ingest;

/* A line whose compile has not been found yet. */
struct waiting_line {
    char *output;
    int64_t cpu_us, peak_bytes;
    int64_t written_by_ns; /* It describes no trace that is newer. */
    int64_t read_us;       /* On the steady clock. */
    uint32_t earlier;      /* The position of the line before it with the same output, counted from 1. */
    bool is_link, is_spent;
};

/* A zeroed one follows nothing. */
struct usage {
    VECTOR(struct stat_report) reports; /* The first is the one for `run`. */
    VECTOR(struct waiting_line) lines;
};

/* Starts to follow the report of `run`, which lies beside the database, and the one that was added by hand.
 */
void usage_load(struct ingest *ingest);
/* `path` is absolute. */
void usage_follow(struct ingest *ingest, const char *path);
/* No event tells of a report outside the build directory. */
bool usage_has_news(const struct ingest *ingest);
/* Reads what is new, and gives each line to its compile. The units must have been looked at. */
void usage_attach(struct ingest *ingest);
void usage_release(struct usage *usage);
