/* The parts of `buildtally show`. */
#pragma once

#include "commands/costs/subject.h"

enum { SHOW_ROWS = 8 };

/* Time and counts by some number, on their way to a table. Zero it, then set `query`. */
struct breakdown {
    struct query *query;
    VECTOR(struct figures) rows;
};

void breakdown_add(struct breakdown *breakdown, uint32_t key, uint32_t unit, int64_t duration_us);
/* What a key is called. Only those that may be shown are asked for. */
typedef const char *(*breakdown_namer)(const void *context, uint32_t key);
/* Adds the table and releases the breakdown. `name` gives the name column's label and type, and the table's
 * key. */
void breakdown_finish(struct breakdown *breakdown, const char *title, struct column name, int64_t whole_us,
                      breakdown_namer namer, const void *context);

/* A header's or a template's place among its kind: what leads to it, what it leads to, and in which units. */
void show_nesting(struct query *query, const struct selection *selection, const struct subject *subject);
void show_function(struct query *query, const struct selection *selection, const struct subject *subject);
