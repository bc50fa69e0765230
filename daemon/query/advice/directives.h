/* The #include lines of the files that units depend on, each file read once. */
#pragma once

#include "base/map.h"
#include "query/database.h"

/* One #include line. Versions of a file that have the same line in the same place share it. */
struct directive {
    uint32_t file, line;
    const char *spelling; /* With its quotes or angle brackets. */
    const char *name;     /* Without them, and without the `../` that it may start with. */
    const char *beside;   /* For a name in quotes, the key that it has beside its own file; else NULL. */
    uint32_t base;        /* The number of its last component. */
    bool is_next, is_conditional;
    bool was_taken, was_skipped; /* What some unit proves of a conditional one. */
};

/* Positions in directives.lists. */
struct directive_list {
    uint32_t first, count;
    bool is_loaded, is_known;
};

struct included_file {
    const char *key;
    uint32_t base;
    bool is_own; /* In the project's sources, so that its lines are the user's to delete. */
    struct directive_list on_disk;
};

struct included_version {
    uint32_t file;
    struct directive_list lines;
};

struct directives {
    const struct database *database;
    struct arena *arena;
    VECTOR(struct directive) all; /* Position 0 stands for no directive. */
    struct ids lists;
    VECTOR(struct included_file) files;
    VECTOR(struct included_version) versions;
    struct map by_place, bases;
    int64_t own_files, unreadable_own_files;
    const char *unreadable_example; /* The key of one of those. */
};

/* Texts go to `arena`. */
struct directives directives_begin(const struct database *database, struct arena *arena);
void directives_release(struct directives *directives);

/* These pointers last until the next call. */
const struct included_file *directives_file(struct directives *directives, uint32_t file);
/* The lines as they were compiled; where that was not recorded, as they are on disk. */
const struct included_version *directives_of_version(struct directives *directives, uint32_t version);
struct directive_list directives_on_disk(struct directives *directives, uint32_t file);
/* "FILE:LINE". */
const char *directive_place(const struct directives *directives, const struct directive *directive);
