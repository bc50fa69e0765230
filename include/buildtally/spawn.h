/* Starting a child process. posix_spawn(), unlike fork(), costs the same however large its caller is. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* In place of a descriptor. */
enum { STREAM_SAME = -1, STREAM_NOTHING = -2 };

struct child_spec {
    const char *const *words; /* The program is looked for on PATH. The list ends with NULL. */
    int streams[3];           /* What become its stdin, stdout and stderr. */
    const char *directory;    /* NULL for ours, as is the next. */
    char *const *environment;
    /* It gets default signal handlers, no other descriptors, and a process group by which it can be stopped
     * with all that it starts. */
    bool stands_apart;
};

/* The child has no signal blocked. False, with errno set, on failure. */
bool spawn(const struct child_spec *spec, pid_t *pid);
