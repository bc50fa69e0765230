/* Reads two compiles from their databases into a pair. */
#pragma once

#include "analysis/diff/changes.h"
#include "commands/database.h"
#include "model/tally.h"

struct loaded_version {
    struct pair_name file;
    struct input_version version;
};

/* What has been looked up in one database. */
struct lookups {
    struct ids numbers[RANKED_KIND_COUNT]; /* By id, as are the next two; 0 until needed. */
    struct strings paths;
    VECTOR(struct loaded_version) versions;
    struct tally functions;
};

/* The last compiler or flags that were read, since most units have those of the unit before. */
struct cached_text {
    uint32_t id;
    const char *stored;
    const char *text, *shown; /* Of flags: as they are compared, and as they are printed. */
    bool is_format_1, is_as_format_1;
    struct arena arena;
};

/* Zero it and set the first two. It keeps what it has looked up from pair to pair. */
struct pair_loader {
    const struct database *databases[SIDE_COUNT];
    bool hides_secrets;

    struct pair pair;
    struct lookups lookups[SIDE_COUNT]; /* With one database, only the first is used. */
    struct map numbers[RANKED_KIND_COUNT];
    VECTOR(enum work) works; /* By an event's number. */
    struct cached_text compilers[SIDE_COUNT], flags[SIDE_COUNT];
    struct ids inputs;
    struct arena arena;
};

/* Starts a pair, and reads no more than it takes to tell what differs. */
struct changes pair_load(struct pair_loader *loader, const struct state_entry *old,
                         const struct state_entry *new);
void pair_load_spans(struct pair_loader *loader);
void pair_loader_release(struct pair_loader *loader);
