/* The file that -fproc-stat-report=FILE and CC_PRINT_PROC_STAT_FILE make clang append to: a line for each
 * process that it ran, such as "clang","a.o",18705,14029,93992. */
#pragma once

#include "base/map.h"
#include "buildtally/error.h"

struct stat_line {
    const char *tool;
    const char *output; /* As the command line spelled it. */
    int64_t cpu_us, peak_bytes;
};

/* Changes `text`, which `line` then points into. False when it is no such line. */
bool stat_line_parse(char *text, struct stat_line *line);
/* Whether the open file starts with such a line. */
bool stat_report_recognise(int fd);

/* How far one report has been read. Zero it, then set `path`. */
struct stat_report {
    const char *path;
    int64_t signature, written_ns;
    int64_t offset, lines;
    /* The last line that was read. If it is no longer there, the file was emptied or replaced. */
    int64_t last_length, last_hash;
};

/* The line lasts for the visit. */
typedef void (*stat_line_visitor)(void *context, const struct stat_report *report,
                                  const struct stat_line *line);

bool stat_report_has_changed(const struct stat_report *report);
/* Visits the whole lines that are new. A malformed one is skipped, and the first such is the error. Fails
 * with ERROR_MISSING where there is no such file. */
bool stat_report_read(struct stat_report *report, stat_line_visitor visit, void *context, struct error *err);
