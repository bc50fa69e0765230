/* cJSON keeps no positions, so it reads only the strings here. */
#include "formats/budget.h"

#include "buildtally/json.h"

#include <inttypes.h>

enum { MOST_DIGITS = 18 };

struct parser {
    struct slice text;
    const char *at;
    uint32_t line;
    struct budget *budget;
    struct arena *arena;
    struct error *err;
};

/* The keys that an object may have, and what reads the value of the one at a position among them. */
struct object_kind {
    const char *const *keys;
    const char *listed;
    bool (*read_value)(struct parser *parser, size_t key, void *object);
};

__attribute__((format(printf, 3, 4))) static bool fail(struct parser *parser, uint32_t line,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(parser->arena, format, arguments);
    va_end(arguments);
    return error_set(parser->err, ERROR_BAD_INPUT, BUDGET_FILE ":%" PRIu32 ": %s", line, cause);
}

static char peek(struct parser *parser)
{
    for (; *parser->at && strchr(" \t\r\n", *parser->at); parser->at++)
        parser->line += *parser->at == '\n';
    return *parser->at;
}

static bool take(struct parser *parser, char wanted)
{
    const bool is_there = peek(parser) == wanted;
    parser->at += is_there;
    return is_there;
}

static bool is_at_end(struct parser *parser)
{
    return !peek(parser) && parser->at == parser->text.bytes + parser->text.length;
}

static bool fail_expecting(struct parser *parser, const char *expected)
{
    enum { MOST_SHOWN = 24 };
    if (!peek(parser))
        return fail(parser, parser->line, "expected %s, but %s", expected,
                    is_at_end(parser) ? "the file ends" : "found a NUL byte; save the file as UTF-8");
    const size_t length = 1 + strcspn(parser->at + 1, " \t\r\n,:]}");
    return fail(parser, parser->line, "expected %s, but found '%.*s'", expected,
                (int)min_i64((int64_t)length, MOST_SHOWN), parser->at);
}

static bool read_string(struct parser *parser, const char *expected, const char **value)
{
    if (peek(parser) != '"')
        return fail_expecting(parser, expected);
    const char *end = NULL;
    cJSON *json = cJSON_ParseWithLengthOpts(parser->at, strcspn(parser->at, "\r\n"), &end, false);
    *value = arena_string(parser->arena, cJSON_GetStringValue(json));
    cJSON_Delete(json);
    if (!*value)
        return fail(parser, parser->line, "a string is not closed, or has a bad escape");
    parser->at = end;
    return true;
}

static bool read_pattern(struct parser *parser, struct budget_pattern *pattern)
{
    const bool ok = read_string(parser, "a pattern in quotes", &pattern->text);
    pattern->line = parser->line;
    return ok;
}

static bool read_limit(struct parser *parser, enum limit_kind kind)
{
    peek(parser);
    const size_t digits = strspn(parser->at, "0123456789");
    if (!digits || digits > MOST_DIGITS || !strchr(" \t\r\n,]}", parser->at[digits]))
        return fail_expecting(parser, "a whole number of lines");
    VECTOR_PUSH(&parser->budget->limits,
                (struct line_limit){.kind = kind,
                                    .most = strtoll(parser->at, NULL, 10),
                                    .line = parser->line,
                                    .offset = (size_t)(parser->at - parser->text.bytes),
                                    .length = digits});
    parser->at += digits;
    return true;
}

/* `seen` has a bit for each key. */
static bool read_member(struct parser *parser, const struct object_kind *kind, void *object, uint32_t *seen)
{
    const char *key = "";
    if (!read_string(parser, "a key in quotes", &key))
        return false;
    size_t index = 0;
    while (kind->keys[index] && !text_same(kind->keys[index], key))
        index++;
    if (!kind->keys[index])
        return fail(parser, parser->line, "unknown key '%s'; the keys here are %s", key, kind->listed);
    if (*seen >> index & 1)
        return fail(parser, parser->line, "'%s' is given twice", key);
    *seen |= 1U << index;
    return take(parser, ':') ? kind->read_value(parser, index, object) : fail_expecting(parser, "':'");
}

