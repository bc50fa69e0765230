/* Starting and ending a child process. posix_spawn(), unlike fork(), costs the same however large its caller
 * is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* In place of a descriptor. */
enum { STREAM_SAME = -1, STREAM_NOTHING = -2 };

struct child_spec {
    const char *const *words; /* The program is looked for on PATH. The list ends with NULL. */
    int streams[3];           /* Descriptors for its stdin, stdout and stderr. */
    const char *directory;    /* NULL to inherit. So is the next. */
    char *const *environment;
    /* The child gets default signal handlers, no other descriptors, and its own process group, so that it can
     * be killed with all its children. */
    bool stands_apart;
};

/* The child has no signal blocked. False, with errno set, on failure. */
bool spawn(const struct child_spec *spec, pid_t *pid);

struct child_exit {
    int status; /* 0 if a signal ended it. */
    int signal; /* 0 if it exited by itself. */
    int64_t cpu_us;
};

enum child_state { CHILD_RUNNING, CHILD_ENDED, CHILD_WAIT_FAILED };

/* Reaps the child if it has ended, without blocking; then it fills `end` and sets `*pid` to 0. After a
 * failure, errno is set and `*pid` is 0 too. */
enum child_state child_poll(pid_t *pid, struct child_exit *end);
/* Kills a child that `stands_apart` with its process group, and reaps it. Does nothing for a pid of 0. */
void child_kill_group(pid_t pid);
