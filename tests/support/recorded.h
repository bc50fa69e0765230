/* Running a script under `buildtally run`, and reading the records that its steps leave. */
#pragma once

#include "support/user.h"

/* Runs it with `sh -e` in the directory tree/, which holds a.c, a.h and b.c. The records go to steps/, where
 * the daemon does not take them, and replace those of the script before. */
struct outcome recorded_attempt(const char *script);
/* Asserts that it succeeds and that nothing is printed to stderr. Returns recorded_steps(). */
const cJSON *recorded_run(const char *script);
/* An array of the records, in the order in which their steps began. */
const cJSON *recorded_steps(void);
/* A line for each record: its arguments, the number of its traces, and "deps", "cached" or "note" if so. */
const char *recorded_lines(const cJSON *steps);
/* The contents of the file that the record names at `path`, such as "0.traces.0". */
const char *recorded_file(const cJSON *steps, const char *path);
/* Asserts that the script leaves the same files in tree/, byte for byte, with `run` as without. */
const cJSON *recorded_as_plain(const char *script);
