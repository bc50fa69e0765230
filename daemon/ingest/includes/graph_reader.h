/* Fills an include graph with one compile's files and flags, from the database and the files on disk. Each
 * version and each file is read once. */
#pragma once

#include "analysis/include_graph.h"
#include "analysis/repair/evidence.h"
#include "base/roots.h"
#include "formats/command/include_flags.h"
#include "store/store.h"

struct loaded_lines {
    uint32_t file;
    struct directive_list list;
    bool is_loaded, is_readable;
};

/* Zero it, then set the first fields. */
struct graph_reader {
    struct store *store;
    const struct roots *roots;
    struct arena *arena;
    struct include_graph *graph;
    bool reads_no_files; /* Only stored lines are known then. */

    VECTOR(struct loaded_lines) by_version, on_disk; /* The second is by file. */
    struct ids versions;                             /* Of the current compile. */
    struct header_spans spans;                       /* Likewise. */
    struct include_flags flags;                      /* Likewise, with keys for paths. */
    struct arena flags_arena;
    uint32_t last_file; /* A larger number means damage. */
    int64_t own_files, unreadable_own_files;
    const char *unreadable_example; /* The key of one of those. */
};

/* Clears the graph and adds the files that the compile is known to have read. Sets `spans`, which it does not
 * add. `source` serves where the compile's dependencies are not known. */
void graph_reader_load(struct graph_reader *reader, const struct compile *compile, uint32_t source);
/* Only sets `spans`. */
void graph_reader_load_spans(struct graph_reader *reader, int64_t compile);
/* Adds a file to the graph as it is now, unless the graph has it. */
void graph_reader_add_file(struct graph_reader *reader, uint32_t file);
/* The file's lines as they are now. */
struct loaded_lines graph_reader_on_disk(struct graph_reader *reader, uint32_t file);
/* Appends the text of the file with this key. False if it cannot be read or is no text. Safe on any thread.
 */
bool graph_reader_read_text(const struct graph_reader *reader, const char *key, struct buffer *text);
/* Leaves the graph. */
void graph_reader_release(struct graph_reader *reader);
