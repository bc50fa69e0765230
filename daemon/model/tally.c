#include "model/tally.h"

#include <assert.h>

/* The state of adding one compile to a tally. */
struct fold {
    struct tally *tally;
    struct pack_reader reader;
    int32_t sign;
    double wall_share;
};

static inline uint32_t row_of(struct fold *fold, uint32_t key)
{
    const struct tally *tally = fold->tally;
    if (key > tally->last_key) {
        bits_fail(&fold->reader.bits);
        return 0;
    }
    return tally->groups ? tally->groups[key] : key;
}

static inline struct figures *count_in(const struct fold *fold, uint32_t key, int64_t count)
{
    struct tally *tally = fold->tally;
    if (key >= tally->rows.count)
        VECTOR_EXTEND(&tally->rows, (size_t)key + 1);
    struct figures *row = &tally->rows.items[key];
    if (!row->last_compile)
        VECTOR_PUSH(&tally->touched, key);
    row->units += (row->last_compile != tally->compiles) * fold->sign;
    row->last_compile = tally->compiles;
    row->count += fold->sign * count;
    return row;
}

static inline void add_total(const struct fold *fold, struct figures *row, int64_t duration_us)
{
    row->total_us += fold->sign * duration_us;
    row->wall_us += fold->sign * (int64_t)((double)duration_us * fold->wall_share);
}

/* Whether no ancestor has this key. The row holds the depth at which the key last opened. That span is still
 * open only if the frame at that depth has the key, so closing a span needs no work. */
static inline bool opens_outermost(const struct tally *tally, struct figures *row, uint32_t key,
                                   uint32_t depth)
{
    if (row->open_depth < depth && tally->open.items[row->open_depth].key == key)
        return false;
    row->open_depth = depth;
    return true;
}

static void fold_tree(struct fold *fold)
{
    struct tally *tally = fold->tally;
    struct span span;
    while (unpack_span(&fold->reader, &span)) {
        const uint32_t key = row_of(fold, span.key);
        struct figures *row = count_in(fold, key, 1);
        if (opens_outermost(tally, row, key, span.depth))
            add_total(fold, row, span.duration_us);
        row->self_us += fold->sign * span.duration_us;
        const struct nesting nesting = self_time_enter(&tally->open, &span, key);
        if (span.depth > 0)
            tally->rows.items[nesting.parent].self_us -= fold->sign * nesting.taken_us;
    }
}

/* Closes the frames at `depth` and deeper, and splits the self time of each evenly among its owners. */
static void close_frames(const struct fold *fold, uint32_t depth)
{
    struct tally *tally = fold->tally;
    while (tally->frames.count > depth) {
        const struct tally_frame frame = tally->frames.items[--tally->frames.count];
        for (uint32_t i = 0; i < frame.owner_count; i++) {
            const int64_t share_us =
                frame.self_us / frame.owner_count + (i < frame.self_us % frame.owner_count);
            const uint32_t owner = tally->owners.items[frame.first_owner + i];
            add_total(fold, &tally->rows.items[owner], share_us);
            tally->rows.items[owner].self_us += fold->sign * share_us;
            if (tally->observe)
                tally->observe(tally->observer, owner, frame.event, share_us);
        }
    }
    const struct tally_frame *top = depth ? &tally->frames.items[depth - 1] : NULL;
    tally->owners.count = top ? top->first_owner + top->owner_count : 0;
}

/* A span's self time goes to the functions that it names, else to those of its parent. */
static void fold_functions(struct fold *fold)
{
    struct tally *tally = fold->tally;
    bool is_listing_members = false;
    struct span span;
    tally->frames.count = 0;
    while (unpack_span(&fold->reader, &span)) {
        close_frames(fold, span.depth);
        struct tally_frame frame = {.self_us = span.duration_us, .event = span.event};
        if (span.depth > 0) {
            struct tally_frame *parent = &tally->frames.items[span.depth - 1];
            self_time_take(&parent->self_us, span.duration_us);
            if (span.event == EVENT_MEMBER && span.key) {
                if (!is_listing_members)
                    *parent = (struct tally_frame){parent->self_us, (uint32_t)tally->owners.count, 0,
                                                   parent->event};
                parent->owner_count++;
            }
            frame =
                (struct tally_frame){span.duration_us, parent->first_owner, parent->owner_count, span.event};
        }
        is_listing_members = span.event == EVENT_MEMBER;
        if (span.key) {
            const uint32_t key = row_of(fold, span.key);
            count_in(fold, key, 1);
            frame = (struct tally_frame){span.duration_us, (uint32_t)tally->owners.count, 1, span.event};
            VECTOR_PUSH(&tally->owners, key);
        }
        VECTOR_PUSH(&tally->frames, frame);
    }
    close_frames(fold, 0);
}

static void fold_passes(struct fold *fold)
{
    struct record record;
    while (unpack_record(&fold->reader, &record)) {
        if (record.is_pass) {
            struct figures *row = count_in(fold, row_of(fold, record.event), record.count);
            add_total(fold, row, record.duration_us);
            row->self_us += fold->sign * record.duration_us;
        }
    }
}

/* Flattened, so that the reader stays in registers. */
__attribute__((flatten)) bool tally_add(struct tally *tally, const struct compile *compile,
                                        struct slice value, int32_t sign)
{
    assert(sign == 1 || sign == -1);
    /* A link's threads share its wall time. */
    const int64_t worked_us = max_i64(compile->total_us, compile->backend_us);
    struct fold fold = {tally, unpack_begin(tally->span_kind, value), sign,
                        compile->wall_us > 0 && worked_us > 0 ? (double)compile->wall_us / (double)worked_us
                                                              : 0};
    tally->compiles = tally->compiles % INT32_MAX + 1;
    if (tally->span_kind == SPAN_FUNCTION)
        fold_functions(&fold);
    else if (tally->span_kind == SPAN_PASS)
        fold_passes(&fold);
    else
        fold_tree(&fold);
    return !unpack_failed(&fold.reader);
}

void tally_reset(struct tally *tally)
{
    for (size_t i = 0; i < tally->touched.count; i++)
        tally->rows.items[tally->touched.items[i]] = (struct figures){0};
    tally->touched.count = 0;
}

void tally_release(struct tally *tally)
{
    free(tally->rows.items);
    free(tally->touched.items);
    free(tally->frames.items);
    free(tally->open.items);
    free(tally->owners.items);
    *tally = (struct tally){.span_kind = tally->span_kind, .last_key = tally->last_key};
}
