/* Which header caused a function template's instantiation. Clang instantiates those at the end of a unit and
 * does not say for whom. But a template that appears in exactly the units that have some header is taken to
 * come from that header. */
#pragma once

#include "base/map.h"
#include "model/pack.h"

/* A set of units, as the sum of their hashes. */
struct unit_set {
    uint64_t signature;
    uint32_t units;
    uint32_t added_at; /* How many units there were when it last grew. */
};

/* By file or template. */
struct unit_sets {
    struct unit_set *items;
    size_t count, capacity;
};

/* An outermost instantiation after its unit's last header. */
struct late_template {
    uint32_t key;
    int64_t duration_us;
};

/* A zeroed one is empty. */
struct template_origins {
    struct unit_sets files, templates;
    VECTOR(struct late_template) late; /* Unit after unit. */
    struct ids first_late;             /* By unit: a position in `late`. */
    uint64_t unit_hash;                /* Of the current unit. */
};

/* Starts the next unit, whose last header ends at `parsed_us`, and reads its packed template spans up to any
 * key past `last_key`. False if they are damaged. */
bool template_origins_add_unit(struct template_origins *origins, struct slice templates, uint32_t last_key,
                               int64_t parsed_us);
/* The current unit depends on the file. */
void template_origins_add_file(struct template_origins *origins, uint32_t file);
void template_origins_release(struct template_origins *origins);

/* Equal for a file and the templates that come from it. 0 where one unit is all the evidence. */
uint64_t unit_set_signature(const struct unit_sets *sets, uint32_t key);
/* `unit` is a position in the order of adding. */
const struct late_template *template_origins_late(const struct template_origins *origins, uint32_t unit,
                                                  size_t *count);
