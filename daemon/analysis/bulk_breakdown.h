/* The longest rows of the breakdowns of many headers, templates or functions, from one reading of the spans.
 * The figures are those of breakdown.h, but a header is told apart by its includer, not by a whole chain. */
#pragma once

#include "base/map.h"
#include "model/tally.h"

struct timed_key {
    int64_t total_us;
    uint32_t key, units;
};

/* The longest of the rows that were added, longest first. Zero it, and free `rows.items`. */
struct top_rows {
    VECTOR(struct timed_key) rows;
    int64_t rest_count, rest_us;
};

void top_rows_add(struct top_rows *top, size_t limit, struct timed_key row);

enum breakdown_part {
    PART_ABOVE, /* By includer for a header, and by the outermost template for a template; 0 for none. */
    PART_BELOW, /* By key; for a function, by pass. */
    PART_UNITS,
    PART_COUNT
};

struct bulk_subject {
    uint32_t key;
    uint32_t open_depth; /* Where its outermost span last opened. */
    int64_t compile_us;  /* In the present compile. */
    bool is_in_compile;
    struct top_rows parts[PART_COUNT];
};

/* The time that a subject shares with one other key. */
struct key_pair {
    struct timed_key other;
    uint32_t subject, last_compile;
};

struct key_pairs {
    VECTOR(struct key_pair) all;
    struct map numbers;
    struct ids recent; /* By a span's key: the pair that it last added to, which spares most lookups. */
};

struct bulk_frame {
    uint32_t key, subject;
    bool is_outermost;
};

/* Set the first five fields, and zero the rest. */
struct bulk_breakdown {
    enum span_kind span_kind;
    const uint32_t *groups; /* By key; NULL where the subjects are keys. */
    uint32_t last_key;      /* A larger one means damage. */
    size_t most_keys, most_units;

    VECTOR(struct bulk_subject) subjects;
    struct ids numbers; /* By key or group: the subject's position plus one, or 0. */
    struct key_pairs pairs[PART_UNITS];
    struct ids in_compile;
    VECTOR(struct bulk_frame) open;
    uint32_t compiles;
};

/* Before any compile is added. */
void bulk_breakdown_want(struct bulk_breakdown *bulk, uint32_t key);
/* One compile's headers or templates. False if they are damaged. */
bool bulk_breakdown_add_spans(struct bulk_breakdown *bulk, struct slice spans);
/* For functions: a share_observer of a tally that folds the compile. */
void bulk_breakdown_add_share(void *context, uint32_t key, uint32_t event, int64_t share_us);
/* `unit` becomes the compile's key in PART_UNITS. */
void bulk_breakdown_end_compile(struct bulk_breakdown *bulk, uint32_t unit);
/* Completes the subjects' parts. */
void bulk_breakdown_finish(struct bulk_breakdown *bulk);
void bulk_breakdown_release(struct bulk_breakdown *bulk);
