/* What keeps `check` from a verdict, and the remedy for each. */
#pragma once

#include "analysis/diff/pair.h"
#include "base/map.h"
#include "commands/selection.h"

enum shortfall_kind {
    SHORTFALL_EDITED,    /* A file that compiles read. */
    SHORTFALL_CONFIGURE, /* A file that the configure step or a generator reads. */
    SHORTFALL_GENERATOR, /* Likewise, when the build ended; it has no name. */
    SHORTFALL_EMPTY,     /* It has no name either. */
    SHORTFALL_UNBUILT,
    SHORTFALL_OUTDATED,
    SHORTFALL_CACHED,
    SHORTFALL_UNMEASURED,
    SHORTFALL_UNLISTED,
    SHORTFALL_UNPRICED,
    SHORTFALL_NO_DEPENDENCIES,
    SHORTFALL_UNREADABLE,
    SHORTFALL_KIND_COUNT
};

/* A zeroed one has none. */
struct shortfalls {
    struct strings names[SIDE_COUNT][SHORTFALL_KIND_COUNT];
    struct map seen;
    int64_t edited_files; /* Only one of them is named. */
};

/* Keeps `name`, and ignores a repeat. */
void shortfalls_add(struct shortfalls *shortfalls, enum side side, enum shortfall_kind kind,
                    const char *name);
void shortfalls_reply(struct query *query, struct shortfalls *shortfalls);
void shortfalls_release(struct shortfalls *shortfalls);

static inline bool shortfalls_exist(const struct shortfalls *shortfalls)
{
    return shortfalls->seen.count > 0;
}
