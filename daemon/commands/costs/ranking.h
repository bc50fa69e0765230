/* Loads the top headers, templates, functions or passes of a selection. */
#pragma once

#include "analysis/top_k.h"
#include "commands/selection.h"

struct rank_spec {
    enum span_kind span_kind;
    enum grouping grouping;
    enum rank_order order;
    int64_t limit;
    const char *pattern;    /* Part of the name; NULL for any. */
    const struct ids *keys; /* Only these, in rising order; NULL for any. */
    bool only_project;
    bool omits_symbols; /* Leaves the mangled names of functions out of the table. */
};

static inline bool rank_spec_is_filtered(const struct rank_spec *spec)
{
    return spec->pattern || spec->keys || spec->only_project;
}

/* The result belongs to the query. */
struct ranking ranking_make(struct query *query, struct selection *selection, const struct rank_spec *spec);
/* The same in two halves, for a caller that chooses among the rows before they are named. */
struct top_k ranking_begin(struct query *query, struct selection *selection, const struct rank_spec *spec);
struct ranking ranking_finish(const struct selection *selection, const struct rank_spec *spec,
                              struct top_k *top);
