/* Units, their compiles, and the states that they make up. */
#pragma once

#include "store/store.h"
#include "tally/tally.h"

/* Stores a new compile and sets its id. */
void store_add_compile(struct store *store, struct compile *compile, const struct packed *packed);
/* Stores what was attached to it since. */
void store_update_compile(struct store *store, const struct compile *compile);
bool store_compile(struct store *store, int64_t id, struct compile *compile);
/* A compile of the same trace, of `unit` if there is one. */
bool store_find_compile(struct store *store, int64_t fingerprint, int64_t unit, struct compile *compile);
/* The unit's latest real compile with the inputs and flags of `like`. */
bool store_find_maker(struct store *store, int64_t unit, const struct compile *like, struct compile *compile);
/* The good compile of the same unit that came before this one. */
bool store_compile_before(struct store *store, const struct compile *compile, struct compile *previous);
/* One packed family. It lasts until the next call for that family. */
struct slice store_spans(struct store *store, int64_t compile, enum family family);
/* tally_add() on the stored value. */
void store_fold(struct store *store, struct tally *tally, const struct compile *compile, int32_t sign);

enum trace_content { CONTENT_NONE, CONTENT_COMPILE, CONTENT_PREPROCESS, CONTENT_DAMAGED, CONTENT_PROBE };

struct stored_unit {
    int64_t id;
    const char *trace;
    uint32_t source;
    const char *target;
    int64_t signature, written_ns;
    enum trace_content content;
    const char *problem;
    struct compile compile; /* Its latest; the id is 0 when it has had none. */
    uint64_t flags_digest;  /* Of the flags that the build files gave it then; 0 when not known. */
    /* In the current state. store_set_standing() stores these. */
    enum standing standing;
    int64_t counted_compile;
};

typedef void (*unit_visitor)(void *context, const struct stored_unit *unit);

void store_put_unit(struct store *store, const struct stored_unit *unit);
void store_visit_units(struct store *store, unit_visitor visit, void *context);
/* From `build` on. */
void store_set_standing(struct store *store, int64_t unit, int64_t build, enum standing standing,
                        int64_t compile);

/* A unit in a state, or one compile of it that ran. */
struct member {
    int64_t unit;
    enum standing standing;
    uint32_t source_id;
    const char *trace, *source, *target, *problem; /* All but the first may be NULL. */
    const char *name;                              /* Left for queries to fill in. */
    struct compile compile;                        /* Zeroed unless the standing counts. */
};

struct members {
    struct member *items;
    size_t count, capacity;
};

enum { BUILD_NOW = INT32_MAX - 1 };

enum member_source {
    MEMBERS_OF_STATE, /* As of a build, or of BUILD_NOW. */
    MEMBERS_OF_BUILD,
    MEMBERS_SINCE, /* A time in microseconds. */
};

/* The array and its texts belong to `arena`. */
struct members store_members(struct store *store, enum member_source source, int64_t when,
                             struct arena *arena);
/* Only the units that stand otherwise in two states: as they were in the older, or as they are in the newer.
 */
struct members store_changed_members(struct store *store, int64_t older, int64_t newer, bool as_they_were,
                                     struct arena *arena);
