#include "ingest/draft.h"

static uint32_t id_of(const struct draft *draft, uint32_t name)
{
    return name ? draft->names.items[name - 1].id : 0;
}

static void pack_sorted_span(const struct draft *draft, struct pack_writer *writer,
                             const struct trace_span *sorted)
{
    const bool is_component = sorted->detail & DRAFT_COMPONENT;
    pack_span(writer, &(struct span){sorted->start_us, sorted->duration_us, id_of(draft, sorted->name),
                                     is_component ? 0 : id_of(draft, sorted->detail), sorted->depth});
    if (!is_component)
        return;
    const uint32_t *members = &draft->members.items[sorted->detail & ~DRAFT_COMPONENT];
    for (uint32_t i = 1; i <= members[0]; i++)
        pack_span(writer, &(struct span){sorted->start_us, 0, EVENT_MEMBER, id_of(draft, members[i]),
                                         sorted->depth + 1});
}

static int compare_records(const void *a, const void *b)
{
    return compare_i64(((const struct record *)a)->event, ((const struct record *)b)->event);
}

/* In the order of their numbers, which packs smaller. */
static void pack_records(struct draft *draft, struct pack_writer *writer)
{
    for (size_t i = 0; i < draft->records.count; i++)
        draft->records.items[i].event = id_of(draft, draft->records.items[i].event);
    VECTOR_SORT(&draft->records, compare_records);
    for (size_t i = 0; i < draft->records.count; i++)
        pack_record(writer, &draft->records.items[i]);
}

void draft_pack(struct draft *draft)
{
    struct pack_writer writers[SPAN_KIND_COUNT];
    size_t current_threads[SPAN_KIND_COUNT] = {0};
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        writers[kind] = pack_begin(kind, &draft->values[kind]);

    for (size_t thread = 0; thread < draft->trace.threads.count; thread++) {
        const struct trace_tree trees[] = {draft->trace.threads.items[thread].sources,
                                           draft->trace.threads.items[thread].work};
        for (const struct trace_tree *tree = trees; tree < trees + COUNT_OF(trees); tree++) {
            for (size_t i = 0; i < tree->count; i++) {
                const enum span_kind kind = tree->items[i].scratch;
                if (current_threads[kind] != thread)
                    pack_span(&writers[kind],
                              &(struct span){.start_us = (int64_t)thread, .event = EVENT_THREAD});
                current_threads[kind] = thread;
                pack_sorted_span(draft, &writers[kind], &tree->items[i]);
            }
        }
    }
    pack_records(draft, &writers[SPAN_PASS]);
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        draft->packed.by_kind[kind] = pack_end(&writers[kind]);
}
