/* Timing reports that a user added. Like a compile, each is part of the state for a range of builds. */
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

/* The reports in the state as of `build`. They belong to `arena`, as do the timers below. */
struct reports store_reports(struct store *store, int64_t build, struct arena *arena);
/* Adds it to the state from `build` on, and sets its id. */
void store_add_report(struct store *store, struct report *report, const struct timers *timers, int64_t build);
/* Removes it from the state from `build` on. */
void store_end_report(struct store *store, int64_t report, int64_t build);
/* Deletes those that no remaining state has. */
void store_prune_reports(struct store *store);

struct timers store_report_timers(struct store *store, int64_t report, struct arena *arena);
/* The passes and analyses of all reports as of `build`, added up by name. */
struct timers store_reported_passes(struct store *store, int64_t build, struct arena *arena);
