/* Which content each file had when a compile read it. */
#pragma once

#include "ingest/names.h"

#include <sys/types.h>

struct known_file {
    int64_t signature, modified_us;
    int64_t checked_us;  /* Just before its status was last read. */
    uint32_t checked_in; /* The round in which its status was last read. */
    uint32_t version, unknown_version;
};

/* Zero it, then set `names`. */
struct versions {
    struct names *names;
    VECTOR(struct known_file) files; /* By id. */
    uint32_t round, first_round_of_tool;
    pid_t tool;
    int64_t history_began_us; /* 0 until it is looked up. */
};

/* A file's status is read once per round, which is a pass over traces or units. */
void versions_next_round(struct versions *versions);
/* While one build tool stays at work, the files outside the project are read only once. 0 for no tool. */
void versions_follow_tool(struct versions *versions, pid_t tool);
void versions_next_build(struct versions *versions);
/* The file as it was at `when_us`: its present content if that is older, else a version of unknown content.
 */
uint32_t versions_of(struct versions *versions, uint32_t file, int64_t when_us);
/* Replaces each file with versions_of() it, and reads the new ones on all cores. */
void versions_replace_files(struct versions *versions, struct ids *files, int64_t when_us);
/* Reads many files on all cores, so that later calls in this round find them known. */
void versions_read_ahead(struct versions *versions, const struct ids *files);
/* When the file was last written, if that was looked up after `when_us`; else 0. */
int64_t versions_seen_written_us(const struct versions *versions, uint32_t file, int64_t when_us);
void versions_release(struct versions *versions);
