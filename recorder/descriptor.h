/* Keeping our descriptors out of a compiler's way. */
#pragma once

#include <fcntl.h>
#include <unistd.h>

/* A low number could be taken for a closed standard stream, or for the job server that MAKEFLAGS names.
 * `how` is F_DUPFD or F_DUPFD_CLOEXEC. Closes `fd`, which may be -1, and returns -1 on failure. */
static inline int descriptor_raise(int fd, int how)
{
    enum { LOWEST = 100 };
    if (fd < 0)
        return -1;
    const int raised = fcntl(fd, how, LOWEST);
    (void)close(fd);
    return raised;
}
