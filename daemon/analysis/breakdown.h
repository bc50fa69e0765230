/* Where one header, template or function stands among the spans of many compiles: what leads to it, what it
 * leads to, and in which units. */
#pragma once

#include "base/map.h"
#include "model/tally.h"

/* Times by some number. */
struct time_rows {
    struct figures *items;
    size_t count, capacity;
};

/* An include chain: a shorter one and one more header. */
struct chain {
    uint32_t before, header;
};

/* Set the first five fields, and zero the rest. */
struct breakdown {
    enum span_kind span_kind;
    uint32_t subject;              /* A key, or a group where `groups` is set. */
    const uint32_t *groups;        /* By key. */
    uint32_t last_key, last_event; /* Larger ones mean damage. */

    /* By chain for a header, and by the outermost template for a template. 0 means that there is none. */
    struct time_rows above;
    struct time_rows below;      /* By key; for a function, by pass. */
    struct time_rows units;      /* In the order in which the compiles were added. */
    VECTOR(struct chain) chains; /* Chain 0 is the empty one. */

    uint32_t unit;
    struct ids open_keys; /* By depth. */
    struct map chain_numbers;
    struct tally tally;
};

/* `spans` are those of the subject's kind. False if they are damaged. */
bool breakdown_add(struct breakdown *breakdown, const struct compile *compile, struct slice spans);
void breakdown_release(struct breakdown *breakdown);