static bool read_object(struct parser *parser, const struct object_kind *kind, void *object)
{
    uint32_t seen = 0;
    if (!take(parser, '{'))
        return fail_expecting(parser, "an object in { }");
    if (take(parser, '}'))
        return true;
    do {
        if (!read_member(parser, kind, object, &seen))
            return false;
    } while (take(parser, ','));
    return take(parser, '}') || fail_expecting(parser, "',' or '}'");
}

static bool read_forbid_value(struct parser *parser, size_t key, void *object)
{
    enum { HEADER, FROM };
    struct forbid_rule *rule = object;
    return key == FROM ? read_pattern(parser, &rule->from)
                       : read_string(parser, "a string", key == HEADER ? &rule->header : &rule->why);
}

static bool read_forbid(struct parser *parser, uint32_t line)
{
    const struct object_kind kind = {ANY_OF("header", "from", "why"), "header, from and why",
                                     read_forbid_value};
    struct forbid_rule rule = {0};
    if (!read_object(parser, &kind, &rule))
        return false;
    if (!rule.header || !rule.from.text)
        return fail(parser, line, "this rule lacks '%s'", rule.header ? "from" : "header");
    const bool is_enclosed = *rule.header == '<' || *rule.header == '"';
    const size_t length = strlen(rule.header);
    if (!length ||
        (is_enclosed && (length <= 2 || rule.header[length - 1] != (*rule.header == '<' ? '>' : '"'))))
        return fail(parser, line, "'%s' is no header; write it like <regex> or src/big.h", rule.header);
    rule.name = is_enclosed ? arena_copy(parser->arena, rule.header + 1, length - 2) : rule.header;
    VECTOR_PUSH(&parser->budget->forbidden, rule);
    return true;
}

static bool read_max_lines_value(struct parser *parser, size_t key, void *pattern)
{
    enum { IN, TOTAL };
    return key == IN ? read_pattern(parser, pattern)
                     : read_limit(parser, key == TOTAL ? LIMIT_TOTAL : LIMIT_EACH);
}

static bool read_max_lines(struct parser *parser, uint32_t line)
{
    const struct object_kind kind = {ANY_OF("in", "total", "each"), "in, total and each",
                                     read_max_lines_value};
    struct budget *budget = parser->budget;
    const size_t first = budget->limits.count;
    struct budget_pattern pattern = {0};
    if (!read_object(parser, &kind, &pattern))
        return false;
    if (!pattern.text || first == budget->limits.count)
        return fail(parser, line, "this rule lacks %s", pattern.text ? "'total' or 'each'" : "'in'");
    for (size_t i = first; i < budget->limits.count; i++)
        budget->limits.items[i].in = pattern;
    return true;
}

static bool read_rules(struct parser *parser, size_t key, void *unused)
{
    static bool (*const readers[])(struct parser *, uint32_t) = {read_forbid, read_max_lines};
    (void)unused;
    if (!take(parser, '['))
        return fail_expecting(parser, "a list of rules in [ ]");
    if (take(parser, ']'))
        return true;
    do {
        peek(parser);
        if (!readers[key](parser, parser->line))
            return false;
    } while (take(parser, ','));
    return take(parser, ']') || fail_expecting(parser, "',' or ']'");
}

bool budget_parse(struct budget *budget, struct slice text, struct arena *arena, struct error *err)
{
    const struct object_kind kind = {ANY_OF("forbid", "max_lines"), "forbid and max_lines", read_rules};
    struct parser parser = {text, text_skip_bom(text.bytes), 1, budget, arena, err};
    *budget = (struct budget){0};
    const bool ok = read_object(&parser, &kind, NULL) &&
                    (is_at_end(&parser) || fail_expecting(&parser, "the end of the file"));
    arena_adopt(arena, budget->forbidden.items);
    arena_adopt(arena, budget->limits.items);
    return ok;
}

void budget_rewrite(const struct budget *budget, struct slice text, const int64_t *values, struct buffer *out)
{
    size_t copied = 0;
    for (size_t i = 0; i < budget->limits.count; i++) {
        const struct line_limit *limit = &budget->limits.items[i];
        buffer_add(out, text.bytes + copied, limit->offset - copied);
        buffer_format(out, "%" PRId64, values[i]);
        copied = limit->offset + limit->length;
    }
    buffer_add(out, text.bytes + copied, text.length - copied);
}
