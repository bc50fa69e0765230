#include "formats/source.h"

#include "base/map.h"
#include "buildtally/file.h"
#include "formats/tokens.h"

#include <ctype.h>
#include <inttypes.h>

enum { FLAG_NEXT = 1, FLAG_CONDITIONAL = 2 };

int64_t source_hash(struct buffer *content)
{
    char *text = buffer_text(content);
    char *kept = memchr(text, '\r', content->count);
    if (kept) {
        for (const char *at = kept; at < text + content->count; at++)
            if (at[0] != '\r' || at[1] != '\n')
                *kept++ = *at;
        content->count = (size_t)(kept - text);
    }
    return (int64_t)(digest_of(text, content->count, 0).low | 1);
}

struct scan {
    const char *text;
    struct buffer *out;
    int64_t line, code_lines;
    int32_t dead_from;       /* The value of `open_conditions` just inside an `#if 0`; else 0. */
    int32_t open_conditions; /* Not counting the guard. */
    bool may_find_guard;     /* Until the first directive that is no #pragma. */
    struct slice guard;      /* The macro that the file's first directive tests for being undefined. */
    bool is_in_guard, defines_guard;
};

/* Also skips block comments and line splices, which count as blanks. */
static const char *skip_blanks(const char *at)
{
    for (;;) {
        while (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v')
            at++;
        const char *end = *at == '\\' || (at[0] == '/' && at[1] == '*') ? tokens_skip_gap(at, at) : at;
        if (end == at)
            return at;
        at = end;
    }
}

static void read_include(struct scan *scan, const char *at, bool is_next)
{
    if (scan->dead_from || (*at != '<' && *at != '"'))
        return;
    const size_t length = 1 + strcspn(at + 1, *at == '<' ? ">\n" : "\"\n");
    const int flags = (is_next ? FLAG_NEXT : 0) | (scan->open_conditions > 0 ? FLAG_CONDITIONAL : 0);
    if (at[length] && at[length] != '\n' && length < UINT16_MAX)
        buffer_format(scan->out, "%" PRId64 " %d %.*s\n", scan->line, flags, (int)length + 1, at);
}

static struct slice word_at(const char *at)
{
    struct slice word = {at, 0};
    while (isalnum((unsigned char)at[word.length]) || at[word.length] == '_')
        word.length++;
    return word;
}

/* The X of `#ifndef X` or of `#if !defined(X)` with no other term; else an empty slice. */
static struct slice undefined_macro(struct slice directive, const char *at)
{
    if (slice_is(directive, "ifndef"))
        return word_at(at);
    if (!slice_is(directive, "if") || *at != '!' || !slice_is(word_at(skip_blanks(at + 1)), "defined"))
        return (struct slice){at, 0};
    at = skip_blanks(at + 1) + strlen("defined");
    const struct slice macro = word_at(at + strspn(at, " \t("));
    at = macro.bytes + macro.length;
    return strchr("/\r\n", at[strspn(at, " \t)")]) ? macro : (struct slice){at, 0};
}

static void read_condition(struct scan *scan, struct slice word, const char *rest)
{
    if (scan->may_find_guard)
        scan->guard = undefined_macro(word, rest);
    if (scan->may_find_guard && scan->guard.length)
        scan->is_in_guard = true;
    else
        scan->open_conditions++;
    if (!scan->dead_from && slice_is(word, "if") && *rest == '0' && strchr("/\r\n", *skip_blanks(rest + 1)))
        scan->dead_from = scan->open_conditions;
}

static bool is_guard_macro(const struct scan *scan, struct slice macro)
{
    return macro.length == scan->guard.length && memcmp(macro.bytes, scan->guard.bytes, macro.length) == 0;
}

static void read_directive(struct scan *scan, const char *at)
{
    const struct slice word = word_at(at);
    const char *rest = skip_blanks(at + word.length);
    if (scan->dead_from == scan->open_conditions && (slice_is(word, "endif") || slice_starts(word, "el")))
        scan->dead_from = 0;
    if (slice_starts(word, "include") || slice_is(word, "import")) {
        read_include(scan, rest, slice_is(word, "include_next"));
    } else if (slice_starts(word, "if")) {
        read_condition(scan, word, rest);
    } else if (slice_is(word, "define")) {
        scan->defines_guard |= scan->is_in_guard && is_guard_macro(scan, word_at(rest));
    } else if (slice_is(word, "endif") && scan->open_conditions > 0) {
        scan->open_conditions--;
    } else if (scan->is_in_guard && !scan->open_conditions &&
               (slice_is(word, "endif") || slice_starts(word, "el"))) {
        scan->is_in_guard = false;
        scan->open_conditions = slice_starts(word, "el"); /* A guard's #else is a condition like any other. */
    }
    scan->may_find_guard &= slice_is(word, "pragma");
}

/* As strcspn(), which takes longer to set up than a line takes to scan. */
static const char *skip_plain_code(const char *at)
{
    static const bool stops[UINT8_MAX + 1] = {
        ['\0'] = true, ['\n'] = true, ['/'] = true, ['"'] = true, ['\''] = true, ['\\'] = true};
    while (!stops[(uint8_t)*at])
        at++;
    return at;
}

/* Moves to the end of a line, which comments, raw strings and splices may draw out over several. */
static const char *finish_line(struct scan *scan, const char *at)
{
    while (*(at = skip_plain_code(at)) && *at != '\n') {
        const char *end = tokens_skip_gap(scan->text, at);
        const int64_t newlines = tokens_count_newlines(at, end);
        scan->line += newlines;
        scan->code_lines += *at == '/' || !*end ? 0 : newlines;
        at = end > at ? end : at + 1;
    }
    return at;
}

static struct scan scan_lines(const char *text, struct buffer *out, bool may_find_guard)
{
    struct scan scan = {.text = text, .out = out, .may_find_guard = may_find_guard};
    for (const char *at = text_skip_bom(text); *at; at += *at == '\n') {
        const char *first = skip_blanks(at);
        scan.line += 1 + tokens_count_newlines(at, first);
        scan.code_lines += *first && *first != '\r' && *first != '\n' && (first[0] != '/' || first[1] != '/');
        if (*first == '#')
            read_directive(&scan, skip_blanks(first + 1));
        at = finish_line(&scan, first);
    }
    return scan;
}

/* A leading #ifndef is a guard only if it defines its own macro, which may be as late as its last line. */
int64_t source_list_includes(const char *text, struct buffer *out)
{
    const size_t start = out->count;
    const struct scan scan = scan_lines(text, out, true);
    if (!scan.guard.length || scan.defines_guard)
        return scan.code_lines;
    out->count = start;
    return scan_lines(text, out, false).code_lines;
}

bool source_next_include(const char **list, struct include_line *include)
{
    char *at = NULL;
    include->line = (uint32_t)strtoul(*list, &at, 10);
    const unsigned long flags = strtoul(at, &at, 10);
    const size_t length = strcspn(at, "\n");
    if (length < sizeof " <>" - 1 || !at[length])
        return false;
    include->is_next = flags & FLAG_NEXT;
    include->is_conditional = flags & FLAG_CONDITIONAL;
    include->spelling = (struct slice){at + 1, length - 1};
    include->name = (struct slice){at + 2, length - 3};
    *list = at + length + 1;
    return true;
}

bool source_is_configure_input(const char *path)
{
    static const char *const names[] = {
        "CMakeLists.txt", "meson.build", "meson_options.txt", "meson.options", "Makefile",
        "GNUmakefile",    NULL};
    static const char *const extensions[] = {".cmake", ".mk", ".gn",  ".gni", ".in",
                                             ".proto", ".td", ".fbs", NULL};
    return text_is_any(path_base(path), names) || text_is_any(path + path_stem(path).length, extensions);
}
