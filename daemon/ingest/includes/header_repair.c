#include "ingest/includes/header_repair.h"

#include "analysis/repair/repair.h"
#include "ingest/includes/graph_reader.h"

/* More would tell little more, and they are read again for each build. */
enum { MOST_WITNESSES = 200 };

struct repair {
    struct units *units;
    struct totals *totals;
    struct include_graph graph;
    struct graph_reader reader;
    struct nesting_evidence evidence;
    struct buffer packed;
    struct arena arena;
};

static bool needs_repair(const struct compile *compile, bool awaits_inputs)
{
    if (compile->inputs)
        return compile->nesting == NESTING_SWAPPED || compile->nesting == NESTING_LACKS_INPUTS;
    return compile->nesting == NESTING_SWAPPED && !awaits_inputs;
}

/* In the order of their paths, so that the sample does not depend on which thread read which trace first. */
static int compare_units(const void *a, const void *b)
{
    return strcmp((*(const struct unit *const *)a)->stored.trace,
                  (*(const struct unit *const *)b)->stored.trace);
}

static void gather_evidence(struct repair *repair)
{
    VECTOR(const struct unit *) witnesses = {0};
    for (size_t i = 0; i < repair->units->count; i++)
        if (repair->units->items[i]->stored.compile.headers_us)
            VECTOR_PUSH(&witnesses, repair->units->items[i]);
    memory_sort((void *)witnesses.items, witnesses.count, sizeof(const struct unit *), compare_units);
    for (size_t i = 0; i < witnesses.count; i += 1 + witnesses.count / MOST_WITNESSES) {
        graph_reader_load_spans(&repair->reader, witnesses.items[i]->stored.compile.id);
        nesting_evidence_add(&repair->evidence, &repair->reader.spans);
    }
    free((void *)witnesses.items);
}

/* Dependencies may list files that are no text, such as a precompiled header, but those have no spans. */
static bool knows_lines(const struct repair *repair)
{
    const struct include_graph *graph = &repair->graph;
    const struct header_spans *spans = &repair->reader.spans;
    for (const struct span *span = spans->items; span < VECTOR_END(spans); span++)
        if (!graph->nodes.items[include_graph_find(graph, span->key)].lines.is_known)
            return false;
    return graph->nodes.items[SOURCE_NODE].lines.is_known;
}

/* -MMD leaves out the system's headers. */
static bool knows_files(const struct include_graph *graph)
{
    return graph->dependency_count == graph->nodes.count;
}

/* A swallowed header has no span here, but is likely to have one in some other unit. */
static void add_files_of_others(struct repair *repair, const struct unit *unit)
{
    if (!repair->evidence.units) {
        gather_evidence(repair);
        graph_reader_load_spans(&repair->reader, unit->stored.compile.id);
    }
    const bool lacks_files = !knows_files(&repair->graph);
    for (size_t i = 0; lacks_files && i < repair->evidence.files.count; i++)
        graph_reader_add_file(&repair->reader, repair->evidence.files.items[i]);
}

static void store_repaired(struct repair *repair, const struct unit *unit)
{
    const struct header_spans *spans = &repair->reader.spans;
    const int64_t id = unit->stored.compile.id;
    struct pack_writer writer = pack_begin(SPAN_HEADER, &repair->packed);
    for (const struct span *span = spans->items; span < VECTOR_END(spans); span++)
        pack_span(&writer, span);
    if (unit->counted.id == id)
        totals_fold_stored(repair->totals, &unit->counted, SPAN_HEADER, -1);
    store_replace_header_spans(repair->reader.store, id, pack_end(&writer));
    if (unit->counted.id == id)
        totals_fold_stored(repair->totals, &unit->counted, SPAN_HEADER, 1);
}

static void repair_unit(struct repair *repair, struct unit *unit)
{
    struct compile *compile = &unit->stored.compile;
    graph_reader_load(&repair->reader, compile, unit->stored.source);
    const bool has_lines = knows_lines(repair);
    const bool needs_others = !has_lines || !knows_files(&repair->graph);
    if (needs_others)
        add_files_of_others(repair, unit);
    include_graph_link(&repair->graph);
    const bool ok =
        repair_header_spans(&repair->graph, needs_others ? &repair->evidence : NULL, &repair->reader.spans);
    if (ok)
        store_repaired(repair, unit);
    compile->nesting = !compile->inputs  ? NESTING_LACKS_INPUTS
                       : ok && has_lines ? NESTING_REPAIRED
                                         : NESTING_LACKS_LINES;
    store_update_compile(repair->reader.store, compile);
}

void header_repair_run(struct units *units, struct totals *totals, bool awaits_inputs)
{
    struct repair repair = {.units = units, .totals = totals};
    repair.graph.directives = directives_begin(&repair.arena);
    repair.reader = (struct graph_reader){units->names->store, &units->files->layout.roots, &repair.arena,
                                          .graph = &repair.graph};
    for (size_t i = 0; i < units->count && !store_failed(repair.reader.store); i++)
        if (needs_repair(&units->items[i]->stored.compile, awaits_inputs))
            repair_unit(&repair, units->items[i]);
    graph_reader_release(&repair.reader);
    include_graph_release(&repair.graph);
    nesting_evidence_release(&repair.evidence);
    free(repair.packed.items);
    arena_release(&repair.arena);
}
