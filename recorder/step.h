/* A step is the work of several processes, such as a cache, a driver and a front end. The first of them
 * supervises it and writes its record. The others tell it what they did, through the step's shared table. */
#pragma once

#include "buildtally/recorder.h"
#include "buildtally/shared_table.h"

/* Keys of that table. The supervisor gives these: */
#define STEP_PREFIX "prefix" /* The path of the step's files, up to their extensions. */
#define STEP_DIRECTORY "directory"
#define STEP_LAUNCHER "launcher"
/* A driver gives these: */
#define STEP_DRIVER "driver"             /* Its path. It shows that something was compiled or linked. */
#define STEP_DRIVER_ADDED "driver added" /* Options of ours, which it passes on to its front ends. */
#define STEP_CPU "cpu"                   /* These two, where it is no descendant of the supervisor. */
#define STEP_PEAK "peak"
/* Any process gives these: */
#define STEP_TRACE "trace"
#define STEP_OWN_TRACE "own trace" /* Where the build's own options should have put one. */
#define STEP_DEPFILE "depfile"
#define STEP_NOTE "note"
#define STEP_DISTRIBUTOR "distributor"
#define STEP_WAITED "waited" /* Microseconds that went on our probes, and not on the step. */

/* One process's view of its step. */
struct step {
    int run_table, table;
    const char *executable;
    struct arena *arena; /* Lasts as long as the process. */
};

/* What cannot be told is lost: nothing may fail the build. */
static inline void step_tell(const struct step *step, const char *key, const char *value)
{
    (void)shared_table_add(step->table, key, value);
}

static inline const char *step_get(const struct step *step, const char *key)
{
    return shared_table_get(step->table, key, step->arena);
}

static inline void step_tell_number(const struct step *step, const char *key, int64_t number)
{
    step_tell(step, key, arena_format(step->arena, "%lld", (long long)number));
}

static inline int64_t step_sum(const struct step *step, const char *key)
{
    int64_t sum = 0;
    for (const char **value = shared_table_values(step->table, key, step->arena).items; *value; value++)
        sum += strtoll(*value, NULL, 10);
    return sum;
}
