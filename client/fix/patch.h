/* Edits of lines, as new contents of files or as a unified diff. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#define LINE_AT_END UINT32_MAX

struct line_edit {
    const char *file;  /* Relative to the root. */
    uint32_t line;     /* In the original, from 1. */
    bool is_insertion; /* Before the line, which otherwise goes. */
    const char *text;  /* Lines that each end with LF; they get the file's own endings. */
};

struct original {
    const char *file, *text;
};

/* Zero it and set the first two fields. To take edits back, lower `edits.count`. */
struct patch {
    const char *root; /* Where the originals are read, each when it is first needed. */
    struct arena *arena;
    VECTOR(struct line_edit) edits;
    VECTOR(struct original) originals;
};

/* NULL on failure, as for a file that is a link, lies outside the root or is no text. */
const char *patch_original(struct patch *patch, const char *file, struct error *err);
/* Its file's original has been read. */
void patch_add(struct patch *patch, struct line_edit edit);
/* Makes a copy of the root hold the edits and no others. Files that are right already keep their times.
 * With `keeps_numbers`, __LINE__ stays the same in every source. */
bool patch_apply(const struct patch *patch, const char *copy, bool keeps_numbers, struct error *err);
/* The original of a line of a file as `keeps_numbers` writes it; 0 for a line that the patch adds. */
uint32_t patch_original_line(const struct patch *patch, const char *file, uint32_t line);
/* For `git apply` or `patch -p1`. */
void patch_write_diff(const struct patch *patch, struct buffer *out);
void patch_release(struct patch *patch);
