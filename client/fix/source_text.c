#include "fix/source_text.h"

#include "buildtally/file.h"

#include <ctype.h>

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* What follows the `#`, or "" for a line that is no directive. */
static const char *directive_of(const char *line)
{
    line = skip_blanks(line);
    return *line == '#' ? skip_blanks(line + 1) : "";
}

/* Past white space and comments. */
static const char *skip_comments(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (text_starts(text, "//"))
            text = next_line(text);
        else if (text_starts(text, "/*") && strstr(text + 2, "*/"))
            text = strstr(text + 2, "*/") + 2;
        else
            return text;
    }
}

static uint32_t line_of(const char *text, const char *at)
{
    uint32_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

static bool has_guard_macro(const char *text)
{
    const char *first = skip_comments(text_skip_bom(text));
    return text_starts(directive_of(first), "if") &&
           text_starts(directive_of(skip_comments(next_line(first))), "define");
}

bool source_lacks_guard(struct patch *patch, const char *file)
{
    struct error unfit;
    const char *text = !path_is_absolute(file) && text_ends_any(file, ANY_OF(".h", ".hh", ".hpp", ".hxx"))
                           ? patch_original(patch, file, &unfit)
                           : NULL;
    return text && !has_guard_macro(text) && !strstr(text, "pragma once");
}

/* After the comment that the file opens with, which a blank line or a directive ends. */
void source_add_guard(struct patch *patch, const char *file)
{
    struct error unfit;
    const char *text = patch_original(patch, file, &unfit);
    if (text)
        patch_add(patch, (struct line_edit){file, line_of(text, skip_comments(text_skip_bom(text))), true,
                                            "#pragma once\n\n"});
}

const char *source_included_at(const char *text, uint32_t line, struct arena *arena)
{
    for (text = text_skip_bom(text); line > 1; line--)
        text = next_line(text);
    const char *directive = directive_of(text);
    const char *name = text_starts(directive, "include") ? skip_blanks(directive + strlen("include")) : "";
    const size_t length = *name == '<' || *name == '"' ? strcspn(name + 1, ">\"\n") + 2 : 0;
    return length && name[length - 1] && name[length - 1] != '\n' ? arena_copy(arena, name, length) : NULL;
}

uint32_t source_place_for_include(const char *text)
{
    const char *place = skip_comments(text_skip_bom(text));
    int depth = has_guard_macro(text) ? -1 : 0;
    for (const char *line = place; *directive_of(line); line = skip_comments(next_line(line))) {
        const char *directive = directive_of(line);
        depth += text_starts(directive, "if") - text_starts(directive, "endif");
        if (depth <= 0 && text_starts(directive, "include"))
            place = next_line(line);
    }
    return *place ? line_of(text, place) : LINE_AT_END;
}

bool source_has_branches(const char *text)
{
    int conditions = 0;
    for (const char *line = text_skip_bom(text); *line; line = next_line(line))
        conditions += text_starts(directive_of(line), "if");
    return conditions > has_guard_macro(text);
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (word_length(at) == strlen(word) && (at == text || !word_length(at - 1)))
            return true;
    return false;
}

/* Such as "class Name;" for the head "class EXPORT Name final : Base"; or NULL. */
static const char *declaration_of(const char *head, const char *user, struct arena *arena)
{
    const struct slice key = {head, word_length(head)};
    const char *name = NULL;
    if (!slice_is(key, "class") && !slice_is(key, "struct"))
        return NULL;
    for (const char *at = skip_comments(head + key.length); word_length(at);
         at = skip_comments(at + word_length(at)))
        if (!slice_is((struct slice){at, word_length(at)}, "final"))
            name = arena_copy(arena, at, word_length(at));
    return name && has_word(user, name) ? arena_format(arena, "%.*s %s;\n", (int)key.length, head, name)
                                        : NULL;
}

static const char *in_namespaces(const char *declaration, const struct strings *scopes, struct arena *arena)
{
    for (size_t i = scopes->count; declaration && i-- > 0;)
        declaration =
            scopes->items[i] ? arena_format(arena, "%s {\n%s}\n", scopes->items[i], declaration) : NULL;
    return declaration ? declaration : "";
}

const char *source_forward_declarations(const char *header, const char *user, struct arena *arena)
{
    struct strings scopes = {0}; /* The heads of open namespaces, and NULL for other braces. */
    const char *declarations = "";
    const char *head = NULL;
    for (const char *at = skip_comments(header); *at;
         at = skip_comments(*at == '#' ? next_line(at) : at + 1)) {
        head = head || *at == '#' ? head : at;
        if (head && *at == '{') {
            const char *name =
                text_starts(head, "namespace ") ? skip_blanks(head + strlen("namespace")) : "{";
            declarations = arena_format(arena, "%s%s", declarations,
                                        in_namespaces(declaration_of(head, user, arena), &scopes, arena));
            VECTOR_PUSH(&scopes, *name == '{' ? NULL
                                              : arena_format(arena, "namespace %.*s",
                                                             (int)strcspn(name, " \t\r\n{"), name));
        }
        scopes.count -= *at == '}' && scopes.count;
        head = strchr("{};", *at) ? NULL : head;
    }
    free((void *)scopes.items);
    return declarations;
}
