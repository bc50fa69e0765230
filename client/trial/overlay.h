/* A clang VFS overlay, through which the compiler sees files with some #include lines edited. */
#pragma once

#include "trial/scratch.h"

struct edit {
    const char *path;       /* With symbolic links resolved. */
    struct strings aliases; /* Other paths of the same file. */
    int64_t line;
    const char *replacement; /* NULL to delete the directive. */
};

struct edits {
    struct edit *items;
    size_t count, capacity;
};

/* Writes an overlay with the first `count` edits under `name` in the scratch directory, and returns its path;
 * NULL on failure. All lines keep their numbers. */
const char *overlay_write(struct scratch *scratch, const char *name, const struct edits *edits, size_t count,
                          struct error *err);

/* GCC sees an overlay through a preloaded library, which reads the list at this path. */
const char *overlay_list_path(const char *overlay, struct arena *arena);
/* Puts that library in the scratch directory, where the sandbox looks for it. */
bool overlay_link_library(struct scratch *scratch, struct error *err);

/* What a compile's depfile shows of an edit. Later ones outrank earlier ones. */
enum overlay_use {
    OVERLAY_FILE_UNREAD,
    OVERLAY_LINE_SKIPPED,
    OVERLAY_LINE_REACHED,
    OVERLAY_BYPASSED /* The compiler read the file by a path that the overlay does not have. */
};

/* Fills one of `uses` for each edit. Fails where the depfile cannot be read. */
bool overlay_find_uses(const struct edits *edits, const char *directory, const char *depfile,
                       enum overlay_use *uses, struct error *err);
