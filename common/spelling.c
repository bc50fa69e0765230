#include "buildtally/spelling.h"

#include <ctype.h>

enum { MOST_ARGUMENTS = 5 };

/* In a default, $0 and $1 are the first two arguments, and $K is the first made const. */
struct standard_template {
    const char *name;
    const char *defaults[MOST_ARGUMENTS];
};

#define ALLOCATOR "std::allocator<$0>"
#define PAIR_ALLOCATOR "std::allocator<std::pair<$K, $1>>"
#define TRAITS "std::char_traits<$0>"

static const struct standard_template standard_templates[] = {
    {"basic_string", {NULL, TRAITS, ALLOCATOR}},
    {"vector", {NULL, ALLOCATOR}},
    {"unique_ptr", {NULL, "std::default_delete<$0>"}},
    {"map", {NULL, NULL, "std::less<$0>", PAIR_ALLOCATOR}},
    {"multimap", {NULL, NULL, "std::less<$0>", PAIR_ALLOCATOR}},
    {"set", {NULL, "std::less<$0>", ALLOCATOR}},
    {"multiset", {NULL, "std::less<$0>", ALLOCATOR}},
    {"unordered_map", {NULL, NULL, "std::hash<$0>", "std::equal_to<$0>", PAIR_ALLOCATOR}},
    {"unordered_multimap", {NULL, NULL, "std::hash<$0>", "std::equal_to<$0>", PAIR_ALLOCATOR}},
    {"unordered_set", {NULL, "std::hash<$0>", "std::equal_to<$0>", ALLOCATOR}},
    {"unordered_multiset", {NULL, "std::hash<$0>", "std::equal_to<$0>", ALLOCATOR}},
    {"deque", {NULL, ALLOCATOR}},
    {"list", {NULL, ALLOCATOR}},
    {"forward_list", {NULL, ALLOCATOR}},
    {"queue", {NULL, "std::deque<$0>"}},
    {"stack", {NULL, "std::deque<$0>"}},
    {"priority_queue", {NULL, "std::vector<$0>", "std::less<$0>"}},
    {"basic_string_view", {NULL, TRAITS}},
    {"basic_istream", {NULL, TRAITS}},
    {"basic_ostream", {NULL, TRAITS}},
    {"basic_iostream", {NULL, TRAITS}},
    {"basic_ifstream", {NULL, TRAITS}},
    {"basic_ofstream", {NULL, TRAITS}},
    {"basic_fstream", {NULL, TRAITS}},
    {"basic_istringstream", {NULL, TRAITS, ALLOCATOR}},
    {"basic_ostringstream", {NULL, TRAITS, ALLOCATOR}},
    {"basic_stringstream", {NULL, TRAITS, ALLOCATOR}},
    {"basic_regex", {NULL, "std::regex_traits<$0>"}},
};

/* A bracket that is open. Positions are in the output. */
struct bracket {
    const struct standard_template *standard; /* NULL for any other template, and for a parenthesis. */
    char opener;
    size_t argument_count, starts[MOST_ARGUMENTS];
};

