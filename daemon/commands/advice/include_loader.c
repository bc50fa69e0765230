#include "commands/advice/include_loader.h"

#include "buildtally/format.h"
#include "commands/advice/dependencies.h"
#include "store/compiles.h"
#include "store/names.h"

struct loaded_lines include_loader_on_disk(struct include_loader *loader, uint32_t file)
{
    return graph_reader_on_disk(&loader->reader, file);
}

bool include_loader_read_text(const struct include_loader *loader, const char *key, struct buffer *text)
{
    return graph_reader_read_text(&loader->reader, key, text);
}

static void load_nodes(struct include_loader *loader, const struct state_entry *unit)
{
    graph_reader_load(&loader->reader, &unit->compile, unit->source_id);
    for (size_t i = 0; i < loader->reader.spans.count; i++)
        include_graph_add_span(&loader->graph, &loader->reader.spans.items[i]);
}

void include_loader_open(struct include_loader *loader, const struct database *database,
                         const struct state_entries *units, enum graph_use use, struct arena *arena)
{
    struct store *store = database->store;
    const uint32_t last_template = store_last_name(store, SPAN_TEMPLATE);
    *loader =
        (struct include_loader){database,
                                units,
                                use,
                                arena,
                                .graph.directives = directives_begin(arena),
                                .reader = {store, &database->layout.roots, arena, .graph = &loader->graph,
                                           .reads_no_files = database->reads_no_files}};
    for (const struct state_entry *unit = units->items; unit < VECTOR_END(units); unit++) {
        load_nodes(loader, unit);
        include_graph_learn(&loader->graph);
        if (use == GRAPH_COSTS &&
            !include_costs_learn(&loader->costs, &loader->graph,
                                 store_spans(store, unit->compile.id, SPAN_TEMPLATE), last_template))
            store_report_damage(store);
    }
}

struct include_graph *include_loader_load(struct include_loader *loader, uint32_t unit)
{
    assert(unit < loader->units->count);
    load_nodes(loader, &loader->units->items[unit]);
    include_graph_link(&loader->graph);
    if (loader->use == GRAPH_COSTS)
        include_costs_price(&loader->costs, &loader->graph, unit);
    return &loader->graph;
}

void include_loader_close(struct include_loader *loader)
{
    include_graph_release(&loader->graph);
    include_costs_release(&loader->costs);
    graph_reader_release(&loader->reader);
}

bool include_loader_check(const struct include_loader *loader, struct reply *reply, struct error *err)
{
    const char *root = loader->database->layout.roots.source;
    if (!dependencies_check(loader->units, reply, err))
        return false;
    if (loader->reader.unreadable_own_files == loader->reader.own_files) {
        error_set(err, ERROR_MISSING,
                  "the #include lines are not known: that needs the sources, which were in '%s'",
                  root ? root : "?");
        return error_hint(err, "say where they are now with --source-root DIR");
    }
    if (loader->reader.unreadable_own_files)
        reply_say(reply, BLOCK_NOTE,
                  "cannot read %s, such as '%s'; a line there may keep in a header that seems to go",
                  format_plural(loader->reader.unreadable_own_files, "source file").text,
                  loader->reader.unreadable_example);
    return true;
}
