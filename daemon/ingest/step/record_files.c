#include "ingest/step/record_files.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "buildtally/format.h"

#include <dirent.h>
#include <unistd.h>

enum { MOST_NOTES = 20 };
#define ORPHAN_LIFETIME_US (INT64_C(24) * 3600 * SECOND_US)

/* Even the vector belongs to `arena`. A directory that is not there is empty. */
static struct strings list_files(const char *directory, struct arena *arena)
{
    struct strings paths = {0};
    DIR *listing = opendir(directory);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(&paths, path_join(arena, directory, entry->d_name));
    if (listing)
        (void)closedir(listing);
    arena_adopt(arena, (void *)paths.items);
    return paths;
}

/* Younger files may be those of a step that is still running. */
static void delete_orphans(const char *directory, struct arena *arena)
{
    const struct strings paths = list_files(directory, arena);
    for (size_t i = 0; i < paths.count; i++)
        if (text_ends(paths.items[i], STEP_RECORD_EXTENSION))
            return;
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (file_signature(paths.items[i], &status) &&
            file_mtime_ns(&status) / 1000 < clock_epoch_us() - ORPHAN_LIFETIME_US)
            (void)unlink(paths.items[i]);
    }
}

void record_files_open(struct record_files *files, const char *database)
{
    struct arena arena = {0};
    text_replace(&files->directory, arena_format(&arena, "%s-steps", database));
    delete_orphans(files->directory, &arena);
    arena_release(&arena);
}

bool record_files_holds(const struct record_files *files, const char *path)
{
    const char *name = path_below(files->directory, path);
    return name && *name && !strchr(name, '/');
}

static void take_file(struct record_files *files, const char *path)
{
    if (path && record_files_holds(files, path))
        text_set_add(&files->taken, path, &files->arena);
}

static bool read_record(struct record_files *files, const char *path, struct step_record *record,
                        struct arena *arena)
{
    struct buffer text = {0};
    struct error err = {0};
    const bool is_read = file_read(path, 0, &text, &err);
    const bool ok = is_read && step_record_parse(record, buffer_slice(&text), arena, &err);
    free(text.items);
    /* A failure such as too many open files says nothing of the file, so it is read again later. */
    if (is_read)
        take_file(files, path);
    if (!ok) {
        const char *note =
            arena_format(arena, "a step is left out, since its record cannot be read: %s", err.message);
        log_line("%s", note);
        record_files_add_note(files, note);
        return false;
    }
    take_file(files, record->depfile);
    for (size_t i = 0; i < record->traces.count; i++)
        take_file(files, record->traces.items[i]);
    return true;
}

static int compare_ends(const void *a, const void *b)
{
    return compare_i64(((const struct step_record *)a)->ended_us, ((const struct step_record *)b)->ended_us);
}

struct step_records record_files_take(struct record_files *files, struct arena *arena)
{
    struct step_records records = {0};
    const struct strings paths = list_files(files->directory, arena);
    for (size_t i = 0; i < paths.count; i++) {
        struct step_record record;
        const char *path = paths.items[i];
        if (text_ends(path, STEP_RECORD_EXTENSION) && !map_get(&files->taken.numbers, digest_text(path)) &&
            read_record(files, path, &record, arena))
            VECTOR_PUSH(&records, record);
    }
    VECTOR_SORT(&records, compare_ends);
    arena_adopt(arena, records.items);
    return records;
}

void record_files_delete_taken(struct record_files *files)
{
    /* A record goes before its traces. One that stays is read again, and known by its time. */
    const struct strings paths = text_set_finish(&files->taken, &files->arena);
    for (size_t i = 0; i < paths.count; i++)
        (void)unlink(paths.items[i]);
    files->taken = (struct text_set){0};
    arena_release(&files->arena);
}

void record_files_add_note(struct record_files *files, const char *note)
{
    if (note && files->notes.texts.count < MOST_NOTES)
        text_set_add(&files->notes, note, &files->notes_arena);
}

void record_files_forget_notes(struct record_files *files)
{
    (void)text_set_finish(&files->notes, &files->notes_arena);
    files->notes = (struct text_set){0};
    arena_release(&files->notes_arena);
}

struct strings record_files_take_notes(struct record_files *files, struct arena *arena)
{
    const struct strings *kept = &files->notes.texts;
    const struct strings notes = {arena_alloc(arena, kept->count, sizeof *notes.items), kept->count,
                                  kept->count};
    for (size_t i = 0; i < notes.count; i++)
        notes.items[i] = arena_string(arena, kept->items[i]);
    record_files_forget_notes(files);
    return notes;
}

void record_files_release(struct record_files *files)
{
    record_files_forget_notes(files);
    (void)text_set_finish(&files->taken, &files->arena);
    arena_release(&files->arena);
    free(files->directory);
    *files = (struct record_files){0};
}
