/* The top headers, templates, functions or passes of a selection. */
#pragma once

#include "commands/selection.h"

enum rank_order {
    ORDER_BY_TOTAL,
    ORDER_BY_SELF,
    ORDER_BY_WALL,
    ORDER_BY_COUNT,
    ORDER_BY_UNITS,
    ORDER_BY_DEPENDENTS,
    ORDER_BY_NAME
};

struct rank_spec {
    enum span_kind span_kind;
    enum grouping grouping;
    enum rank_order order;
    int64_t limit;
    const char *pattern;    /* Part of the name; NULL for any. */
    const struct ids *keys; /* Only these, in rising order; NULL for any. */
    bool only_project;
};

struct rank_row {
    const char *name;
    uint32_t key;
    struct figures figures;
    int64_t dependents; /* Of a header; FIGURE_UNKNOWN without dependency information. */
};

/* It belongs to the query. */
struct ranking {
    VECTOR(struct rank_row) rows;
    int64_t count, self_us; /* Of all that match, shown or not. */
};

struct ranking ranking_make(struct query *query, struct selection *selection, const struct rank_spec *spec);

/* "header", "template" and so on. */
const char *ranking_noun(enum span_kind kind);
/* The whole table of `buildtally headers` and its kin, with the rest, what no span accounts for, and the
 * total. */
struct table *ranking_table(struct query *query, struct selection *selection, const struct rank_spec *spec,
                            const char *key, const char *title);
/* Only time, share and name, for an answer that has several tables. Left out when empty. */
void ranking_brief(struct query *query, struct selection *selection, const struct rank_spec *spec,
                   const char *key, const char *title);
/* The brief table of headers, templates or functions, as `summary` has it. */
void ranking_top(struct query *query, struct selection *selection, enum span_kind kind, int64_t limit);
/* Reads PATTERN, -n, --sort, --by and --project. */
bool ranking_spec_of_request(struct query *query, enum span_kind kind, struct rank_spec *spec);
