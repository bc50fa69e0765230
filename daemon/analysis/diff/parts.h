/* Splits a pair of compiles into parts that do not overlap, each with the cause that it would have. */
#pragma once

#include "analysis/diff/cause.h"
#include "analysis/diff/estimate.h"

/* A new event or line of code is taken to cost within this factor of the unit's average one. */
#define COST_SPREAD 2.0

/* A header, an instantiation or a function in a part, which may come to name the part's cause. */
struct detail {
    uint32_t part; /* An index into the parts that it is listed with. */
    enum span_kind kind;
    enum side side;
    uint32_t number, id; /* The id is of the database of `side`. */
    struct estimate estimate;
    const char *name; /* The caller looks it up; for an instantiation, its template's. */
};

struct part {
    struct cause cause;
    struct estimate estimate;
    int64_t more_events[WORK_COUNT]; /* In the whole unit. */
    struct estimate
        evaluation; /* Of the whole unit's constant expressions, if the part may hold their change. */
    /* For an include: the version of its file in the database of `side`, or 0. The caller looks up the line.
     */
    enum side side;
    uint32_t includer_version;
    double largest_us; /* In a sum of parts, the size of the one that gave the cause its name. */
};

/* Of one unit, or summed over many. */
struct parts {
    struct part *items;
    size_t count, capacity;
    VECTOR(struct detail) details;
};

/* Appends the parts of a unit whose files were edited. Their texts are the pair's. */
void parts_of_edits(const struct changes *changes, const struct load *load, struct parts *parts);
/* For a cause that bears on all of a compile, such as its flags. */
struct part part_of_whole(const struct changes *changes, const struct load *load, struct cause cause);
void parts_release(struct parts *parts);
