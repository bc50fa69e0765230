#include "commands/advice/outline_loader.h"

#include "formats/globals.h"
#include "model/language.h"
#include "os/parallel.h"

const char *const class_key_names[CLASS_KEY_COUNT] = {NULL, "class", "struct", "union"};

enum { LEAST_FILES_PER_THREAD = 16 };

/* Their numbers. */
struct names {
    struct map macros, globals;
};

struct named {
    struct digest name;
    uint32_t value;
};

/* What one file adds to the tables that all files share. */
struct declarations {
    VECTOR(struct named) macros;  /* One for each of its mentions, with whether it is a feature test. */
    VECTOR(struct named) classes; /* With their keys. */
    VECTOR(struct digest) globals;
};

struct reading {
    const struct names *names;
    struct declarations *declared;
    struct outline *outline;
    enum language language;
    struct global_finder finder;
    struct token last;      /* Outside directives. */
    struct slice undefined; /* The macro of the last #ifndef. */
    int64_t open_braces, open_conditions;
    bool has_guard, has_code, is_in_guard;
    enum class_key class_key; /* Of the class template whose head is being read. */
};

static struct digest digest_slice(struct slice slice)
{
    return digest_of(slice.bytes, slice.length, 0);
}

static bool slice_ends(struct slice slice, const char *suffix)
{
    const size_t length = strlen(suffix);
    return slice.length >= length && memcmp(slice.bytes + slice.length - length, suffix, length) == 0;
}

static bool is_feature_test(struct slice name)
{
    return name.bytes[0] == '_' && (slice_ends(name, "_SOURCE") || slice_ends(name, "_BITS") ||
                                    slice_starts(name, "_GLIBCXX_") || slice_starts(name, "_LIBCPP_"));
}

static void add_definition(struct reading *reading, const struct token *name)
{
    /* A stand-in for __has_feature or the like is only for compilers that lack it. */
    if (slice_starts(name->text, "__has_"))
        return;
    VECTOR_PUSH(&reading->declared->macros,
                (struct named){digest_slice(name->text), is_feature_test(name->text)});
    VECTOR_PUSH(
        &reading->outline->mentions,
        (struct macro_mention){NO_INDEX, name->line, reading->open_conditions > reading->is_in_guard});
}

static void add_use(struct reading *reading, const struct token *word)
{
    const uint32_t macro = index_get(&reading->names->macros, digest_slice(word->text));
    const bool is_test = slice_starts(word->directive, "if") || slice_starts(word->directive, "elif");
    if (macro != NO_INDEX)
        VECTOR_PUSH(&reading->outline->mentions, (struct macro_mention){macro, word->line, is_test});
}

/* Functions of C++ overload each other, and so seldom clash. */
static void add_global(struct reading *reading, struct global global)
{
    const bool may_clash =
        !global.is_macro_argument && (reading->language == LANGUAGE_C || !global.is_function);
    if (global.name.length && (reading->outline->is_stable || may_clash))
        VECTOR_PUSH(&reading->declared->globals, digest_slice(global.name));
}

static void read_directive_name(struct reading *reading, const struct token *name)
{
    reading->open_conditions += slice_starts(name->text, "if") - slice_is(name->text, "endif");
    reading->is_in_guard &= reading->open_conditions > 0;
    if (reading->open_braces > 0 && slice_starts(name->text, "include"))
        VECTOR_PUSH(&reading->outline->enclosed_lines, name->line);
}

static void read_operand(struct reading *reading, const struct token *word)
{
    const bool defines = word->position == 1 && slice_is(word->directive, "define");
    if (slice_is(word->directive, "ifndef") || slice_is(word->directive, "if"))
        reading->undefined = word->text;
    if (defines && !reading->has_code && !reading->has_guard &&
        word->text.length == reading->undefined.length &&
        memcmp(word->text.bytes, reading->undefined.bytes, word->text.length) == 0)
        reading->has_guard = reading->is_in_guard = true;
    reading->has_guard |= slice_is(word->directive, "pragma") && slice_is(word->text, "once");
    if (!reading->outline->is_stable && (defines || slice_is(word->directive, "undef")))
        add_definition(reading, word);
    if (reading->outline->is_stable && defines)
        add_global(reading, (struct global){.name = word->text});
}

/* Finds the name in `template <...> struct EXPORT Name final :` or `{`. */
static void read_class_head(struct reading *reading, const struct token *token)
{
    const struct token *last = &reading->last;
    if (reading->class_key && last->is_word &&
        (slice_is(token->text, "{") || slice_is(token->text, ":") || slice_is(token->text, "<") ||
         slice_is(token->text, "final")))
        VECTOR_PUSH(&reading->declared->classes,
                    (struct named){digest_slice(last->text), reading->class_key});
    if (!token->is_word)
        reading->class_key = CLASS_KEY_NONE;
    for (uint32_t key = CLASS_KEY_CLASS; token->is_word && slice_is(last->text, ">") && key < CLASS_KEY_COUNT;
         key++)
        if (slice_is(token->text, class_key_names[key]))
            reading->class_key = key;
}

