/* Feeds the include graph one unit at a time, after it has learnt from them all. */
#pragma once

#include "analysis/include_costs.h"
#include "buildtally/reply.h"
#include "commands/database.h"
#include "ingest/includes/graph_reader.h"

/* A graph is quicker to load without what its files cost. */
enum graph_use { GRAPH_SHAPE, GRAPH_COSTS };

struct include_loader {
    const struct database *database;
    const struct state_entries *units;
    enum graph_use use;
    struct arena *arena;
    struct include_graph graph;
    struct include_costs costs;
    struct graph_reader reader;
};

/* Goes through all units once, so that the graph can learn from them. Texts go to `arena`. */
void include_loader_open(struct include_loader *loader, const struct database *database,
                         const struct state_entries *units, enum graph_use use, struct arena *arena);
/* The linked graph of the unit at this position. It lasts until the next call. */
struct include_graph *include_loader_load(struct include_loader *loader, uint32_t unit);
void include_loader_close(struct include_loader *loader);

/* Fails, with a hint, if no dependencies or no sources are known. Leaves a note if only some are. */
bool include_loader_check(const struct include_loader *loader, struct reply *reply, struct error *err);
/* The file's lines as they are now. */
struct loaded_lines include_loader_on_disk(struct include_loader *loader, uint32_t file);
/* Appends the text of the file with this key. False if it cannot be read or is no text. */
bool include_loader_read_text(const struct include_loader *loader, const char *key, struct buffer *text);
