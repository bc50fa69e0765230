#include "fix/patch.h"

#include "buildtally/file.h"

#include <inttypes.h>

enum { CONTEXT_LINES = 3 };

struct diff_line {
    char mark;         /* ' ', '-' or '+'. */
    struct slice text; /* With its ending, if it has one. */
};

struct diff {
    struct diff_line *items;
    size_t count, capacity;
};

static const struct original *find_original(const struct patch *patch, const char *file)
{
    for (size_t i = 0; i < patch->originals.count; i++)
        if (text_same(patch->originals.items[i].file, file))
            return &patch->originals.items[i];
    return NULL;
}

const char *patch_original(struct patch *patch, const char *file, struct error *err)
{
    const struct original *known = find_original(patch, file);
    if (known)
        return known->text;
    struct buffer content = {0};
    const char *path = path_join(patch->arena, patch->root, file);
    const bool is_read = file_read(path, 0, &content, err);
    const char *text = arena_adopt(patch->arena, buffer_text(&content));
    if (!is_read)
        return NULL;
    if (!text_same(path_below(patch->root, path_resolve(patch->arena, path)), file) ||
        strlen(text) != content.count || strpbrk(file, "\t\n\"\\")) {
        error_set(err, ERROR_BAD_INPUT, "cannot patch '%s', which is not a plain text file of the project",
                  file);
        return NULL;
    }
    VECTOR_PUSH(&patch->originals, (struct original){arena_string(patch->arena, file), text});
    return text;
}

void patch_add(struct patch *patch, struct line_edit edit)
{
    VECTOR_PUSH(&patch->edits, edit);
}

static struct slice first_line(const char *text)
{
    const char *end = strchrnul(text, '\n');
    return (struct slice){text, (size_t)(end - text) + (*end != '\0')};
}

static bool has_ending(struct slice line)
{
    return line.length && line.bytes[line.length - 1] == '\n';
}

static const char *ending_of(const char *text)
{
    const struct slice line = first_line(text);
    return has_ending(line) && line.length > 1 && text[line.length - 2] == '\r' ? "\r\n" : "\n";
}

static void add_lines(struct diff *diff, const char *text, const char *ending, struct arena *arena)
{
    const struct diff_line last = diff->count ? diff->items[diff->count - 1] : (struct diff_line){0};
    if (*text && last.mark == ' ' && !has_ending(last.text)) {
        diff->items[diff->count - 1].mark = '-';
        VECTOR_PUSH(diff,
                    (struct diff_line){'+', slice_of(arena_format(arena, "%.*s%s", (int)last.text.length,
                                                                  last.text.bytes, ending))});
    }
    for (text = text_replace_all(text, "\n", ending, arena); *text; text += first_line(text).length)
        VECTOR_PUSH(diff, (struct diff_line){'+', first_line(text)});
}

/* The text that goes before the line, or in its place. */
static const char *text_at(const struct patch *patch, const char *file, uint32_t line, bool *is_removed,
                           struct arena *arena)
{
    const char *text = "";
    for (const struct line_edit *edit = patch->edits.items; edit < VECTOR_END(&patch->edits); edit++) {
        if (edit->line != line || !text_same(edit->file, file))
            continue;
        text = arena_format(arena, "%s%s", text, edit->text);
        *is_removed |= !edit->is_insertion;
    }
    return text;
}

static struct diff diff_of(const struct patch *patch, const struct original *original, bool keeps_numbers,
                           struct arena *arena)
{
    struct diff diff = {0};
    const char *ending = ending_of(original->text);
    const char *rest = text_skip_bom(original->text);
    const char *start = original->text;
    bool is_removed = false;
    for (uint32_t line = 1; *rest; line++, start = rest) {
        is_removed = false;
        const char *text = text_at(patch, original->file, line, &is_removed, arena);
        if (keeps_numbers && (*text || is_removed))
            text = arena_format(arena, "%s#line %" PRIu32 "\n", text, line + is_removed);
        const struct slice old = first_line(rest);
        const struct slice whole = {start, (size_t)(rest - start) + old.length};
        const bool moves_bom = start != rest && (*text || is_removed);
        if (is_removed || moves_bom)
            VECTOR_PUSH(&diff, (struct diff_line){'-', whole});
        add_lines(&diff, moves_bom ? arena_format(arena, "\xEF\xBB\xBF%s", *text ? text : "\n") : text,
                  ending, arena);
        if (!is_removed)
            VECTOR_PUSH(&diff, moves_bom ? (struct diff_line){'+', old} : (struct diff_line){' ', whole});
        rest += old.length;
    }
    add_lines(&diff, text_at(patch, original->file, LINE_AT_END, &is_removed, arena), ending, arena);
    arena_adopt(arena, diff.items);
    return diff;
}