static void read_code(struct reading *reading, const struct token *token)
{
    const bool is_first = !reading->has_code || slice_is(reading->last.text, "export");
    reading->outline->is_module |= is_first && slice_is(token->text, "module");
    reading->open_braces += slice_is(token->text, "{") - slice_is(token->text, "}");
    reading->has_code = true;
    read_class_head(reading, token);
    if (reading->outline->is_stable || reading->language == LANGUAGE_C || reading->language == LANGUAGE_CXX)
        add_global(reading, global_finder_add(&reading->finder, token));
    reading->last = *token;
}

static void read_text(const struct names *names, struct declarations *declared, struct outline *outline,
                      enum language language, const char *text)
{
    struct reading reading = {names, declared, outline, language, .last.text = slice_of("")};
    struct tokens tokens = tokens_begin(text);
    for (struct token token; tokens_next(&tokens, &token);) {
        if (!token.directive.length)
            read_code(&reading, &token);
        else if (!token.position)
            read_directive_name(&reading, &token);
        else if (token.is_word)
            read_operand(&reading, &token);
        if (outline->is_stable && token.is_word && !slice_starts(token.directive, "include"))
            add_use(&reading, &token);
    }
    outline->lacks_guard = reading.has_code && !reading.has_guard;
}

/* The stable files, or the others. */
struct pass {
    const struct include_loader *includes;
    struct outlines *outlines;
    struct names *names;
    bool are_stable;
    struct declarations *declared; /* By file. */
};

/* Changes only what belongs to this file, so it runs on any thread. */
static void read_file(void *context, size_t file)
{
    const struct pass *pass = context;
    const struct included_file *known = &pass->includes->graph.directives.files.items[file];
    if (!known->key || (known->is_stable && !language_is_source(known->key)) != pass->are_stable)
        return;
    struct outline *outline = &pass->outlines->files.items[file];
    struct buffer text = {0};
    outline->is_stable = pass->are_stable;
    if (include_loader_read_text(pass->includes, known->key, &text))
        read_text(pass->names, &pass->declared[file], outline, language_of(known->key), buffer_text(&text));
    free(text.items);
}

static void take_global(const struct pass *pass, uint32_t file, struct digest name)
{
    struct outlines *outlines = pass->outlines;
    struct map *numbers = &pass->names->globals;
    if (!pass->are_stable) {
        VECTOR_PUSH(&outlines->files.items[file].globals, index_intern(numbers, name, numbers->count));
        VECTOR_EXTEND(&outlines->declarers, numbers->count);
    } else if (index_get(numbers, name) != NO_INDEX) {
        VECTOR_PUSH(&outlines->declarers.items[index_get(numbers, name)], file);
    }
}

static void take_declarations(const struct pass *pass, uint32_t file)
{
    struct outlines *outlines = pass->outlines;
    struct map *macros = &pass->names->macros;
    const struct declarations *declared = &pass->declared[file];
    for (size_t i = 0; i < declared->macros.count; i++) {
        const uint32_t macro = index_intern(macros, declared->macros.items[i].name, macros->count);
        VECTOR_EXTEND(&outlines->is_feature_test, (size_t)macro + 1);
        outlines->is_feature_test.items[macro] = declared->macros.items[i].value;
        outlines->files.items[file].mentions.items[i].macro = macro;
    }
    for (size_t i = 0; i < declared->classes.count; i++)
        map_intern(&outlines->class_keys, declared->classes.items[i].name, declared->classes.items[i].value);
    for (size_t i = 0; i < declared->globals.count; i++)
        take_global(pass, file, declared->globals.items[i]);
    free(declared->macros.items);
    free(declared->classes.items);
    free(declared->globals.items);
}

static void read_files(struct pass pass)
{
    const size_t count = pass.outlines->files.count;
    pass.declared = memory_zeroed(count, sizeof *pass.declared);
    parallel_for(count, LEAST_FILES_PER_THREAD, read_file, &pass);
    for (uint32_t file = 0; file < count; file++)
        take_declarations(&pass, file);
    free(pass.declared);
}

struct outlines outlines_load(const struct include_loader *includes)
{
    struct names names = {0};
    struct outlines outlines = {0};
    VECTOR_EXTEND(&outlines.files, includes->graph.directives.files.count);
    /* The project's files come first, as they say which names matter. */
    read_files((struct pass){includes, &outlines, &names, .are_stable = false});
    read_files((struct pass){includes, &outlines, &names, .are_stable = true});
    map_release(&names.macros);
    map_release(&names.globals);
    return outlines;
}

void outlines_release(struct outlines *outlines)
{
    for (size_t i = 0; i < outlines->files.count; i++) {
        free(outlines->files.items[i].mentions.items);
        free(outlines->files.items[i].enclosed_lines.items);
        free(outlines->files.items[i].globals.items);
    }
    for (size_t i = 0; i < outlines->declarers.count; i++)
        free(outlines->declarers.items[i].items);
    free(outlines->declarers.items);
    free(outlines->files.items);
    free(outlines->is_feature_test.items);
    map_release(&outlines->class_keys);
}
