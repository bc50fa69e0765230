/* The names of each span kind, and their totals in the current state. */
#pragma once

#include "model/tally.h"
#include "store/store.h"

/* `name` ends with a NUL, and lasts for the visit. */
typedef void (*name_visitor)(void *context, uint32_t id, struct slice name);

uint32_t store_last_name(struct store *store, enum span_kind kind);
/* NULL when there is no such name. */
const char *store_name(struct store *store, enum span_kind kind, uint32_t id, struct arena *arena);
/* In the order of their numbers. */
void store_visit_names(struct store *store, enum span_kind kind, uint32_t after, name_visitor visit,
                       void *context);
void store_put_name(struct store *store, enum span_kind kind, uint32_t id, struct slice name);

struct new_name {
    uint32_t id;
    struct slice text;
};

struct new_names {
    struct new_name *items;
    size_t count, capacity;
};

/* Quicker than store_put_name() for many. */
void store_add_names(struct store *store, enum span_kind kind, const struct new_names *names);

/* Changes whenever a number may have come to mean another name, so that caches of names can tell. */
int64_t store_names_epoch(struct store *store);
void store_new_names_epoch(struct store *store);

struct span_kind_sums {
    int64_t names, self_us;
};

typedef void (*total_visitor)(void *context, uint32_t id, const struct figures *figures);

/* Adds what was folded into `changes` to the stored totals. */
void store_add_totals(struct store *store, struct tally *changes);
struct span_kind_sums store_span_kind_sums(struct store *store, enum span_kind kind);
void store_visit_totals(struct store *store, enum span_kind kind, total_visitor visit, void *context);
void store_visit_total(struct store *store, enum span_kind kind, uint32_t id, total_visitor visit,
                       void *context);
/* Visits the `count` largest by total time, and any ties. Visits none if the index of large totals has fewer
 * than `count`. */
void store_visit_top_totals(struct store *store, enum span_kind kind, int64_t count, total_visitor visit,
                            void *context);
