#include "trial/overlay.h"

#include "buildtally/file.h"
#include "buildtally/reply.h"

struct overlay {
    const struct cut_lines *cuts;
    bool spares_last;
    const char *marker;
};

static const struct cut_line *find_cut(const struct overlay *overlay, const char *path, int64_t line)
{
    for (size_t i = 0; i < overlay->cuts->count - overlay->spares_last; i++)
        if (overlay->cuts->items[i].line == line && text_same(overlay->cuts->items[i].path, path))
            return &overlay->cuts->items[i];
    return NULL;
}

/* Only the directive goes: lines keep their numbers, and a comment that starts on it still starts. */
static void cut_lines(const struct overlay *overlay, const char *path, struct slice text, struct buffer *out)
{
    const struct cut_line *last = &overlay->cuts->items[overlay->cuts->count - 1];
    const char *end = text.bytes + text.length;
    int64_t number = 1;
    for (const char *line = text.bytes; line < end; number++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *next = newline ? newline + 1 : end;
        const struct cut_line *cut = find_cut(overlay, path, number);
        const char *opening = cut ? line + strcspn(line, "<\"\n") : NULL;
        const char *closing = opening && opening < next ? memchr(opening + 1, *opening == '<' ? '>' : '"',
                                                                 (size_t)(next - opening - 1))
                                                        : NULL;
        if (closing && cut == last)
            buffer_format(out, "#include \"%s\"", overlay->marker);
        line = closing ? closing + 1 : line;
        buffer_add(out, line, (size_t)(next - line));
        line = next;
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

static bool add_file(const struct overlay *overlay, const struct cut_line *cut, const char *copy,
                     cJSON *roots, struct error *err)
{
    struct buffer text = {0};
    struct buffer shorter = {0};
    bool ok = file_read(cut->path, 0, &text, err);
    if (ok) {
        cut_lines(overlay, cut->path, buffer_slice(&text), &shorter);
        ok = file_replace(copy, buffer_slice(&shorter), err);
    }
    add_root(roots, cut->path, copy);
    const cJSON *alias = NULL;
    cJSON_ArrayForEach (alias, cut->aliases)
        if (cJSON_IsString(alias))
            add_root(roots, alias->valuestring, copy);
    free(text.items);
    free(shorter.items);
    return ok;
}

/* One file must have one copy, as `#pragma once` tells files apart by their inodes. */
static size_t first_of_file(const struct cut_lines *cuts, size_t position)
{
    size_t first = 0;
    while (!text_same(cuts->items[first].path, cuts->items[position].path))
        first++;
    return first;
}

const char *overlay_write(struct workshop *workshop, const char *name, const struct cut_lines *cuts,
                          bool spares_last, struct error *err)
{
    struct arena *arena = &workshop->arena;
    const struct overlay overlay = {cuts, spares_last, path_join(arena, workshop->directory, OVERLAY_MARKER)};
    const char *path = arena_format(arena, "%s/%s.json", workshop->directory, name);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", 0);
    cJSON_AddFalseToObject(json, "use-external-names");
    cJSON *roots = cJSON_AddArrayToObject(json, "roots");
    bool ok = file_replace(overlay.marker, slice_of(""), err);
    for (size_t i = 0; ok && i < cuts->count - spares_last; i++)
        ok = add_file(&overlay, &cuts->items[i],
                      arena_format(arena, "%s/%s-%zu", workshop->directory, name, first_of_file(cuts, i)),
                      roots, err);
    struct buffer text = {0};
    json_append(&text, json);
    ok = ok && file_replace(path, buffer_slice(&text), err);
    free(text.items);
    return ok ? path : NULL;
}
