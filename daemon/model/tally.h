/* The one fold that adds compiles up. Running totals, and every filtered, grouped or past view, come from it.
 */
#pragma once

#include "model/self_time.h"

struct figures {
    int64_t total_us; /* Outermost spans of the key only, so that recursion counts once. */
    int64_t self_us;  /* Without nested spans of the same kind, so that rows add up. */
    int64_t wall_us;  /* total_us, scaled by each compile's share of wall time. */
    int64_t count;
    int32_t units;
    uint32_t last_compile; /* This and the next are internal. 0 in an untouched row. */
    uint32_t open_depth;
};

/* An open back-end span. */
struct tally_frame {
    int64_t self_us;
    uint32_t first_owner; /* In `owners`. */
    uint32_t owner_count, event;
};

/* Called for each share of back-end time that goes to a function's row, with the pass that it was spent in.
 */
typedef void (*share_observer)(void *context, uint32_t row, uint32_t event, int64_t share_us);

/* Zero it, then set the first fields. */
struct tally {
    enum span_kind span_kind;
    uint32_t last_key;      /* A larger key means damaged data. */
    const uint32_t *groups; /* Maps each key to its row. NULL for a row per key. */
    share_observer observe; /* May be NULL. */
    void *observer;

    VECTOR(struct figures) rows; /* By key or group. Row 0 is for spans with neither. */
    struct ids touched;          /* The rows that were added to, in no order. */

    uint32_t compiles;
    struct open_spans open;
    VECTOR(struct tally_frame) frames;
    struct ids owners;
};

/* Adds one compile's spans of the tally's kind, or subtracts them when `sign` is -1. False if `value` is
 * damaged. */
bool tally_add(struct tally *tally, const struct compile *compile, struct slice value, int32_t sign);
/* Zeroes all rows. The cost depends only on how many were touched. */
void tally_reset(struct tally *tally);
void tally_release(struct tally *tally);

/* Zeros for a row that was never touched. */
static inline struct figures tally_row(const struct tally *tally, uint32_t key)
{
    return key < tally->rows.count ? tally->rows.items[key] : (struct figures){0};
}
