/* Why a compile's time changed, and by how much. */
#pragma once

#include "analysis/diff/pair.h"

enum cause_kind {
    CAUSE_INCLUDE_ADDED, /* `name` is the header, and `via` its includer. */
    CAUSE_INCLUDE_REMOVED,
    CAUSE_HEADER, /* `name` is the edited file. */
    CAUSE_SOURCE,
    CAUSE_INSTANTIATION, /* `name` is the template, or NULL for many small ones; `via` is the edited file. */
    CAUSE_FUNCTION,      /* Likewise. */
    CAUSE_FLAGS,         /* `name` is the flags gained and `via` those lost; each is NULL for none. */
    CAUSE_COMPILER,      /* `name` is the new one, and `via` the old. */
    CAUSE_UNIT_ADDED,    /* `name` is the unit, and `via` its target or NULL. */
    CAUSE_UNIT_REMOVED,
    CAUSE_KIND_COUNT
};

/* A change in time, at the old state's load. */
struct delta {
    int64_t certain_us;   /* Of spans that changed beyond doubt. */
    int64_t uncertain_us; /* Of the rest of the work that the cause touches. It is mostly noise. */
    int64_t plausible_us; /* How much of `uncertain_us` the change in event counts could explain. */
};

struct cause {
    enum cause_kind kind;
    const char *name, *via;
    struct delta delta;
    int64_t lines_gained; /* By the edited file. */

    /* Within one unit, a cause has these ids of the database of `side`, or 0. The caller looks them up. */
    enum side side;
    uint32_t function;         /* Gives `name`. */
    uint32_t includer_version; /* Gives the next two, where one of its #include lines names the header. */
    uint32_t line;
    const char *spelling;

    /* Set once units are added up. */
    int64_t units, delta_us;
    uint32_t last_unit; /* So that each counts once in `units`. */
};

/* An instantiation that only one side of a pair has, or whose time changed severalfold. */
struct template_delta {
    uint32_t cause; /* An index into the causes that it is listed with. */
    uint32_t number, id;
    bool is_certain; /* It counts in its cause's `certain_us`. */
    bool is_one_sided;
    int64_t change_us;
    const char *template_name; /* Without arguments. The caller looks it up, from `id` and the side below. */
};

/* The side on which it took longer, and whose database `id` is of. */
static inline enum side template_delta_side(const struct template_delta *delta)
{
    return delta->change_us > 0 ? NEW : OLD;
}

/* The causes of one unit, or of many. */
struct causes {
    struct cause *items;
    size_t count, capacity;
    VECTOR(struct template_delta) templates;
};
