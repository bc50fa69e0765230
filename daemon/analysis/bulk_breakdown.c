#include "analysis/bulk_breakdown.h"

void top_rows_add(struct top_rows *top, size_t limit, struct timed_key row)
{
    size_t at = top->rows.count;
    if (at < limit) {
        VECTOR_PUSH(&top->rows, row);
    } else {
        const int64_t least_us = top->rows.items[--at].total_us;
        top->rest_count++;
        top->rest_us += min_i64(row.total_us, least_us);
        if (row.total_us <= least_us)
            return;
    }
    for (; at && top->rows.items[at - 1].total_us < row.total_us; at--)
        top->rows.items[at] = top->rows.items[at - 1];
    top->rows.items[at] = row;
}

void bulk_breakdown_want(struct bulk_breakdown *bulk, uint32_t key)
{
    VECTOR_PUSH(&bulk->subjects, (struct bulk_subject){.key = key});
    VECTOR_EXTEND(&bulk->numbers, (size_t)key + 1);
    bulk->numbers.items[key] = (uint32_t)bulk->subjects.count;
}

static inline uint32_t subject_of(const struct bulk_breakdown *bulk, uint32_t key)
{
    const uint32_t row = bulk->groups ? bulk->groups[key] : key;
    return row < bulk->numbers.count ? bulk->numbers.items[row] : 0;
}

static inline struct key_pair *find_pair(struct key_pairs *pairs, uint32_t subject, uint32_t other,
                                         uint32_t span_key)
{
    if (span_key >= pairs->recent.count)
        VECTOR_EXTEND(&pairs->recent, (size_t)span_key + 1);
    uint32_t *number = &pairs->recent.items[span_key];
    struct key_pair *recent = *number ? &pairs->all.items[*number - 1] : NULL;
    if (recent && recent->subject == subject && recent->other.key == other)
        return recent;
    *number = map_intern(&pairs->numbers, digest_pair(subject, other), (uint32_t)pairs->all.count + 1);
    if (*number > pairs->all.count)
        VECTOR_PUSH(&pairs->all, (struct key_pair){.other.key = other, .subject = subject});
    return &pairs->all.items[*number - 1];
}

static inline void add_to_pair(const struct bulk_breakdown *bulk, struct key_pair *pair, int64_t time_us)
{
    pair->other.total_us += time_us;
    pair->other.units += pair->last_compile != bulk->compiles + 1;
    pair->last_compile = bulk->compiles + 1;
}

static inline void add_to_compile(struct bulk_breakdown *bulk, uint32_t number, int64_t time_us)
{
    struct bulk_subject *subject = &bulk->subjects.items[number - 1];
    if (!subject->is_in_compile)
        VECTOR_PUSH(&bulk->in_compile, number);
    subject->is_in_compile = true;
    subject->compile_us += time_us;
}

/* Only a subject's outermost spans count, so that recursion counts once. */
static inline void add_span(struct bulk_breakdown *bulk, const struct span *span)
{
    VECTOR_RESERVE(&bulk->open, (size_t)span->depth + 1);
    struct bulk_frame *open = bulk->open.items;
    const uint32_t depth = span->depth;
    const uint32_t number = subject_of(bulk, span->key);
    open[depth] = (struct bulk_frame){span->key, number, false};
    if (depth && open[depth - 1].is_outermost)
        add_to_pair(bulk, find_pair(&bulk->pairs[PART_BELOW], open[depth - 1].subject, span->key, span->key),
                    span->duration_us);
    struct bulk_subject *subject = number ? &bulk->subjects.items[number - 1] : NULL;
    if (!subject || (subject->open_depth < depth && open[subject->open_depth].subject == number))
        return;
    subject->open_depth = depth;
    open[depth].is_outermost = true;
    const uint32_t above = depth ? open[bulk->span_kind == SPAN_HEADER ? depth - 1 : 0].key : 0;
    add_to_pair(bulk, find_pair(&bulk->pairs[PART_ABOVE], number, above, span->key), span->duration_us);
    add_to_compile(bulk, number, span->duration_us);
}

bool bulk_breakdown_add_spans(struct bulk_breakdown *bulk, struct slice spans)
{
    struct pack_reader reader = unpack_begin(bulk->span_kind, spans);
    for (struct span span; unpack_span(&reader, &span);) {
        if (span.key > bulk->last_key)
            return false;
        add_span(bulk, &span);
    }
    return !unpack_failed(&reader);
}

void bulk_breakdown_add_share(void *context, uint32_t key, uint32_t event, int64_t share_us)
{
    struct bulk_breakdown *bulk = context;
    const uint32_t number = subject_of(bulk, key);
    if (!number || !share_us)
        return;
    add_to_pair(bulk, find_pair(&bulk->pairs[PART_BELOW], number, event, 0), share_us);
    add_to_compile(bulk, number, share_us);
}

void bulk_breakdown_end_compile(struct bulk_breakdown *bulk, uint32_t unit)
{
    for (size_t i = 0; i < bulk->in_compile.count; i++) {
        struct bulk_subject *subject = &bulk->subjects.items[bulk->in_compile.items[i] - 1];
        top_rows_add(&subject->parts[PART_UNITS], bulk->most_units,
                     (struct timed_key){subject->compile_us, unit, 1});
        subject->compile_us = 0;
        subject->is_in_compile = false;
    }
    bulk->in_compile.count = 0;
    bulk->compiles++;
}

void bulk_breakdown_finish(struct bulk_breakdown *bulk)
{
    for (enum breakdown_part part = PART_ABOVE; part < PART_UNITS; part++) {
        const struct key_pairs *pairs = &bulk->pairs[part];
        for (const struct key_pair *pair = pairs->all.items; pair < VECTOR_END(&pairs->all); pair++)
            top_rows_add(&bulk->subjects.items[pair->subject - 1].parts[part], bulk->most_keys, pair->other);
    }
}

void bulk_breakdown_release(struct bulk_breakdown *bulk)
{
    for (size_t i = 0; i < bulk->subjects.count; i++)
        for (enum breakdown_part part = PART_ABOVE; part < PART_COUNT; part++)
            free(bulk->subjects.items[i].parts[part].rows.items);
    for (enum breakdown_part part = PART_ABOVE; part < PART_UNITS; part++) {
        free(bulk->pairs[part].all.items);
        free(bulk->pairs[part].recent.items);
        map_release(&bulk->pairs[part].numbers);
    }
    free(bulk->subjects.items);
    free(bulk->numbers.items);
    free(bulk->in_compile.items);
    free(bulk->open.items);
    *bulk = (struct bulk_breakdown){0};
}
