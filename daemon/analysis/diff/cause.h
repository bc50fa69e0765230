/* Why compile time changed, and by how much. */
#pragma once

#include "analysis/diff/pair.h"

enum cause_kind {
    CAUSE_INCLUDE_ADDED, /* `name` is the header, and `via` its includer. */
    CAUSE_INCLUDE_REMOVED,
    CAUSE_HEADER, /* `name` is the edited file. If `via` is set, that is, and it slowed other headers. */
    CAUSE_SOURCE,
    CAUSE_INSTANTIATION, /* `name` is the template, or NULL for many small ones; `via` is the edited file. */
    CAUSE_FUNCTION,      /* Likewise. */
    CAUSE_FLAGS,         /* `name` is the flags gained and `via` those lost; each is NULL for none. */
    CAUSE_COMPILER,      /* `name` is the new one, and `via` the old. */

    /* There is one of each of the rest for a target, which is `via` and may be NULL. */
    CAUSE_UNIT_ADDED, /* `name` is the costliest of the units. */
    CAUSE_UNIT_REMOVED,
    CAUSE_PCH_ADDED,
    CAUSE_PCH_REMOVED,
    CAUSE_PCH_CHANGED, /* `name` is a header that moved into the precompiled header or out of it. */
    CAUSE_UNITY_ADDED,
    CAUSE_UNITY_REMOVED,
    CAUSE_KIND_COUNT
};

struct cause {
    enum cause_kind kind;
    const char *name, *via;
    const char *file;     /* The file whose edit it comes from; NULL where there is none, as for flags. */
    uint32_t line;        /* Of the #include in `file`; else 0. */
    const char *spelling; /* Of that #include, or NULL. */
    int64_t lines_gained; /* By `file`. */
    bool has_entered_pch; /* For CAUSE_PCH_CHANGED. */
    bool is_unpriced;     /* In some of its units, which `delta_us` therefore leaves out. */
    int64_t units, delta_us;
};

static inline bool cause_is_of_target(const struct cause *cause)
{
    return cause->kind >= CAUSE_UNIT_ADDED;
}

/* Equal for causes that add up to one. */
static inline struct digest cause_key(const struct cause *cause)
{
    return digest_pair(digest_optional_text(cause_is_of_target(cause) ? NULL : cause->name).low + cause->kind,
                       digest_optional_text(cause->via).low + cause->line);
}
