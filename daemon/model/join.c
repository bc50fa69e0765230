#include "model/join.h"

#include "model/pack.h"

/* Returns whether the spans end on another thread than the main one. */
static bool copy_spans(struct pack_writer *writer, enum span_kind kind, struct slice value, int64_t shift_us)
{
    struct pack_reader reader = unpack_begin(kind, value);
    bool has_left_main_thread = false;
    for (struct span span; unpack_span(&reader, &span);) {
        if (span.event == EVENT_THREAD)
            has_left_main_thread = span.start_us != 0;
        else
            span.start_us += shift_us;
        pack_span(writer, &span);
    }
    return has_left_main_thread;
}

/* Both lists are in the order of their events. */
static void add_records(struct pack_writer *writer, struct slice first, struct slice second)
{
    struct pack_reader readers[] = {unpack_begin(SPAN_PASS, first), unpack_begin(SPAN_PASS, second)};
    struct record left = {0};
    struct record right = {0};
    bool has_left = unpack_record(&readers[0], &left);
    bool has_right = unpack_record(&readers[1], &right);
    while (has_left || has_right) {
        const bool takes_left = has_left && (!has_right || left.event <= right.event);
        const bool takes_right = has_right && (!has_left || right.event <= left.event);
        struct record sum = takes_left ? left : right;
        if (takes_left && takes_right) {
            sum.is_pass |= right.is_pass;
            sum.duration_us += right.duration_us;
            sum.count += right.count;
        }
        pack_record(writer, &sum);
        has_left = takes_left ? unpack_record(&readers[0], &left) : has_left;
        has_right = takes_right ? unpack_record(&readers[1], &right) : has_right;
    }
}

static void add_figures(struct compile *compile, const struct compile *part)
{
    compile->began_us = part->began_us ? min_i64(compile->began_us, part->began_us) : compile->began_us;
    compile->total_us += part->total_us;
    compile->frontend_us += part->frontend_us;
    compile->backend_us += part->backend_us;
    compile->headers_us += part->headers_us;
    compile->templates_us += part->templates_us;
    compile->machine_us += part->machine_us;
    compile->nesting = part->nesting == NESTING_RIGHT ? compile->nesting : NESTING_SWAPPED;
    compile->traces += part->traces;
    if (part->kind == COMPILE_OBJECT) {
        compile->kind = part->kind;
        compile->role = part->role;
    }
}

void compile_join(struct compile *compile, struct packed *packed, const struct compile *part,
                  const struct packed *part_packed, struct joined_spans *spans)
{
    struct joined_spans joined = {0};
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        struct pack_writer writer = pack_begin(kind, &joined.values[kind]);
        if (kind == SPAN_PASS) {
            add_records(&writer, part_packed->by_kind[kind], packed->by_kind[kind]);
        } else {
            if (copy_spans(&writer, kind, part_packed->by_kind[kind], 0))
                pack_span(&writer, &(struct span){.event = EVENT_THREAD});
            copy_spans(&writer, kind, packed->by_kind[kind], part->total_us);
        }
        packed->by_kind[kind] = pack_end(&writer);
    }
    add_figures(compile, part);
    joined_spans_release(spans);
    *spans = joined;
}

void joined_spans_release(struct joined_spans *spans)
{
    for (size_t kind = 0; kind < SPAN_KIND_COUNT; kind++)
        free(spans->values[kind].items);
    *spans = (struct joined_spans){0};
}
