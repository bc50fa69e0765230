#include "trial/overlay.h"

#include "buildtally/file.h"
#include "buildtally/json.h"
#include "buildtally/recorder.h"

#include <inttypes.h>
#include <unistd.h>

/* An edited line includes a stub that holds the replacement, and that the overlay puts beside the edited
 * file. So any replacement takes one line, and the depfile shows whether the compiler reached it. */
#define STUB_NAME "buildtally-edit-%zu.h"

struct overlay {
    struct scratch *scratch;
    const char *name;
    const struct edit *edits;
    size_t count;
    cJSON *roots;
};

/* Returns `count` where the line has no edit. */
static size_t find_edit(const struct overlay *overlay, const char *path, int64_t line)
{
    size_t i = 0;
    while (i < overlay->count && (overlay->edits[i].line != line || !text_same(overlay->edits[i].path, path)))
        i++;
    return i;
}

/* Only the header's name is replaced, so comments that start or end on the line stay intact. */
static void add_edited_line(struct slice line, size_t number, struct buffer *out)
{
    const char *end = line.bytes + line.length;
    const char *hash = memchr(line.bytes, '#', line.length);
    const char *opening = hash ? hash + strcspn(hash, "<\"\n") : end;
    const char *closing =
        opening < end ? memchr(opening + 1, *opening == '<' ? '>' : '"', (size_t)(end - opening - 1)) : NULL;
    if (closing) {
        buffer_add(out, line.bytes, (size_t)(hash - line.bytes));
        buffer_format(out, "#include \"" STUB_NAME "\"", number);
    }
    const char *rest = closing ? closing + 1 : line.bytes;
    buffer_add(out, rest, (size_t)(end - rest));
}

static void edit_text(const struct overlay *overlay, const char *path, struct slice text, struct buffer *out)
{
    const char *end = text.bytes + text.length;
    int64_t line_number = 1;
    for (const char *line = text.bytes; line < end; line_number++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const size_t length = (size_t)((newline ? newline + 1 : end) - line);
        const size_t number = find_edit(overlay, path, line_number);
        if (number < overlay->count)
            add_edited_line((struct slice){line, length}, number, out);
        else
            buffer_add(out, line, length);
        line += length;
    }
}

static void add_root(cJSON *roots, const char *path, const char *copy)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "type", "file");
    cJSON_AddStringToObject(root, "name", path);
    cJSON_AddStringToObject(root, "external-contents", copy);
    cJSON_AddItemToArray(roots, root);
}

/* The edit's path at position 0, and then its aliases. */
static const char *path_of(const struct edit *edit, size_t position)
{
    return position ? edit->aliases.items[position - 1] : edit->path;
}

static bool write_copy(const struct overlay *overlay, const char *path, const char *copy, struct error *err)
{
    struct buffer text = {0};
    struct buffer edited = {0};
    bool ok = file_read(path, 0, &text, err);
    if (ok) {
        edit_text(overlay, path, buffer_slice(&text), &edited);
        ok = file_replace(copy, buffer_slice(&edited), err);
    }
    free(text.items);
    free(edited.items);
    return ok;
}

