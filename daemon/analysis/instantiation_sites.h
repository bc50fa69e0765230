/* Which declarations set off instantiations. Clang 18 and later give each slow declaration a span that is
 * named by its place, and what lies inside that span is its doing. Function templates wait until the end of
 * the unit, so a member is billed to the declaration that first needed its class. */
#pragma once

#include "base/index.h"
#include "model/pack.h"

struct instantiation_site {
    uint32_t place; /* A SPAN_OTHER name. */
    int64_t inside_us, late_us;
    uint32_t units, last_unit;
    uint32_t slowest; /* The template. */
    int64_t slowest_us;
};

/* A number above 0 that a class shares with its member functions. */
typedef uint32_t (*class_numberer)(void *context, const struct span *instantiation);

/* Set the first six fields, and zero the rest. */
struct instantiation_sites {
    uint32_t declaration_event;
    uint32_t last_template; /* Larger keys mean damage. */
    class_numberer class_of;
    void *context;
    uint32_t subject;       /* Only this template, or group of them, counts; 0 for all. */
    const uint32_t *groups; /* By template, where the subject is a group. */

    VECTOR(struct instantiation_site) sites;
    struct map sites_by_place;
    uint32_t units;
};

/* Takes one unit's packed spans of both kinds. False if they are damaged. */
bool instantiation_sites_add(struct instantiation_sites *sites, struct slice templates, struct slice others);
void instantiation_sites_release(struct instantiation_sites *sites);
