/* One pass over the outermost level of a name, which copies it without its template arguments. */
#include "model/symbol/symbol.h"
#include "model/symbol/syntax.h"

struct walk {
    struct buffer *plain;   /* The name so far, without arguments and parameters. */
    const char *start;      /* Where the name starts, after any return type. */
    const char *part;       /* The start of its last part. */
    size_t first_scope_end; /* In `plain`. */
    bool is_in_conversion;  /* After `operator `, where a type follows and nothing else. */
};

static const char *copy(struct walk *walk, const char *at, const char *end)
{
    buffer_add(walk->plain, at, (size_t)(end - at));
    return end;
}

/* All before `at` was a return type, or words such as `virtual thunk to`. */
static const char *restart(struct walk *walk, const char *at)
{
    walk->plain->count = 0;
    *walk = (struct walk){.plain = walk->plain, .start = at, .part = at};
    return at;
}

static const char *begin_part(struct walk *walk, const char *colons)
{
    if (walk->part == walk->start)
        walk->first_scope_end = walk->plain->count;
    walk->is_in_conversion = false;
    walk->part = copy(walk, colons, colons + 2);
    return walk->part;
}

static const char *take_operator(struct walk *walk, const char *at, const char *word_end)
{
    const char *end = copy(walk, at, syntax_skip_operator(word_end, false));
    walk->is_in_conversion = end == word_end || *word_end == '"';
    return text_starts(end, " <") ? end + 1 : end;
}

static const char *take_word(struct walk *walk, const char *at)
{
    const char *end = at;
    while (syntax_is_word_byte(*end))
        end++;
    const struct slice word = {at, (size_t)(end - at)};
    if (slice_is(word, "operator"))
        return take_operator(walk, at, end);
    if (slice_is(word, "friend") && *end == ' ') /* `A<int>::friend f` is a constrained friend of A. */
        end++;
    if ((slice_is(word, "decltype") || slice_is(word, "__vector")) && end[*end == ' '] == '(')
        end = syntax_skip_parentheses(end + (*end == ' '));
    return copy(walk, at, end);
}

static const char *skip_qualifiers(const char *at)
{
    while ((*at == ' ' && !text_starts(at, " requires ")) || *at == '&' || (*at >= 'a' && *at <= 'z'))
        at++;
    return at;
}

/* Parameters end the name, unless the function is the scope of something local. NULL at the end. */
static const char *take_parameters(struct walk *walk, const char *at)
{
    const char *end = skip_qualifiers(syntax_skip_parentheses(at));
    if (*end != '#' && !text_starts(end, "::"))
        return NULL;
    buffer_add_text(walk->plain, "()");
    return *end == '#' ? end : begin_part(walk, end); /* A `#` follows in `{lambda(int)#1}`. */
}

static const char *take_parenthesis(struct walk *walk, const char *at)
{
    if (syntax_is_label(at) && (at == walk->part || walk->is_in_conversion))
        return copy(walk, at, syntax_skip_parentheses(at));
    if (at == walk->start) /* `void (*name(int))(char)` returns a pointer to a function. */
        return restart(walk, at + 1);
    if (!walk->is_in_conversion || at[-1] != ' ')
        return take_parameters(walk, at);
    const char *end = syntax_skip_parentheses(at); /* `operator void (*)(int)` */
    return copy(walk, at, *end == '(' ? syntax_skip_parentheses(end) : end);
}

static const char *skip_past(const char *at, char closer)
{
    at = strchrnul(at, closer);
    return *at ? at + 1 : at;
}

/* Returns the next position, or NULL where the name proper ends. */
static const char *take(struct walk *walk, const char *at)
{
    switch (*at) {
    case '<':
        buffer_add_text(walk->plain, "<$>");
        return syntax_skip_arguments(at);
    case '(':
        return take_parenthesis(walk, at);
    case '[':
        return text_starts(at, "[abi:") ? skip_past(at, ']') : copy(walk, at, skip_past(at, ']'));
    case '{':
        return copy(walk, at, text_starts(at, "{lambda") ? at + 1 : skip_past(at, '}'));
    case ':':
        return at[1] == ':' && !walk->is_in_conversion ? begin_part(walk, at) : copy(walk, at, at + 1);
    case ' ':
    case '*':
    case '&':
        if (text_starts(at, " [clone "))
            return NULL;
        return walk->is_in_conversion ? copy(walk, at, at + 1) : restart(walk, at + 1);
    default:
        return syntax_is_word_byte(*at) ? take_word(walk, at) : copy(walk, at, at + 1);
    }
}

void symbol_groups(struct slice name, struct buffer *scratch, struct slice groups[SYMBOL_GROUP_COUNT])
{
    struct walk walk = {.plain = scratch};
    for (const char *at = restart(&walk, name.bytes); at && *at;)
        at = take(&walk, at);

    groups[SYMBOL_TEMPLATE] = scratch->count ? buffer_slice(scratch) : name;
    groups[SYMBOL_CLASS] = groups[SYMBOL_NAMESPACE] = slice_of("(global)");
    if (walk.first_scope_end) {
        groups[SYMBOL_CLASS] = (struct slice){walk.start, (size_t)(walk.part - walk.start) - strlen("::")};
        groups[SYMBOL_NAMESPACE] = (struct slice){scratch->items, walk.first_scope_end};
    }
}
