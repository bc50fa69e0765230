#include "commands/name_pattern.h"

#include "buildtally/spelling.h"
#include "model/symbol/symbol.h"

#define ELLIPSIS "..."
#define CHAIN_LINK " > "

static bool is_between(const char *text, char opener, char closer)
{
    const size_t length = strlen(text);
    return length > 2 && text[0] == opener && text[length - 1] == closer;
}

static char *without_ends(const char *text, struct arena *arena)
{
    return arena_copy(arena, text + 1, strlen(text) - 2);
}

/* Sentences have a name in backticks or quotes, and advice has it in an #include line. */
static const char *undecorated(const char *text, struct arena *arena)
{
    if (is_between(text, '`', '`') || is_between(text, '\'', '\''))
        text = without_ends(text, arena);
    return text_starts(text, "#include ") ? text + strlen("#include ") : text;
}

static void add_words(struct name_pattern *pattern, const char *piece, struct arena *arena)
{
    static const char separators[] = " :<>(),*&";
    for (const char *at = piece; *(at += strspn(at, separators)); at += strcspn(at, separators)) {
        const char *word = arena_copy(arena, at, strcspn(at, separators));
        VECTOR_PUSH(&pattern->words, word);
        if (!pattern->longest_word || strlen(word) > strlen(pattern->longest_word))
            pattern->longest_word = word;
    }
}

static struct name_pattern split(const char *typed, const char *text, struct arena *arena)
{
    struct name_pattern pattern = {.typed = typed};
    text = text_replace_all(text, "…", ELLIPSIS, arena);
    /* A cut may fall inside an earlier ellipsis, which leaves more than three dots. */
    for (const char *gap = NULL; (gap = strstr(text, ELLIPSIS)); text = gap + strspn(gap, "."))
        VECTOR_PUSH(&pattern.pieces, arena_copy(arena, text, (size_t)(gap - text)));
    VECTOR_PUSH(&pattern.pieces, text);
    for (size_t i = 0; i < pattern.pieces.count; i++)
        add_words(&pattern, pattern.pieces.items[i], arena);
    arena_adopt(arena, (void *)pattern.pieces.items);
    arena_adopt(arena, (void *)pattern.words.items);
    return pattern;
}

struct name_pattern name_pattern_of_text(const char *typed, struct arena *arena)
{
    return split(typed, undecorated(typed, arena), arena);
}

/* Drops :LINE or :LINE:COLUMN. */
static void drop_place(char *text)
{
    for (char *colon = NULL; (colon = strrchr(text, ':')) && colon > text && colon[1] &&
                             !colon[1 + strspn(colon + 1, "0123456789")];)
        *colon = '\0';
}

struct name_pattern name_pattern_of_file(const char *typed, struct arena *arena)
{
    char *text = arena_string(arena, undecorated(typed, arena));
    for (char *link = NULL; (link = strstr(text, CHAIN_LINK)) && link[strlen(CHAIN_LINK)];)
        text = link + strlen(CHAIN_LINK);
    drop_place(text);
    const bool is_include = is_between(text, '<', '>') || is_between(text, '"', '"');
    text = is_include ? without_ends(text, arena) : text;
    while (is_include && (text_starts(text, "../") || text_starts(text, "./")))
        text = strchr(text, '/') + 1;
    /* Reports and Markdown have `~` for the home. */
    const bool is_in_home = text_starts(text, "~/");
    struct name_pattern pattern =
        split(typed, is_in_home ? arena_format(arena, ELLIPSIS "%s", text + 1) : text, arena);
    pattern.is_file = true;
    pattern.is_include = is_include;
    return pattern;
}

struct name_pattern name_pattern_of_code(const char *typed, struct arena *arena)
{
    struct buffer demangled = {0};
    symbol_demangle(undecorated(typed, arena), &demangled);
    const char *text = arena_adopt(arena, buffer_text(&demangled));
    struct name_pattern pattern = split(text, text_replace_all(text, "<$>", "<" ELLIPSIS ">", arena), arena);
    pattern.may_be_spelled = strpbrk(text, ":<>,)") || name_pattern_is_shortened(&pattern);
    return pattern;
}

/* The bracket that closes the one before `at`, or NULL. */
static const char *find_closer(const char *at, char opener, char closer)
{
    for (size_t depth = 1; *at; at++) {
        const bool is_arrow = *at == '>' && at[-1] == '-';
        depth += *at == opener;
        if (*at == closer && !is_arrow && !--depth)
            return at;
    }
    return NULL;
}

/* Where `piece` starts, after an ellipsis that starts at `at`. One between brackets stands for just what is
 * between them, so that `A<…>` is not the whole of `A<int>::B<int>`. */
static const char *skip_gap(const char *at, const char *before, const char *piece, bool is_last)
{
    if ((*piece == '>' && text_ends(before, "<")) || (*piece == ')' && text_ends(before, "(")))
        return find_closer(at, at[-1], *piece);
    if (is_last)
        return strlen(at) >= strlen(piece) ? at + strlen(at) - strlen(piece) : NULL;
    return strstr(at, piece);
}

/* The end of a match that starts at `at`, or NULL. */
static const char *match_from(const struct strings *pieces, const char *at)
{
    for (size_t i = 0; i < pieces->count; i++) {
        const char *piece = pieces->items[i];
        at = i ? skip_gap(at, pieces->items[i - 1], piece, i + 1 == pieces->count) : at;
        if (!at || !text_starts(at, piece))
            return NULL;
        at += strlen(piece);
    }
    return at;
}

static bool has_in_order(const char *name, const struct strings *pieces)
{
    for (size_t i = 0; i < pieces->count; i++) {
        if (!(name = strstr(name, pieces->items[i])))
            return false;
        name += strlen(pieces->items[i]);
    }
    return true;
}

static bool fits_end(const struct name_pattern *pattern, const char *name)
{
    const char separator = pattern->is_file ? '/' : ' ';
    for (const char *at = name; at;) {
        const char *next = strchr(at, separator);
        const char *end = match_from(&pattern->pieces, at);
        if (end && *end == (pattern->is_file ? '\0' : '('))
            return true;
        at = next ? next + 1 : NULL;
    }
    return false;
}

static enum name_fit fit_as_spelled(const struct name_pattern *pattern, const char *name)
{
    if (text_same(name, pattern->typed))
        return FIT_WHOLE;
    if (!has_in_order(name, &pattern->pieces))
        return FIT_NONE;
    const char *end = match_from(&pattern->pieces, name);
    if (end && !*end)
        return name_pattern_is_shortened(pattern) ? FIT_SHORTENED : FIT_WHOLE;
    if (fits_end(pattern, name))
        return FIT_END;
    return pattern->is_include ? FIT_NONE : FIT_PART;
}

enum name_fit name_pattern_fit(const struct name_pattern *pattern, const char *name)
{
    const enum name_fit fit = fit_as_spelled(pattern, name);
    if (!pattern->may_be_spelled || fit >= (name_pattern_is_shortened(pattern) ? FIT_SHORTENED : FIT_PART))
        return fit;
    for (size_t i = 0; i < pattern->words.count; i++)
        if (!strstr(name, pattern->words.items[i]))
            return fit;
    struct buffer spelled = {0};
    spelling_shorten(name, &spelled);
    const enum name_fit short_fit = fit_as_spelled(pattern, buffer_text(&spelled));
    free(spelled.items);
    return short_fit > fit ? short_fit : fit;
}
