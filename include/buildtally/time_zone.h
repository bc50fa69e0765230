/* A time zone as a value. The C library has one for the whole process, but each client of the daemon has its
 * own. */
#pragma once

#include "buildtally/memory.h"

struct zone_period {
    int64_t since_s;  /* Since 1970. The first period also covers all time before it. */
    int64_t offset_s; /* East of UTC. */
};

/* A zeroed one is UTC. */
struct time_zone {
    const struct zone_period *periods; /* Oldest first. */
    size_t count;
};

/* This process's zone, with its changes from ten years ago until a year from now. */
struct time_zone time_zone_of_process(struct arena *arena);
int64_t time_zone_offset_s(struct time_zone zone, int64_t epoch_s);
/* The same for this process's zone, at any time. */
int64_t time_zone_local_offset_s(int64_t epoch_s);
