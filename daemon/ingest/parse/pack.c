#include "ingest/parse/parsed_trace.h"

static uint32_t id_of(const struct parsed_trace *parsed, uint32_t name)
{
    return name ? parsed->names.items[name - 1].id : 0;
}

static void pack_classified_span(const struct parsed_trace *parsed, struct pack_writer *writer,
                                 const struct trace_span *classified)
{
    const bool is_component = classified->detail & PARSED_COMPONENT;
    pack_span(writer,
              &(struct span){classified->start_us, classified->duration_us, id_of(parsed, classified->name),
                             is_component ? 0 : id_of(parsed, classified->detail), classified->depth});
    if (!is_component)
        return;
    const uint32_t *members = &parsed->members.items[classified->detail & ~PARSED_COMPONENT];
    for (uint32_t i = 1; i <= members[0]; i++)
        pack_span(writer, &(struct span){classified->start_us, 0, EVENT_MEMBER, id_of(parsed, members[i]),
                                         classified->depth + 1});
}

static int compare_records(const void *a, const void *b)
{
    return compare_i64(((const struct record *)a)->event, ((const struct record *)b)->event);
}

/* In the order of their numbers, which packs smaller. */
static void pack_records(struct parsed_trace *parsed, struct pack_writer *writer)
{
    for (size_t i = 0; i < parsed->records.count; i++)
        parsed->records.items[i].event = id_of(parsed, parsed->records.items[i].event);
    VECTOR_SORT(&parsed->records, compare_records);
    for (size_t i = 0; i < parsed->records.count; i++)
        pack_record(writer, &parsed->records.items[i]);
}

void parsed_trace_pack(struct parsed_trace *parsed)
{
    struct pack_writer writers[SPAN_KIND_COUNT];
    size_t current_threads[SPAN_KIND_COUNT] = {0};
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        writers[kind] = pack_begin(kind, &parsed->values[kind]);

    for (size_t thread = 0; thread < parsed->trace.threads.count; thread++) {
        const struct trace_tree trees[] = {parsed->trace.threads.items[thread].sources,
                                           parsed->trace.threads.items[thread].work};
        for (const struct trace_tree *tree = trees; tree < trees + COUNT_OF(trees); tree++) {
            for (size_t i = 0; i < tree->count; i++) {
                const enum span_kind kind = tree->items[i].scratch;
                if (current_threads[kind] != thread)
                    pack_span(&writers[kind],
                              &(struct span){.start_us = (int64_t)thread, .event = EVENT_THREAD});
                current_threads[kind] = thread;
                pack_classified_span(parsed, &writers[kind], &tree->items[i]);
            }
        }
    }
    pack_records(parsed, &writers[SPAN_PASS]);
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        parsed->packed.by_kind[kind] = pack_end(&writers[kind]);
}
