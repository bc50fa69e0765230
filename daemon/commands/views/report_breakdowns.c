#include "commands/views/report_breakdowns.h"

#include "analysis/bulk_breakdown.h"
#include "store/names.h"

enum { SMALL_BUILD_ROWS = 20, LARGE_BUILD_ROWS = 5 };

/* The lists whose rows have breakdowns. The first three are by span kind. */
static const enum list_id broken_down[] = {LIST_HEADERS, LIST_TEMPLATES, LIST_FUNCTIONS,
                                           LIST_TEMPLATES_BY_TEMPLATE};

struct reading {
    struct blocks *blocks;
    struct store *store;
    struct report_list *lists;
    size_t most_rows; /* Of a table. */
    struct bulk_breakdown bulks[COUNT_OF(broken_down)];
    struct tally of_unit[RANKED_KIND_COUNT];
};

static void begin_bulk(const struct reading *reading, struct bulk_breakdown *bulk,
                       const struct report_list *list)
{
    const enum span_kind kind = list->spec.span_kind;
    /* The page follows includes from header to header, so it gets them all. */
    *bulk = (struct bulk_breakdown){kind, list->groups, store_last_name(reading->store, kind),
                                    kind == SPAN_HEADER ? SIZE_MAX : reading->most_rows,
                                    .most_units = reading->most_rows};
    /* A group's breakdown weighs all of its instances, and takes too long where they are too many to list. */
    if (list->groups && !report_list_is_whole(&reading->lists[kind]))
        return;
    for (size_t i = 0; i < list->slowest.count; i++)
        bulk_breakdown_want(bulk, list->slowest.items[i]);
}

static void begin_reading(struct reading *reading)
{
    for (size_t i = 0; i < COUNT_OF(broken_down); i++)
        begin_bulk(reading, &reading->bulks[i], &reading->lists[broken_down[i]]);
    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        reading->of_unit[kind] =
            (struct tally){.span_kind = kind, .last_key = store_last_name(reading->store, kind)};
    reading->of_unit[SPAN_FUNCTION].observe = bulk_breakdown_add_share;
    reading->of_unit[SPAN_FUNCTION].observer = &reading->bulks[SPAN_FUNCTION];
}

static void read_spans(struct reading *reading, const struct compile *compile, enum span_kind kind)
{
    const struct slice spans = store_spans(reading->store, compile->id, kind);
    bool ok = tally_add(&reading->of_unit[kind], compile, spans, 1);
    for (struct bulk_breakdown *bulk = reading->bulks; bulk < reading->bulks + COUNT_OF(broken_down); bulk++)
        if (bulk->span_kind == kind && kind != SPAN_FUNCTION && bulk->subjects.count)
            ok = ok && bulk_breakdown_add_spans(bulk, spans);
    if (!ok)
        store_report_damage(reading->store);
}

/* The count and time of the rest, and then three numbers for each row. `named` may be NULL. */
static void add_rows(struct blocks *blocks, const char *lead, const struct top_rows *top,
                     struct report_list *named)
{
    buffer_add_text(&blocks->json, lead);
    blocks_add_integer(blocks, "[", top->rest_count);
    blocks_add_integer(blocks, ",", top->rest_us);
    for (const struct timed_key *row = top->rows.items; row < VECTOR_END(&top->rows); row++) {
        blocks_add_integer(blocks, ",", row->key);
        blocks_add_integer(blocks, ",", row->total_us);
        blocks_add_integer(blocks, ",", row->units);
        if (named)
            report_list_keep(named, row->key);
    }
    buffer_add_text(&blocks->json, "]");
}

/* Empties the tally. */
static void add_top_of_unit(struct reading *reading, struct tally *tally)
{
    const enum span_kind kind = tally->span_kind;
    struct top_rows top = {0};
    for (size_t i = 0; i < tally->touched.count; i++) {
        const uint32_t key = tally->touched.items[i];
        if (key)
            top_rows_add(&top, reading->most_rows,
                         (struct timed_key){tally->rows.items[key].total_us, key, 1});
    }
    add_rows(reading->blocks, kind ? "," : "[", &top, kind == SPAN_PASS ? NULL : &reading->lists[kind]);
    tally_reset(tally);
    free(top.rows.items);
}

static void add_unit(struct reading *reading, const struct report_unit *unit, uint32_t key)
{
    for (size_t i = 0; i < unit->compiles.count; i++) {
        for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
            read_spans(reading, &unit->compiles.items[i].compile, kind);
        for (size_t n = 0; n < COUNT_OF(broken_down); n++)
            bulk_breakdown_end_compile(&reading->bulks[n], key);
    }
    buffer_format(&reading->blocks->json, "%s\"%u\":", key ? "," : "", key);
    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        add_top_of_unit(reading, &reading->of_unit[kind]);
    buffer_add_text(&reading->blocks->json, "]");
}

static void add_subjects(struct reading *reading, struct bulk_breakdown *bulk, const struct report_list *list)
{
    struct blocks *blocks = reading->blocks;
    struct report_list *named = bulk->span_kind == SPAN_FUNCTION ? NULL : &reading->lists[bulk->span_kind];
    bulk_breakdown_finish(bulk);
    buffer_add_text(&blocks->json, "{");
    for (size_t i = 0; i < bulk->subjects.count; i++) {
        const struct bulk_subject *subject = &bulk->subjects.items[i];
        blocks_add_integer(blocks, i ? ",\"" : "\"", subject->key);
        add_rows(blocks, "\":[", &subject->parts[PART_ABOVE], named);
        add_rows(blocks, ",", &subject->parts[PART_BELOW], named);
        add_rows(blocks, ",", &subject->parts[PART_UNITS], NULL);
        buffer_add_text(&blocks->json, "]");
    }
    blocks_finish(blocks, "}", arena_format(list->answer.query.arena, "%s-breakdowns", list->id));
    bulk_breakdown_release(bulk);
}

static void add_event(void *context, uint32_t key, struct slice name)
{
    blocks_add_integer(context, ",\"", key);
    blocks_add_text(context, "\":", name.bytes);
}

void report_add_breakdowns(struct blocks *blocks, const struct selection *selection,
                           const struct report_units *units, struct report_list lists[LIST_COUNT])
{
    struct reading reading = {blocks, selection->database->store, lists,
                              .most_rows =
                                  units->count <= SMALL_BUILD_UNITS ? SMALL_BUILD_ROWS : LARGE_BUILD_ROWS};
    begin_reading(&reading);
    buffer_add_text(&blocks->json, "{");
    for (uint32_t key = 0; key < units->count; key++)
        add_unit(&reading, &units->items[key], key);
    blocks_finish(blocks, "}", "units-breakdowns");
    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        tally_release(&reading.of_unit[kind]);
    for (size_t i = 0; i < COUNT_OF(broken_down); i++)
        add_subjects(&reading, &reading.bulks[i], &lists[broken_down[i]]);
    buffer_add_text(&blocks->json, "{\"0\":\"\"");
    store_visit_names(reading.store, SPAN_PASS, 0, add_event, blocks);
    blocks_finish(blocks, "}", "pass-names");
}
