#include "ingest/versions.h"

#include "buildtally/file.h"
#include "formats/source.h"
#include "store/file_writes.h"
#include "store/versions.h"

/* Anything larger is a precompiled header, a module or embedded data. */
enum { SOURCE_MAX_BYTES = 16 << 20 };

void versions_next_round(struct versions *versions)
{
    versions->round++;
}

void versions_next_build(struct versions *versions)
{
    versions->first_round_of_build = ++versions->round;
    versions->history_began_us = 0; /* An open build has no sure start. */
}

static uint32_t read_version(struct versions *versions, uint32_t file, const char *path)
{
    struct error ignored; /* A file that cannot be read has unknown content. */
    struct stat status;
    versions->content.count = versions->includes.count = 0;
    if (!file_read(path, 0, &versions->content, &ignored) ||
        file_signature(path, &status) != versions->files.items[file].signature)
        return 0;
    struct version version = {.file = file, .hash = source_hash(&versions->content)};
    version.lines = source_list_includes(buffer_text(&versions->content), &versions->includes);
    version.includes = buffer_text(&versions->includes);
    return store_intern_version(versions->names->store, &version);
}

static void note_write(struct versions *versions, uint32_t file, int64_t written_us)
{
    struct store *store = versions->names->store;
    if (!versions->history_began_us)
        versions->history_began_us = store_history_began_us(store);
    if (versions->history_began_us && written_us > versions->history_began_us)
        store_add_file_write(store, (struct file_write){written_us, file});
}

static void check_file(struct versions *versions, uint32_t file, int64_t when_us)
{
    struct arena arena = {0};
    struct known_file *known = &versions->files.items[file];
    const char *key = names_file_key(versions->names, file);
    const char *path = roots_locate(versions->names->roots, key, &arena);
    struct stat status = {0};
    const int64_t signature = path ? file_signature(path, &status) : 0;
    const bool is_readable = signature && status.st_size <= SOURCE_MAX_BYTES;
    if (signature != known->signature) {
        known->version = 0;
        note_write(versions, file, file_mtime_ns(&status) / 1000);
    }
    known->signature = signature;
    known->modified_us = is_readable ? file_mtime_ns(&status) / 1000 : INT64_MAX;
    known->checked_in = versions->round + 1;
    known->is_project = !path_is_absolute(key);
    if (!known->version && known->modified_us <= when_us &&
        !(known->version = read_version(versions, file, path)))
        known->modified_us = INT64_MAX;
    arena_release(&arena);
}

uint32_t versions_of(struct versions *versions, uint32_t file, int64_t when_us)
{
    VECTOR_EXTEND(&versions->files, (size_t)file + 1);
    struct known_file *known = &versions->files.items[file];
    const bool is_checked =
        known->checked_in > (known->is_project ? versions->round : versions->first_round_of_build);
    if (!is_checked || (!known->version && known->modified_us <= when_us))
        check_file(versions, file, when_us);
    if (known->modified_us <= when_us)
        return known->version;
    if (!known->unknown_version)
        known->unknown_version =
            store_intern_version(versions->names->store, &(struct version){.file = file});
    return known->unknown_version;
}

void versions_release(struct versions *versions)
{
    free(versions->files.items);
    free(versions->content.items);
    free(versions->includes.items);
    *versions = (struct versions){.names = versions->names};
}