struct speller {
    struct buffer *out;
    VECTOR(struct bracket) open;
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool take(struct slice *text, struct slice start)
{
    if (text->length < start.length || memcmp(text->bytes, start.bytes, start.length) != 0)
        return false;
    *text = (struct slice){text->bytes + start.length, text->length - start.length};
    return true;
}

/* Whether the first `length` bytes of the output end with `std::` as a whole scope. */
static bool ends_with_std(const struct buffer *out, size_t length)
{
    const size_t std = strlen("std::");
    return length >= std && memcmp(out->items + length - std, "std::", std) == 0 &&
           (length == std ||
            !(is_word_byte(out->items[length - std - 1]) || out->items[length - std - 1] == ':'));
}

static struct slice last_word(const struct buffer *out)
{
    size_t start = out->count;
    while (start && is_word_byte(out->items[start - 1]))
        start--;
    return (struct slice){out->items + start, out->count - start};
}

static const struct standard_template *find_standard(const struct buffer *out, struct slice word)
{
    const bool is_standard = word.length && ends_with_std(out, out->count - word.length);
    for (size_t i = 0; is_standard && i < COUNT_OF(standard_templates); i++)
        if (word.bytes[0] == standard_templates[i].name[0] && slice_is(word, standard_templates[i].name))
            return &standard_templates[i];
    return NULL;
}

static struct slice argument_of(const struct buffer *out, const struct bracket *bracket, size_t i)
{
    const size_t end = i + 1 < bracket->argument_count ? bracket->starts[i + 1] - strlen(", ") : out->count;
    return (struct slice){out->items + bracket->starts[i], end - bracket->starts[i]};
}

/* clang puts `const` before a type, and the demangler after it. */
static bool take_const(struct slice *text, struct slice type)
{
    struct slice rest = *text;
    if (!take(&rest, slice_of("const ")) || !take(&rest, type))
        return take(text, type) && (take(text, slice_of(" const")) || take(text, slice_of("const")));
    *text = rest;
    return true;
}

static bool ends_with_default(const struct buffer *out, const struct bracket *bracket)
{
    const char *pattern = bracket->standard->defaults[bracket->argument_count - 1];
    struct slice rest = argument_of(out, bracket, bracket->argument_count - 1);
    for (const char *at = pattern; at && *at; at += *at == '$' ? 2 : 1) {
        const struct slice part =
            *at == '$' ? argument_of(out, bracket, at[1] == '1') : (struct slice){at, 1};
        if (!(*at == '$' && at[1] == 'K' ? take_const(&rest, part) : take(&rest, part)))
            return false;
    }
    return pattern && !rest.length;
}

/* `basic_string<char` becomes `string`. */
static bool use_alias(struct buffer *out, const struct bracket *bracket)
{
    const char *name = bracket->standard->name;
    if (!text_starts(name, "basic_") || bracket->argument_count != 1 ||
        !slice_is(argument_of(out, bracket, 0), "char"))
        return false;
    out->count = bracket->starts[0] - strlen("<") - strlen(name);
    buffer_add_text(out, name + strlen("basic_"));
    return true;
}

static void close_arguments(struct buffer *out, struct bracket *bracket)
{
    while (bracket->standard && ends_with_default(out, bracket))
        out->count = bracket->starts[--bracket->argument_count] - strlen(", ");
    if (!bracket->standard || !use_alias(out, bracket))
        VECTOR_PUSH(out, '>');
}

static void open_bracket(struct speller *speller, char opener)
{
    struct buffer *out = speller->out;
    const struct slice word = opener == '<' ? last_word(out) : (struct slice){0};
    const bool is_operator =
        opener == '<' && (slice_is(word, "operator") || (out->count && out->items[out->count - 1] == '<'));
    if (!is_operator)
        VECTOR_PUSH(&speller->open, (struct bracket){find_standard(out, word), opener, 1, {out->count + 1}});
    VECTOR_PUSH(out, opener);
}

/* `at` is a bracket, a comma or an underscore. Returns the position after what it took. */
static const char *take_mark(struct speller *speller, const char *at)
{
    static const char *const inline_namespaces[] = {"__cxx11::", "__1::", "__ndk1::"};
    struct buffer *out = speller->out;
    struct bracket *top = speller->open.count ? &speller->open.items[speller->open.count - 1] : NULL;
    for (size_t i = 0; *at == '_' && at[1] == '_' && i < COUNT_OF(inline_namespaces); i++)
        if (text_starts(at, inline_namespaces[i]) && ends_with_std(out, out->count))
            return at + strlen(inline_namespaces[i]);
    if (*at == '<' || *at == '(') {
        open_bracket(speller, *at);
    } else if (top && top->opener == '<' && *at == '>' && at[-1] != '-') {
        out->count -= at[-1] == ' ' && at[-2] == '>'; /* The demangler writes `> >`. */
        close_arguments(out, top);
        speller->open.count--;
    } else if (top && top->standard && *at == ',' && at[1] == ' ' && top->argument_count < MOST_ARGUMENTS) {
        buffer_add_text(out, ", ");
        top->starts[top->argument_count++] = out->count;
        return at + strlen(", ");
    } else {
        speller->open.count -= top && top->opener == '(' && *at == ')';
        VECTOR_PUSH(out, *at);
    }
    return at + 1;
}

void spelling_shorten(const char *text, struct buffer *out)
{
    static const bool is_mark[UINT8_MAX + 1] = {
        ['\0'] = true, ['<'] = true, ['>'] = true, ['('] = true, [')'] = true, [','] = true, ['_'] = true};
    struct speller speller = {out, {0}};
    out->count = 0;
    VECTOR_RESERVE(out, strlen(text) + 1); /* It never grows. */
    for (const char *at = text; *at;) {
        while (!is_mark[(uint8_t)*at])
            out->items[out->count++] = *at++;
        at = *at ? take_mark(&speller, at) : at;
    }
    free(speller.open.items);
}

const char *spelling_of(const char *text, struct arena *arena)
{
    if (!strstr(text, "std::") && !strstr(text, "> >"))
        return text;
    struct buffer out = {0};
    spelling_shorten(text, &out);
    const char *copy = arena_copy(arena, out.items, out.count);
    free(out.items);
    return copy;
}

/* A sentence in a table has its names between backticks. */
const char *spelling_of_cell(const char *text, enum column_type type, struct arena *arena)
{
    return type == COLUMN_NAME || strchr(text, '`') ? spelling_of(text, arena) : text;
}

static void spell_table(struct table *table, struct arena *arena)
{
    for (size_t i = 0; i < table->cells.count; i++) {
        struct cell *cell = &table->cells.items[i];
        if (cell->kind == CELL_TEXT)
            cell->text = spelling_of_cell(cell->text, table->columns[i % table->column_count].type, arena);
    }
}

void spelling_apply(struct reply *reply)
{
    for (struct block *block = reply->blocks.items; block < VECTOR_END(&reply->blocks); block++) {
        if (block->table)
            spell_table(block->table, &reply->arena);
        else if (block->kind == BLOCK_TITLE || block->kind == BLOCK_TEXT)
            block->text = spelling_of(block->text, &reply->arena);
    }
}
