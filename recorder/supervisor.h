/* Splitting a process in two: a child that does its work, and a parent that measures it and stands in for it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct usage {
    int64_t cpu_us, peak_bytes;
};

struct outcome {
    int64_t began_us, ended_us;
    int64_t file_clock_ns; /* A file that the child wrote is no older than this. */
    struct usage usage;
    int status; /* As a shell gives it. */
    int signal; /* 0 if it exited by itself. */
};

enum side { SIDE_CHILD, SIDE_PARENT, SIDE_NOT_FORKED };

/* Returns at once in the child. In the parent it returns once the child has ended, with `outcome` filled and
 * signals blocked. */
enum side supervisor_fork(struct outcome *outcome);
/* For a process that measures itself instead. The second takes what it gives to exit(). */
void supervisor_note_beginning(struct outcome *outcome);
void supervisor_note_exit(struct outcome *outcome, int status);
/* Ends the parent as the child ended. */
_Noreturn void supervisor_exit(const struct outcome *outcome);
/* Of this process and the children that it has waited for. */
struct usage supervisor_usage(void);
