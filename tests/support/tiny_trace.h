/* Traces small enough to work their figures out by hand. */
#pragma once

#include "buildtally/format.h"
#include "support/suite.h"

struct tiny_span {
    const char *name;
    int64_t start_us, duration_us;
    const char *detail; /* May be NULL. */
};

/* A trace as clang 17 would write it, `Total` records included. No two have the same process id, so each is a
 * new compile. `spans` lists parents before their children, and ends with one that has no name. */
const char *tiny_trace(const struct tiny_span *spans, int64_t began_us);
#define WRITE_TRACE(path, ...)                                                                               \
    write_text(path, tiny_trace((const struct tiny_span[]){__VA_ARGS__, {0}}, clock_epoch_us()))

/* The usual outer spans: the front end from 0, then the back end, and 100 us more to finish. */
#define PHASES(front_us, back_us)                                                                            \
    {"ExecuteCompiler", 0, (front_us) + (back_us) + 100, NULL}, {"Frontend", 0, front_us, NULL},             \
    {                                                                                                        \
        "Backend", front_us, back_us, NULL                                                                   \
    }

/* A compile of `total_us`, at least 1,000, with one header, one template and one function. */
const char *plain_trace(int64_t total_us, int64_t began_us);
/* One that begins now. */
void write_plain_trace(const char *path, int64_t total_us);
