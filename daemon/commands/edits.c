#include "commands/edits.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/build_tree.h"
#include "formats/source.h"
#include "ingest/commit/content.h"
#include "ingest/file_times.h"
#include "ingest/project/generators.h"
#include "store/names.h"
#include "store/versions.h"

struct listed_version {
    uint32_t id;
    int64_t hash;
};

struct search {
    struct arena *arena;
    const struct roots *roots;
    int64_t compiled_us; /* When the state's oldest compile began. */
    int64_t traced_ns;   /* When its last compile ended. */
    VECTOR(struct listed_version) listed;
    struct file_times files; /* Theirs, in the same order. */
    struct buffer content;
    struct edits edits;
    struct edited_versions versions;
};

static void list_version(void *context, uint32_t id, int64_t hash, const char *key)
{
    struct search *search = context;
    VECTOR_PUSH(&search->listed, (struct listed_version){id, hash});
    VECTOR_PUSH(&search->files, (struct file_time){.key = arena_string(search->arena, key)});
}

/* Only a file written since the oldest compile is read. One whose hash is not known, because it changed
 * during the build, is judged by its time alone, as ninja does. */
static bool is_edited(struct search *search, struct file_time file, int64_t hash)
{
    struct error unreadable;
    if (!file.written_ns)
        return hash != HASH_UNKNOWN && roots_locate(search->roots, file.key, search->arena);
    if (hash == HASH_UNKNOWN)
        return search->traced_ns && file.written_ns > search->traced_ns;
    search->content.count = 0;
    return file.written_ns / 1000 > search->compiled_us &&
           file_read(roots_locate(search->roots, file.key, search->arena), 0, &search->content,
                     &unreadable) &&
           source_hash(&search->content) != hash;
}

static void check_version(struct search *search, struct listed_version version, struct file_time file)
{
    /* A clean deletes generated files, and changes nothing. */
    if (!is_edited(search, file, version.hash) || !(file.written_ns || key_is_in_source(file.key)))
        return;
    if (search->edits.count++ == 0)
        search->edits.example = file.key;
    VECTOR_EXTEND(&search->versions, (size_t)version.id + 1);
    search->versions.items[version.id] = file.written_ns ? file.written_ns / 1000 : INT64_MAX;
}

static void search_release(struct search *search)
{
    free(search->listed.items);
    free(search->files.items);
    free(search->content.items);
}

static bool has_todays_files(const struct database *database)
{
    const struct roots *roots = &database->layout.roots;
    return !database->exported_path && roots->checkout && text_same(roots->origin, roots->build);
}

static struct search search_state(struct query *query, const struct selection *state,
                                  void (*visit_versions)(struct store *, version_visitor, void *))
{
    const struct database *database = state->database;
    const struct roots *roots = &database->layout.roots;
    struct search search = {query->arena, roots, .compiled_us = INT64_MAX};
    if (!has_todays_files(database) || state->source != ENTRIES_OF_STATE ||
        state->when < store_latest_build(database->store, BUILD_NOW, query->arena).id)
        return search;
    const struct state_entry *newest = NULL;
    struct stat status;
    for (const struct state_entry *unit = state->units.items; unit < VECTOR_END(&state->units); unit++) {
        search.compiled_us = min_i64(search.compiled_us, unit->compile.began_us);
        newest = !newest || unit->compile.began_us > newest->compile.began_us ? unit : newest;
    }
    if (newest && (newest->compile.is_recorded || !newest->compile.traces))
        search.traced_ns = (newest->compile.began_us + newest->compile.total_us) * 1000;
    else if (newest && file_signature(path_join(query->arena, roots->build, newest->trace), &status))
        search.traced_ns = file_mtime_ns(&status);
    visit_versions(database->store, list_version, &search);
    file_times_read(&search.files, roots);
    for (size_t i = 0; i < search.listed.count; i++)
        check_version(&search, search.listed.items[i], search.files.items[i]);
    search_release(&search);
    arena_adopt(query->arena, search.versions.items);
    return search;
}

struct edits edits_find(struct query *query, const struct selection *state)
{
    return search_state(query, state, store_visit_settled_versions).edits;
}

struct edited_versions edits_find_versions(struct query *query, const struct selection *state)
{
    return search_state(query, state, store_visit_versions_in_use).versions;
}

/* Without ninja's graph, the files are those that the build recorded for its commit. */
static void list_recorded_edits(const struct ref *ref, struct strings *paths, struct arena *arena)
{
    struct store *store = ref->database->store;
    struct search search = {arena, .roots = &ref->database->layout.roots};
    struct ids versions = {0};
    store_set(store, ref->build.setup, &versions);
    for (size_t i = 0; i < versions.count; i++) {
        struct version version;
        const char *key =
            store_version(store, versions.items[i], &version, arena) && version.hash != HASH_PRESENT
                ? store_name(store, SPAN_HEADER, version.file, arena)
                : NULL;
        if (key)
            list_version(&search, versions.items[i], version.hash, key);
    }
    file_times_read(&search.files, search.roots);
    for (size_t i = 0; i < search.listed.count; i++)
        if (is_edited(&search, search.files.items[i], search.listed.items[i].hash))
            VECTOR_PUSH(paths, roots_locate(search.roots, search.files.items[i].key, arena));
    free(versions.items);
    search_release(&search);
}

struct strings edits_find_configure_inputs(struct query *query, const struct ref *ref)
{
    const struct roots *roots = &ref->database->layout.roots;
    struct strings paths = {0};
    if (!has_todays_files(ref->database))
        return paths;
    if (file_exists(path_join(query->arena, roots->build, NINJA_MANIFEST)))
        generators_list_edits(roots->build, &paths, query->arena);
    else
        list_recorded_edits(ref, &paths, query->arena);
    for (size_t i = 0; i < paths.count; i++)
        paths.items[i] = key_shown(roots_key(roots, paths.items[i], query->arena),
                                   ref->database->layout.build_prefix, query->arena);
    arena_adopt(query->arena, (void *)paths.items);
    return paths;
}

void edits_add_note(struct query *query, const struct selection *state)
{
    const struct edits edits = edits_find(query, state);
    if (edits.count)
        reply_say(
            query->reply, BLOCK_NOTE,
            "%s changed since the last build, such as '%s'; lines and estimates are of what was compiled",
            format_plural(edits.count, "file").text, edits.example);
}
