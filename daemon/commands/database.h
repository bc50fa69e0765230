/* A database as one query sees it: a snapshot, with names as they are shown. */
#pragma once

#include "base/text_column.h"
#include "commands/state_cache.h"
#include "model/compile.h"
#include "model/symbol/symbol.h"
#include "store/layout.h"

struct database_cache;

struct database {
    struct store *store;
    struct database_cache *cache;
    struct layout layout;
    const char *exported_path; /* NULL for a build directory's own. */
    bool
        reads_no_files; /* Advice is about the past, so sources and build files of today must not shape it. */
};

/* What rows are grouped by. Headers have one grouping, by directory, which shares its number with
 * GROUP_TEMPLATE. */
enum grouping {
    GROUP_TEMPLATE = SYMBOL_TEMPLATE,
    GROUP_DIRECTORY = SYMBOL_TEMPLATE,
    GROUP_CLASS = SYMBOL_CLASS,
    GROUP_NAMESPACE = SYMBOL_NAMESPACE,
    GROUP_NONE = SYMBOL_GROUP_COUNT
};

/* The display names and their groups, and the current state's entries. All queries of one database share it,
 * on any thread. Each use first brings it up to date. */
struct database_cache *database_cache_create(void);
void database_cache_clear(struct database_cache *cache);
void database_cache_destroy(struct database_cache *cache);
/* Fills the name cache now, so that a later query need not. */
void database_cache_names(const struct database *database);

/* store_entries(), with names. */
struct state_entries database_entries(const struct database *database, enum entry_source source, int64_t when,
                                      struct arena *arena);
/* Demangled, and with paths relative to the source root. "" for a number that names nothing. */
const char *database_name(const struct database *database, enum span_kind kind, uint32_t id,
                          struct arena *arena);
/* Whether a compile's `tool` is GCC, whose traces come from the plugin. */
bool database_is_gcc(const struct database *database, uint32_t tool, struct arena *arena);
/* The same for a name as it is stored, which may be NULL. */
const char *database_show_name(const struct database *database, enum span_kind kind, const char *stored,
                               struct arena *arena);
/* As text_column_visit(), over the shown names of a ranked span kind or of its groups. */
void database_visit_names(const struct database *database, enum span_kind kind, enum grouping grouping,
                          const struct ids *ids, const char *part, text_visitor visit, void *context);
/* The group of each name, by its number. The array belongs to `arena`, and covers every name in the snapshot.
 */
const uint32_t *database_groups(const struct database *database, enum span_kind kind, enum grouping grouping,
                                struct arena *arena);
