#include "commands/advice/directives.h"

#include "buildtally/file.h"
#include "formats/source.h"
#include "store/names.h"
#include "store/versions.h"

#include <inttypes.h>

struct directives directives_begin(const struct database *database, struct arena *arena)
{
    struct directives directives = {.database = database, .arena = arena};
    VECTOR_EXTEND(&directives.all, 1);
    return directives;
}

void directives_release(struct directives *directives)
{
    free(directives->all.items);
    free(directives->lists.items);
    free(directives->files.items);
    free(directives->versions.items);
    map_release(&directives->by_place);
    map_release(&directives->bases);
}

static uint32_t number_base(struct directives *directives, const char *path)
{
    return map_intern(&directives->bases, digest_text(path_base(path)),
                      (uint32_t)directives->bases.count + 1);
}

const struct included_file *directives_file(struct directives *directives, uint32_t file)
{
    VECTOR_EXTEND(&directives->files, (size_t)file + 1);
    struct included_file *known = &directives->files.items[file];
    if (!known->key) {
        const char *key = store_name(directives->database->store, SPAN_HEADER, file, directives->arena);
        known->key = key ? key : "";
        known->base = number_base(directives, known->key);
        known->is_own = key && key_is_in_source(key);
        known->is_project = key_is_project(known->key);
        directives->own_files += known->is_own;
    }
    return known;
}

static struct directive make_directive(struct directives *directives, uint32_t file,
                                       const struct include_line *include)
{
    struct arena *arena = directives->arena;
    const char *written = arena_copy(arena, include->name.bytes, include->name.length);
    const char *name = path_sure_end(arena, written);
    const char *folder = path_parent(arena, directives_file(directives, file)->key);
    const bool looks_beside = include->spelling.bytes[0] == '"' && !include->is_next;
    return (struct directive){
        .file = file,
        .line = include->line,
        .spelling = arena_copy(arena, include->spelling.bytes, include->spelling.length),
        .name = name,
        .beside = looks_beside ? path_tidy(arena, path_join(arena, folder, written)) : NULL,
        .base = number_base(directives, name),
        .is_next = include->is_next,
        .is_conditional = include->is_conditional};
}

static struct directive_list add_list(struct directives *directives, uint32_t file, const char *lines)
{
    struct directive_list list = {(uint32_t)directives->lists.count, 0, true, true, false};
    for (struct include_line include; source_next_include(&lines, &include); list.count++) {
        const struct digest place =
            digest_of(include.spelling.bytes, include.spelling.length, (uint64_t)file << 32 | include.line);
        const uint32_t number = map_intern(&directives->by_place, place, (uint32_t)directives->all.count);
        if (number == directives->all.count)
            VECTOR_PUSH(&directives->all, make_directive(directives, file, &include));
        VECTOR_PUSH(&directives->lists, number);
        list.has_conditions |= include.is_conditional;
    }
    return list;
}

bool directives_read_file(const struct directives *directives, const char *key, struct buffer *text)
{
    const char *path = roots_locate(&directives->database->layout.roots, key, directives->arena);
    struct error ignored; /* Such files are counted, and answers say how many there are. */
    return path && !text_ends_any(key, (const char *const[]){".pch", ".gch", ".pcm", NULL}) &&
           file_read(path, 0, text, &ignored);
}

static struct directive_list read_list(struct directives *directives, uint32_t file)
{
    struct directive_list list = {.is_loaded = true};
    struct buffer content = {0};
    struct buffer lines = {0};
    if (directives_read_file(directives, directives_file(directives, file)->key, &content)) {
        source_list_includes(buffer_text(&content), &lines);
        list = add_list(directives, file, buffer_text(&lines));
    }
    free(content.items);
    free(lines.items);
    return list;
}

struct directive_list directives_on_disk(struct directives *directives, uint32_t file)
{
    if (directives_file(directives, file)->on_disk.is_loaded)
        return directives->files.items[file].on_disk;
    const struct directive_list list = read_list(directives, file);
    struct included_file *known = &directives->files.items[file];
    known->on_disk = list;
    if (!list.is_known && known->is_own) {
        directives->unreadable_own_files++;
        directives->unreadable_example =
            directives->unreadable_example ? directives->unreadable_example : known->key;
    }
    return list;
}

const struct included_version *directives_of_version(struct directives *directives, uint32_t version)
{
    VECTOR_EXTEND(&directives->versions, (size_t)version + 1);
    struct included_version *known = &directives->versions.items[version];
    if (!known->lines.is_loaded) {
        struct arena arena = {0};
        struct version stored;
        store_version(directives->database->store, version, &stored, &arena);
        known->file = stored.file;
        known->lines = stored.hash == HASH_UNKNOWN ? directives_on_disk(directives, stored.file)
                                                   : add_list(directives, stored.file, stored.includes);
        arena_release(&arena);
    }
    return known;
}

const char *directive_place(const struct directives *directives, const struct directive *directive)
{
    return arena_format(directives->arena, "%s:%" PRIu32, directives->files.items[directive->file].key,
                        directive->line);
}