/* #line makes an error in the replacement name the edited file. */
static bool write_stub(const struct edit *edit, const char *stub, struct error *err)
{
    struct buffer text = {0};
    if (edit->replacement) {
        buffer_format(&text, "#line %" PRId64 " \"", edit->line);
        for (const char *at = edit->path; *at; at++)
            buffer_format(&text, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        buffer_format(&text, "\"\n%s\n", edit->replacement);
    }
    const bool ok = file_replace(stub, buffer_slice(&text), err);
    free(text.items);
    return ok;
}

/* One file must have one copy, as `#pragma once` tells files apart by their inodes. */
static size_t first_of_file(const struct overlay *overlay, const char *path)
{
    size_t first = 0;
    while (!text_same(overlay->edits[first].path, path))
        first++;
    return first;
}

static bool add_edit(const struct overlay *overlay, size_t number, struct error *err)
{
    struct arena *arena = &overlay->scratch->arena;
    const struct edit *edit = &overlay->edits[number];
    const size_t first = first_of_file(overlay, edit->path);
    const char *copy = arena_format(arena, "%s/%s-%zu", overlay->scratch->directory, overlay->name, first);
    const char *stub_name = arena_format(arena, STUB_NAME, number);
    const char *stub = path_join(arena, overlay->scratch->directory, stub_name);
    for (size_t i = 0; i <= edit->aliases.count; i++)
        add_root(overlay->roots, path_of(edit, i), copy);
    /* The stub must be found from every name that any edit gives the file. */
    for (const struct edit *other = overlay->edits; other < overlay->edits + overlay->count; other++)
        for (size_t i = 0; text_same(other->path, edit->path) && i <= other->aliases.count; i++)
            add_root(overlay->roots, path_join(arena, path_parent(arena, path_of(other, i)), stub_name),
                     stub);
    return write_stub(edit, stub, err) && (first < number || write_copy(overlay, edit->path, copy, err));
}

const char *overlay_list_path(const char *overlay, struct arena *arena)
{
    return arena_format(arena, "%s.list", overlay);
}

static bool write_list(const cJSON *roots, const char *path, struct error *err)
{
    struct buffer list = {0};
    const cJSON *root = NULL;
    cJSON_ArrayForEach (root, roots)
        for (const char *const *key = ANY_OF("name", "external-contents"); *key; key++)
            buffer_add(&list, json_text_of(root, *key), strlen(json_text_of(root, *key)) + 1);
    const bool ok = file_replace(path, buffer_slice(&list), err);
    free(list.items);
    return ok;
}

bool overlay_link_library(struct scratch *scratch, struct error *err)
{
    struct arena *arena = &scratch->arena;
    const char *prefix = path_parent(arena, path_parent(arena, path_resolve(arena, "/proc/self/exe")));
    const char *library = path_join(arena, prefix, "lib/buildtally/overlay/" OVERLAY_LIBRARY);
    if (strpbrk(scratch->directory, " :$"))
        return error_set(err, ERROR_USAGE, "trying with GCC needs a TMPDIR with no space, ':' or '$'");
    if (!file_exists(library))
        return error_set(err, ERROR_MISSING, "trying with GCC needs '%s', which is missing", library);
    return symlink(library, path_join(arena, scratch->directory, OVERLAY_LIBRARY)) == 0 ||
           error_system(err, "cannot link to '%s'", library);
}

const char *overlay_write(struct scratch *scratch, const char *name, const struct edits *edits, size_t count,
                          struct error *err)
{
    const char *path = arena_format(&scratch->arena, "%s/%s.json", scratch->directory, name);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", 0);
    cJSON_AddFalseToObject(json, "use-external-names");
    const struct overlay overlay = {scratch, name, edits->items, count,
                                    cJSON_AddArrayToObject(json, "roots")};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_edit(&overlay, i, err);
    ok = ok && write_list(overlay.roots, overlay_list_path(path, &scratch->arena), err);
    struct buffer text = {0};
    json_append(&text, json);
    ok = ok && file_replace(path, buffer_slice(&text), err);
    free(text.items);
    return ok ? path : NULL;
}

/* Ends the depfile's next path in place, without its escapes. NULL after the last. */
static const char *next_dependency(char **rest)
{
    char *at = *rest;
    while (*at == ' ' || *at == '\n' || text_starts(at, "\\\n"))
        at++;
    char *const path = at;
    char *out = at;
    for (; *at && *at != ' ' && *at != '\n'; at++) {
        at += text_starts(at, "\\ ") || text_starts(at, "\\#") || text_starts(at, "$$");
        *out++ = *at;
    }
    *rest = at + (*at != '\0');
    *out = '\0';
    return *path ? path : NULL;
}

static enum overlay_use use_of(const struct edit *edit, size_t number, const char *path, const char *real,
                               struct arena *arena)
{
    if (text_same(path_base(path), arena_format(arena, STUB_NAME, number)))
        return OVERLAY_LINE_REACHED;
    for (size_t i = 0; i <= edit->aliases.count; i++)
        if (text_same(path, path_of(edit, i)))
            return OVERLAY_LINE_SKIPPED;
    return text_same(real, edit->path) ? OVERLAY_BYPASSED : OVERLAY_FILE_UNREAD;
}

bool overlay_find_uses(const struct edits *edits, const char *directory, const char *depfile,
                       enum overlay_use *uses, struct error *err)
{
    struct arena arena = {0};
    struct buffer text = {0};
    const bool ok = file_read(depfile, 0, &text, err);
    const char *start = path_resolve(&arena, directory);
    char *rest = buffer_text(&text);
    memset(uses, 0, edits->count * sizeof *uses);
    for (const char *dependency = NULL; (dependency = next_dependency(&rest));) {
        const char *path = path_join(&arena, start, dependency);
        const char *tidy = path_tidy(&arena, path);
        const char *real = path_resolve(&arena, path);
        for (size_t i = 0; i < edits->count; i++) {
            const enum overlay_use use = use_of(&edits->items[i], i, tidy, real, &arena);
            uses[i] = use > uses[i] ? use : uses[i];
        }
    }
    free(text.items);
    arena_release(&arena);
    return ok;
}