static bool write_if_changed(const char *path, struct slice wanted, struct error *err)
{
    struct buffer present = {0};
    const bool ok = file_read(path, 0, &present, err) &&
                    (slice_is(wanted, buffer_text(&present)) || file_replace(path, wanted, err));
    free(present.items);
    return ok;
}

bool patch_apply(const struct patch *patch, const char *copy, bool keeps_numbers, struct error *err)
{
    struct arena arena = {0};
    struct buffer text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < patch->originals.count; i++) {
        const struct diff diff = diff_of(patch, &patch->originals.items[i], keeps_numbers, &arena);
        text.count = 0;
        for (const struct diff_line *line = diff.items; line < VECTOR_END(&diff); line++)
            if (line->mark != '-')
                buffer_add(&text, line->text.bytes, line->text.length);
        ok = write_if_changed(path_join(&arena, copy, patch->originals.items[i].file), buffer_slice(&text),
                              err);
    }
    free(text.items);
    arena_release(&arena);
    return ok;
}

static size_t count_without(const struct diff *diff, size_t start, size_t end, char mark)
{
    size_t count = 0;
    for (size_t i = start; i < end; i++)
        count += diff->items[i].mark != mark;
    return count;
}

uint32_t patch_original_line(const struct patch *patch, const char *file, uint32_t line)
{
    const struct original *original = find_original(patch, file);
    if (!original)
        return line;
    const struct diff diff = diff_of(patch, original, true, patch->arena);
    for (size_t i = 0; i < diff.count; i++)
        if (diff.items[i].mark != '-' && !--line)
            return diff.items[i].mark == ' ' ? (uint32_t)count_without(&diff, 0, i + 1, '+') : 0;
    return 0;
}

static void write_hunk(const struct diff *diff, size_t start, size_t end, struct buffer *out)
{
    const size_t old_count = count_without(diff, start, end, '+');
    const size_t new_count = count_without(diff, start, end, '-');
    buffer_format(out, "@@ -%zu,%zu +%zu,%zu @@\n", count_without(diff, 0, start, '+') + (old_count > 0),
                  old_count, count_without(diff, 0, start, '-') + (new_count > 0), new_count);
    for (const struct diff_line *line = diff->items + start; line < diff->items + end; line++)
        buffer_format(out, "%c%.*s%s", line->mark, (int)line->text.length, line->text.bytes,
                      has_ending(line->text) ? "" : "\n\\ No newline at end of file\n");
}

static void write_file(const struct diff *diff, const char *file, struct buffer *out)
{
    const char *name_end = strchr(file, ' ') ? "\t" : "";
    bool has_header = false;
    for (size_t i = 0; i < diff->count; i++) {
        if (diff->items[i].mark == ' ')
            continue;
        if (!has_header)
            buffer_format(out, "diff --git a/%s b/%s\n--- a/%s%s\n+++ b/%s%s\n", file, file, file, name_end,
                          file, name_end);
        has_header = true;
        const size_t start = i > CONTEXT_LINES ? i - CONTEXT_LINES : 0;
        for (size_t next = i + 1; next < diff->count && next <= i + 2 * CONTEXT_LINES + 1; next++)
            i = diff->items[next].mark == ' ' ? i : next;
        write_hunk(diff, start, i + 1 + CONTEXT_LINES < diff->count ? i + 1 + CONTEXT_LINES : diff->count,
                   out);
    }
}

void patch_write_diff(const struct patch *patch, struct buffer *out)
{
    struct arena arena = {0};
    for (size_t i = 0; i < patch->originals.count; i++) {
        const struct diff diff = diff_of(patch, &patch->originals.items[i], false, &arena);
        write_file(&diff, patch->originals.items[i].file, out);
    }
    arena_release(&arena);
}

void patch_release(struct patch *patch)
{
    free(patch->edits.items);
    free(patch->originals.items);
}
