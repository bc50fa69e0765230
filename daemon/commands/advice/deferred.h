/* Which header set off a function template. Clang instantiates those at the end of a unit and does not say
 * for whom, but a template that turns up in exactly the units that have some header is that header's doing.
 */
#pragma once

#include "base/map.h"
#include "store/store.h"

/* A set of units, as the sum of their hashes. */
struct company {
    uint64_t signature;
    uint32_t units, last_unit;
};

struct companies {
    struct company *items;
    size_t count, capacity;
};

struct late_template {
    uint32_t key;
    int64_t duration_us;
};

/* A zeroed one is empty. */
struct deferred {
    struct companies files, templates;
    VECTOR(struct late_template) late; /* The outermost after their unit's last header, unit after unit. */
    struct ids ends;                   /* Where each unit's end in `late`. */
    uint64_t last_hash;
    struct map units_by_compile; /* From 1. */
};

/* Starts the next unit, whose last header ends at `parsed_us`. */
void deferred_add_unit(struct deferred *deferred, struct store *store, int64_t compile, int64_t parsed_us);
/* The unit that was added last depends on the file. */
void deferred_add_file(struct deferred *deferred, uint32_t file);
void deferred_release(struct deferred *deferred);

/* Equal for a file and the templates that it sets off. 0 where one unit is all the evidence. */
uint64_t deferred_signature(const struct companies *companies, uint32_t key);
/* The late templates of a compile that was added. */
const struct late_template *deferred_templates(const struct deferred *deferred, int64_t compile,
                                               size_t *count);
