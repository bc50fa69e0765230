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

/* The first run of #includes, as far as they are outside any #if. */
static struct strings leading_includes(const char *text)
{
    struct strings lines = {0};
    int depth = has_guard_macro(text) ? -1 : 0;
    for (const char *line = skip_comments(text_skip_bom(text)); *directive_of(line);
         line = skip_comments(next_line(line))) {
        const char *directive = directive_of(line);
        depth += text_starts(directive, "if") - text_starts(directive, "endif");
        if (depth <= 0 && text_starts(directive, "include"))
            VECTOR_PUSH(&lines, line);
    }
    return lines;
}

static uint32_t place_at(const char *text, const char *at)
{
    return *at ? line_of(text, at) : LINE_AT_END;
}

uint32_t source_place_after_includes(const char *text)
{
    const struct strings lines = leading_includes(text);
    const char *place =
        lines.count ? next_line(lines.items[lines.count - 1]) : skip_comments(text_skip_bom(text));
    free((void *)lines.items);
    return place_at(text, place);
}

static const char *name_in(const char *include)
{
    return include + strcspn(include, "<\"\n");
}

/* Projects keep <vector>, <stdio.h> and "own.h" apart. */
static bool are_alike(const char *a, const char *b)
{
    return *a == *b && (a[1 + strcspn(a + 1, ".>\"\n")] == '.') == (b[1 + strcspn(b + 1, ".>\"\n")] == '.');
}

/* The first line stays first, as it is often the source's own header or the project's configuration. */
uint32_t source_place_for_include(const char *text, const char *include)
{
    const struct strings lines = leading_includes(text);
    const char *name = name_in(include);
    const char *place = NULL;
    for (size_t i = lines.count; i-- > 0;) {
        const char *other = name_in(lines.items[i]);
        if (!are_alike(name, other))
            continue;
        const bool goes_before = strcmp(name, other) < 0 && (i || *other == '<');
        place = goes_before ? lines.items[i] : place ? place : next_line(lines.items[i]);
        if (!goes_before)
            break;
    }
    free((void *)lines.items);
    return place ? place_at(text, place) : source_place_after_includes(text);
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

/* It joins the declarations before it where those are in the same namespaces. */
static const char *add_declaration(const char *list, const char *declaration, const struct strings *scopes,
                                   struct arena *arena)
{
    const char *opening = "";
    const char *closing = "";
    for (size_t i = 0; i < scopes->count; i++) {
        if (!scopes->items[i])
            return list;
        opening = arena_format(arena, "%s%s {\n", opening, scopes->items[i]);
        closing = arena_format(arena, "%s}\n", closing);
    }
    const char *last = list; /* The start of the last block. */
    for (const char *at = list; (at = strstr(at, "\nnamespace ")); at++)
        last = at[-1] == '{' ? last : at + 1;
    if (*opening && text_starts(last, opening) && !text_starts(last + strlen(opening), "namespace ") &&
        text_ends(list, closing))
        return arena_format(arena, "%.*s%s%s", (int)(strlen(list) - strlen(closing)), list, declaration,
                            closing);
    return arena_format(arena, "%s%s%s%s", list, opening, declaration, closing);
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
            const char *declaration = declaration_of(head, user, arena);
            if (declaration)
                declarations = add_declaration(declarations, declaration, &scopes, arena);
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
