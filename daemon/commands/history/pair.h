/* Two compiles of one unit, lined up item by item. They may come from different databases, so names get
 * common numbers here, in which a lambda's line and column play no part. */
#pragma once

#include "base/map.h"
#include "commands/selection.h"

enum side { OLD, NEW, SIDE_COUNT };

/* A file, an outermost instantiation, a function or an event, as both compiles have it. */
struct item {
    uint32_t pair;                 /* The pair that the rest is about; for any other it counts as empty. */
    uint32_t ids[SIDE_COUNT];      /* In each side's database; 0 where that side lacks it. */
    int64_t time_us[SIDE_COUNT];   /* A file's own time, with what is instantiated in it; else all of it. */
    int64_t count[SIDE_COUNT];     /* Of an event. */
    uint32_t versions[SIDE_COUNT]; /* Of a file that the compile depends on. */
    /* For a file, the one that first included it; for an instantiation, the one it is in. 0 for the source.
     */
    uint32_t within[SIDE_COUNT];
    int64_t with_nested_us[SIDE_COUNT]; /* Of a file. */
};

struct known_version {
    uint32_t file, file_id; /* Its common number, and that in its own database. */
    int64_t hash, lines;
};

/* What has been looked up in one database. */
struct lookups {
    const struct database *database;
    struct ids numbers[RANKED_KIND_COUNT];
    VECTOR(struct known_version) versions;
    struct tally functions;
};

/* Zero it. Using it for pair after pair keeps what was looked up. */
struct pair {
    uint32_t number;
    const struct state_entry *entries[SIDE_COUNT];
    struct lookups own_lookups[SIDE_COUNT], *lookups[SIDE_COUNT];
    struct map numbers_by_name[RANKED_KIND_COUNT];
    VECTOR(struct item) items[RANKED_KIND_COUNT]; /* By common number. */
    struct ids present[RANKED_KIND_COUNT];        /* The items of this pair. */
    struct ids sides_by_template; /* By number, a bit for each side on which any pair so far had it. */
    uint32_t source;              /* The source file's number, or 0. */
    int64_t in_headers_us[SIDE_COUNT];

    struct ids set;
    VECTOR(struct span) sources;
    struct ids open;
};

void pair_use_databases(struct pair *pair, const struct database *old, const struct database *new);
/* Starts a pair, with the counts of its events. That is cheap, and often settles that nothing changed. */
void pair_begin(struct pair *pair, const struct state_entry *old, const struct state_entry *new);
void pair_add_dependencies(struct pair *pair);
void pair_add_spans(struct pair *pair);
void pair_release(struct pair *pair);

static inline struct item *pair_item(const struct pair *pair, enum span_kind kind, uint32_t number)
{
    return &pair->items[kind].items[number];
}

/* Zeros where the side does not depend on the file. */
struct known_version pair_version(const struct pair *pair, const struct item *file, enum side side);
/* As it is shown. */
const char *pair_name(const struct pair *pair, enum span_kind kind, uint32_t number, struct arena *arena);
