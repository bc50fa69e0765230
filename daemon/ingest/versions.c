#include "ingest/versions.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/source.h"
#include "os/parallel.h"
#include "store/file_writes.h"
#include "store/versions.h"

/* Anything larger is a precompiled header, a module or embedded data. */
enum { SOURCE_MAX_BYTES = 16 << 20 };
enum { LEAST_FILES_PER_THREAD = 8, MOST_FILES_AHEAD = 2048 };

void versions_next_round(struct versions *versions)
{
    versions->round++;
}

void versions_follow_tool(struct versions *versions, pid_t tool)
{
    if (!tool || tool != versions->tool)
        versions->first_round_of_tool = ++versions->round;
    versions->tool = tool;
}

void versions_next_build(struct versions *versions)
{
    versions_follow_tool(versions, 0);
    versions->history_began_us = 0; /* An open build has no sure start. */
}

static void note_write(struct versions *versions, uint32_t file, int64_t written_us)
{
    struct store *store = versions->names->store;
    if (!versions->history_began_us)
        versions->history_began_us = store_history_began_us(store);
    if (versions->history_began_us && written_us > versions->history_began_us)
        store_add_file_write(store, (struct file_write){written_us, file});
}

/* One look at a file. All but the first four fields are what it found. */
struct look {
    uint32_t file;
    const char *key;
    struct known_file known;
    int64_t when_us; /* The content is read only if it is no newer. */

    int64_t signature, written_us;
    bool is_readable;
    struct version version; /* Its hash is HASH_UNKNOWN unless the content was read. */
    struct buffer includes;
};

struct looks {
    struct look *items;
    size_t count, capacity;
    const struct roots *roots;
};

static bool read_content(struct look *look, const char *path)
{
    struct buffer content = {0};
    const bool is_read = file_read_unchanged(path, look->signature, &content);
    if (is_read) {
        look->version = (struct version){.file = look->file, .hash = source_hash(&content)};
        look->version.lines = source_list_includes(buffer_text(&content), &look->includes);
        look->version.includes = buffer_text(&look->includes);
    }
    free(content.items);
    return is_read;
}

/* Changes only its own look, so it runs on any thread. */
static void look_at_file(void *context, size_t index)
{
    const struct looks *looks = context;
    struct look *look = &looks->items[index];
    struct arena arena = {0};
    struct stat status = {0};
    const char *path = roots_locate(looks->roots, look->key, &arena);
    look->signature = path ? file_signature(path, &status) : 0;
    look->written_us = file_mtime_ns(&status) / 1000;
    look->is_readable = look->signature && S_ISREG(status.st_mode) && status.st_size <= SOURCE_MAX_BYTES;
    const bool is_known = look->known.version && look->known.signature == look->signature;
    if (look->is_readable && !is_known && look->written_us <= look->when_us)
        look->is_readable = read_content(look, path);
    arena_release(&arena);
}

static void take_look(struct versions *versions, const struct look *look)
{
    struct known_file *known = &versions->files.items[look->file];
    if (look->signature != known->signature) {
        known->version = 0;
        note_write(versions, look->file, look->written_us);
    }
    known->signature = look->signature;
    known->modified_us = look->is_readable ? look->written_us : INT64_MAX;
    if (look->version.hash != HASH_UNKNOWN)
        known->version = store_intern_version(versions->names->store, &look->version);
}

/* Adds a look, unless what is known of the file will do. */
static void plan_look(struct versions *versions, struct looks *looks, uint32_t file, int64_t when_us)
{
    VECTOR_EXTEND(&versions->files, (size_t)file + 1);
    struct known_file *known = &versions->files.items[file];
    const char *key = names_file_key(versions->names, file);
    const bool is_checked =
        known->checked_in > (path_is_absolute(key) ? versions->first_round_of_tool : versions->round);
    if (is_checked && (known->version || known->modified_us > when_us))
        return;
    VECTOR_PUSH(looks, (struct look){file, key, *known, .when_us = when_us});
    known->checked_in = versions->round + 1;
    known->checked_us = clock_epoch_us();
    known->modified_us = INT64_MAX;
}

static void look_at_files(struct versions *versions, const uint32_t *files, size_t count, int64_t when_us)
{
    struct looks looks = {.roots = versions->names->roots};
    for (size_t i = 0; i < count; i++)
        plan_look(versions, &looks, files[i], when_us);
    parallel_for(looks.count, LEAST_FILES_PER_THREAD, look_at_file, &looks);
    for (struct look *look = looks.items; look < VECTOR_END(&looks); look++) {
        take_look(versions, look);
        free(look->includes.items);
    }
    free(looks.items);
}

void versions_read_ahead(struct versions *versions, const struct ids *files)
{
    for (size_t first = 0; first < files->count; first += MOST_FILES_AHEAD) {
        const size_t left = files->count - first;
        look_at_files(versions, files->items + first, left < MOST_FILES_AHEAD ? left : MOST_FILES_AHEAD,
                      INT64_MAX);
    }
}

static uint32_t known_version(struct versions *versions, uint32_t file, int64_t when_us)
{
    struct known_file *known = &versions->files.items[file];
    if (known->modified_us <= when_us)
        return known->version;
    if (!known->unknown_version)
        known->unknown_version =
            store_intern_version(versions->names->store, &(struct version){.file = file});
    return known->unknown_version;
}

void versions_replace_files(struct versions *versions, struct ids *files, int64_t when_us)
{
    look_at_files(versions, files->items, files->count, when_us);
    for (size_t i = 0; i < files->count; i++)
        files->items[i] = known_version(versions, files->items[i], when_us);
}

uint32_t versions_of(struct versions *versions, uint32_t file, int64_t when_us)
{
    look_at_files(versions, &file, 1, when_us);
    return known_version(versions, file, when_us);
}

int64_t versions_seen_written_us(const struct versions *versions, uint32_t file, int64_t when_us)
{
    const struct known_file *known = file < versions->files.count ? &versions->files.items[file] : NULL;
    return known && known->checked_us > when_us && known->modified_us != INT64_MAX ? known->modified_us : 0;
}

void versions_release(struct versions *versions)
{
    free(versions->files.items);
    *versions = (struct versions){.names = versions->names};
}
