/* An edit in words. */
#pragma once

#include "analysis/edit.h"
#include "commands/selection.h"

struct edit_text {
    const char *kind;
    const char *target; /* NULL unless it is about one. */
    const char *name;   /* What it is about: targets, a line or a class. */
    const char *title, *how;
    const char *apply; /* To paste or to run. */
    /* For `fix`, and NULL where they do not apply. Lists have a line for each item. */
    const char *apply_with_own; /* With the project's rarely edited headers too. */
    const char *targets, *exempt, *lines, *header;
};

/* Texts belong to `arena`. */
struct edit_text edit_text_of(const struct edit *edit, const struct selection *selection,
                              struct arena *arena);
/* Those of all its lines. The list belongs to `arena`. */
struct strings include_places(const struct include_edit *include, struct arena *arena);
/* "FILE:LINE". */
const char *include_place(const char *key, uint32_t line, struct arena *arena);
