/* The top rows of a ranking, found in memory that grows with the limit and not with the number of names.
 *
 * It takes two rounds, because names break ties but are costly to look up: top_k_add() for every key, and
 * then top_k_name() for those that top_k_finalists() gives. */
#pragma once

#include "model/tally.h"

enum rank_order {
    ORDER_BY_TOTAL,
    ORDER_BY_SELF,
    ORDER_BY_WALL,
    ORDER_BY_COUNT,
    ORDER_BY_UNITS,
    ORDER_BY_DEPENDENTS,
    ORDER_BY_NAME
};

struct rank_row {
    const char *name;
    uint32_t key;
    struct figures figures;
    int64_t dependents; /* Of a header; FIGURE_UNKNOWN without dependency information. */
};

struct ranking {
    VECTOR(struct rank_row) rows;
    int64_t count, self_us; /* Of all that were ranked, shown or not. */
};

/* Set the first five fields, and zero the rest. */
struct top_k {
    enum rank_order order;
    size_t limit;
    const struct ids *allowed; /* In rising order, as the keys must then be added; NULL allows any. */
    struct ids dependents;     /* By key; may be empty. */
    struct arena *arena;       /* For the result. */

    struct ranking ranking;
    VECTOR(struct rank_row) candidates;
    size_t next;  /* Where a walk in key order has got to, in `allowed` or `candidates`. */
    bool is_full; /* Candidates have been dropped, so nothing under the next can make the top. */
    int64_t least_score;
    struct rank_row last_row; /* The same for the second round, once it has a name. */
};

/* These two take the top_k as `void *`, so that they can serve as visitors. */
void top_k_add(void *top_k, uint32_t key, const struct figures *figures);
/* In rising order of key. */
void top_k_name(void *top_k, uint32_t key, struct slice name);
/* These two are for between the rounds, where the limit has let every row through. The first gives the keys
 * of the `count` longest by total time, longest first. The second drops rows; `is_kept` is by key. */
struct ids top_k_slowest(const struct top_k *top, size_t count);
void top_k_keep(struct top_k *top, const bool *is_kept, size_t key_count);
/* In rising order. */
struct ids top_k_finalists(struct top_k *top);
/* Releases `top`. */
struct ranking top_k_finish(struct top_k *top);
