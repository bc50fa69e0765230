/* Edits that no compile has seen yet. */
#pragma once

#include "commands/selection.h"

struct edits {
    int64_t count;
    const char *example; /* The key of one of the files. */
};

/* The project's files that were edited or deleted since a loaded state was compiled. It finds none for a past
 * state, an export, or a build directory that was moved. */
struct edits edits_find(struct query *query, const struct selection *state);
/* By version: when its file was given other content, INT64_MAX if it was deleted, and else 0. Empty for no
 * edit. */
struct edited_versions {
    int64_t *items;
    size_t count, capacity;
};

/* The same for each version that the state depends on, with those of generated files. It belongs to the
 * query. */
struct edited_versions edits_find_versions(struct query *query, const struct selection *state);
/* The names of the files that configuring or a generator reads, and that were edited since the latest build,
 * `ref`. They belong to the query. */
struct strings edits_find_configure_inputs(struct query *query, const struct ref *ref);
/* For an answer that names lines. */
void edits_add_note(struct query *query, const struct selection *state);
