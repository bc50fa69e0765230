/* What every fuzz target shares. */
#pragma once

#include "buildtally/file.h"

#include <sys/mman.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert(), it holds in every kind of build. */
static inline void require(bool condition)
{
    if (!condition)
        abort();
}

/* The input with a NUL and no spare byte after it, so that ASan sees any overrun. */
static inline char *fuzz_text(struct arena *arena, const uint8_t *data, size_t size)
{
    return memcpy(arena_adopt(arena, memory_zeroed(size + 1, 1)), data, size);
}

/* The input as a file in memory, open at its start. */
static inline int fuzz_file(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("input", MFD_CLOEXEC);
    require(fd >= 0 && file_write_all(fd, data, size) && lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}
