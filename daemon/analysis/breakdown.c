#include "analysis/breakdown.h"

/* Only the nearest includers are told apart, which bounds the length of a row. */
enum { LONGEST_CHAIN = 24 };

static void add_time(const struct breakdown *breakdown, struct time_rows *rows, uint32_t key,
                     int64_t duration_us)
{
    VECTOR_EXTEND(rows, (size_t)key + 1);
    struct figures *row = &rows->items[key];
    row->total_us += duration_us;
    row->count++;
    row->units += row->last_compile != breakdown->unit + 1;
    row->last_compile = breakdown->unit + 1;
}

static uint32_t chain_above(struct breakdown *breakdown, uint32_t depth)
{
    uint32_t chain = 0;
    VECTOR_EXTEND(&breakdown->chains, 1);
    for (uint32_t i = depth > LONGEST_CHAIN ? depth - LONGEST_CHAIN : 0; i < depth; i++) {
        const struct chain longer = {chain, breakdown->open_keys.items[i]};
        chain = map_intern(&breakdown->chain_numbers, digest_pair(longer.before, longer.header),
                           (uint32_t)breakdown->chains.count);
        if (chain == breakdown->chains.count)
            VECTOR_PUSH(&breakdown->chains, longer);
    }
    return chain;
}

static bool add_nested_spans(struct breakdown *breakdown, struct slice spans)
{
    struct pack_reader reader = unpack_begin(breakdown->span_kind, spans);
    uint32_t subject_depth = UINT32_MAX; /* Of its outermost open span. */
    for (struct span span; unpack_span(&reader, &span) && span.key <= breakdown->last_key;) {
        VECTOR_RESERVE(&breakdown->open_keys, (size_t)span.depth + 1);
        breakdown->open_keys.items[span.depth] = span.key;
        if (span.depth > subject_depth) {
            if (span.depth == subject_depth + 1)
                add_time(breakdown, &breakdown->below, span.key, span.duration_us);
            continue;
        }
        const bool is_subject =
            (breakdown->groups ? breakdown->groups[span.key] : span.key) == breakdown->subject;
        subject_depth = is_subject ? span.depth : UINT32_MAX;
        if (!is_subject)
            continue;
        const uint32_t outermost = span.depth ? breakdown->open_keys.items[0] : 0;
        add_time(breakdown, &breakdown->above,
                 breakdown->span_kind == SPAN_HEADER ? chain_above(breakdown, span.depth) : outermost,
                 span.duration_us);
        add_time(breakdown, &breakdown->units, breakdown->unit, span.duration_us);
    }
    return bits_ended(&reader.bits) && !unpack_failed(&reader);
}

static void add_pass_share(void *context, uint32_t row, uint32_t event, int64_t share_us)
{
    struct breakdown *breakdown = context;
    if (row != breakdown->subject || !share_us || event > breakdown->last_event)
        return;
    add_time(breakdown, &breakdown->below, event, share_us);
    add_time(breakdown, &breakdown->units, breakdown->unit, share_us);
}

bool breakdown_add(struct breakdown *breakdown, const struct compile *compile, struct slice spans)
{
    if (!breakdown->unit)
        breakdown->tally = (struct tally){SPAN_FUNCTION,  breakdown->last_key, breakdown->groups,
                                          add_pass_share, breakdown,           .compiles = 0};
    const bool ok = breakdown->span_kind == SPAN_FUNCTION ? tally_add(&breakdown->tally, compile, spans, 1)
                                                          : add_nested_spans(breakdown, spans);
    breakdown->unit++;
    return ok;
}

void breakdown_release(struct breakdown *breakdown)
{
    free(breakdown->above.items);
    free(breakdown->below.items);
    free(breakdown->units.items);
    free(breakdown->chains.items);
    free(breakdown->open_keys.items);
    map_release(&breakdown->chain_numbers);
    tally_release(&breakdown->tally);
}
