/* Timing reports that a user added. Like a unit's compile, each belongs to a stretch of states. */
#pragma once

#include "model/timer.h"
#include "store/store.h"

struct report {
    int64_t id;
    const char *path;
    int64_t hash; /* Of its timers. */
};

struct reports {
    struct report *items;
    size_t count, capacity;
};

/* Those of the state as of `build`. They belong to `arena`, as do the timers below. */
struct reports store_reports(struct store *store, int64_t build, struct arena *arena);
/* It counts from `build` on. Sets its id. */
void store_add_report(struct store *store, struct report *report, const struct timers *timers, int64_t build);
/* From `build` on, it no longer does. */
void store_end_report(struct store *store, int64_t report, int64_t build);
/* Deletes those that no remaining state has. */
void store_prune_reports(struct store *store);

struct timers store_report_timers(struct store *store, int64_t report, struct arena *arena);
/* The passes and analyses of all reports as of `build`, added up by name. */
struct timers store_reported_passes(struct store *store, int64_t build, struct arena *arena);
