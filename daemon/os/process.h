/* Other processes: the few that the daemon starts, and the build tools that it only looks for. */
#pragma once

#include "buildtally/environment.h"
#include "buildtally/error.h"
#include "buildtally/text.h"

#include <sys/types.h>

/* Gets a child's output piece by piece. */
typedef void (*process_sink)(void *context, struct slice piece);
/* The sink for a struct buffer. */
void process_append(void *buffer, struct slice piece);

/* Runs `argv`, found on the environment's PATH, with `input` as its stdin, and blocks until it ends or a
 * minute has passed. It starts in `/`, so that neither it nor a wrapper script can load code from a directory
 * that it is asked about. An exit status above `worst_status` fails with the first line of its stderr. Safe
 * on any thread. */
bool process_stream(const char *const *argv, struct environment environment, struct slice input,
                    int worst_status, process_sink sink, void *context, struct error *err);
/* Appends the output of a child that exits with 0. */
bool process_capture(const char *const *argv, struct environment environment, struct buffer *output,
                     struct error *err);

/* The ninja, samu or make that works in `build_directory` or below it, else the make that works in one of the
 * two directories above it, as a plain Makefile's does; 0 for none. Of several it is `known`, unless that
 * only waits for a job that is no compile, such as a server; else the newest that no other of them has
 * started. */
pid_t process_find_build_tool(const char *build_directory, pid_t known);
/* False once it has begun to exit, even if nobody has reaped it. */
bool process_is_running(pid_t pid);
