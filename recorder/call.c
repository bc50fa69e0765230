#include "call.h"

#include "buildtally/file.h"
#include "formats/command/compiler_options.h"
#include "formats/command/response_file.h"
#include "model/language.h"

/* What has been seen so far, beyond what the call keeps. */
struct reading {
    struct call *call;
    const char *language; /* Of the latest -x, or NULL. */
    bool has_input, is_query, writes_depfile;
};

static const char *after(const char *word, const char *prefix)
{
    return text_starts(word, prefix) ? word + strlen(prefix) : NULL;
}

/* There, -MD is followed by its file. */
static void add_preprocessor_options(struct strings *out, char *list)
{
    while (list) {
        const char *option = strsep(&list, ",");
        VECTOR_PUSH(out, option);
        if (list && text_is_any(option, ANY_OF("-MD", "-MMD")))
            VECTOR_PUSH(out, "-MF");
    }
}

static struct strings unwrap_forwarded(const struct strings *words, struct arena *arena)
{
    struct strings out = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (text_starts(word, "-Wp,"))
            add_preprocessor_options(&out, arena_string(arena, after(word, "-Wp,")));
        else if (!text_is_any(word, ANY_OF("-Xclang", "-Xpreprocessor")))
            VECTOR_PUSH(&out, text_starts(word, "/clang:") ? after(word, "/clang:") : word);
    }
    arena_adopt(arena, (void *)out.items);
    return out;
}

static void read_input(struct reading *reading, const char *path)
{
    const char *language = reading->language;
    const bool is_preprocessed =
        language ? strstr(language, "cpp-output") || text_is_any(language, ANY_OF("ir", "pcm"))
                 : text_ends_any(path, ANY_OF(".i", ".ii", ".pcm"));
    const bool is_source = language ? !text_starts(language, "assembler") : language_is_compiler_input(path);
    reading->has_input = true;
    reading->call->is_preprocessed |= is_preprocessed;
    if (!reading->call->source && (is_source || is_preprocessed))
        reading->call->source = path;
}

static bool is_query_option(const char *option, bool is_cl)
{
    return text_is_any(option, ANY_OF("-E", "-M", "-MM", "-###", "-fsyntax-only", "--preprocess", "--version",
                                      "-dumpversion", "-dumpmachine")) ||
           text_starts(option, "--help") || text_starts(option, "-print-") ||
           text_starts(option, "--print-") ||
           (is_cl && text_is_any(option + 1, ANY_OF("E", "EP", "P", "Zs", "?")));
}

/* `value` is the next word, for an option that takes it. */
static void read_depfile_option(struct reading *reading, const char *option, const char *value)
{
    struct call *call = reading->call;
    const bool is_long = text_is_any(option, ANY_OF("--write-dependencies", "--write-user-dependencies"));
    const bool names_file = text_starts(option, "-MF") || text_same(option, "-dependency-file");
    call->has_depfile_options |= is_long || names_file || (text_starts(option, "-M") && option[2] != 'J');
    reading->writes_depfile |= is_long || text_is_any(option, ANY_OF("-MD", "-MMD"));
    if (names_file)
        call->depfile = value ? value : after(option, "-MF");
}

static void read_trace_option(struct call *call, const char *option)
{
    const char *path = after(option, "-ftime-trace=");
    path = path ? path : after(option, "-fplugin-arg-buildtally-trace=");
    call->trace = path ? path : call->trace;
    call->has_trace_options |= path || text_same(option, "-ftime-trace") ||
                               (text_starts(option, "-fplugin=") && strstr(path_base(option), "buildtally"));
}

static void read_option(struct reading *reading, const char *option, const char *value)
{
    struct call *call = reading->call;
    reading->is_query |= is_query_option(option, call->is_cl);
    call->is_preprocessed |= text_same(option, "-fpreprocessed");
    if (compiler_option_is_output(option) || text_same(option, "--output"))
        call->output = value ? value : after(option, "-o");
    else if (text_starts(option, "--output="))
        call->output = after(option, "--output=");
    if (text_starts(option, "-x")) {
        const char *language = value ? value : after(option, "-x");
        reading->language = text_same(language, "none") ? NULL : language;
    }
    if (!call->is_cl)
        read_depfile_option(reading, option, value);
    read_trace_option(call, option);
}

/* Compilers name such a file after the output, and that after the source. NULL where there is neither. */
static const char *beside_output(const struct call *call, const char *extension, struct arena *arena)
{
    if (!call->output && !call->source)
        return NULL;
    const struct slice stem = path_stem(call->output ? call->output : path_base(call->source));
    return arena_format(arena, "%.*s%s", (int)stem.length, stem.bytes, extension);
}

static void name_own_files(struct call *call, bool writes_depfile, struct arena *arena)
{
    if (!call->depfile && writes_depfile)
        call->depfile = beside_output(call, ".d", arena);
    const char *usual = call->has_trace_options ? beside_output(call, ".json", arena) : NULL;
    if (!call->trace)
        call->trace = usual;
    else if (usual && file_is_directory(call->trace))
        call->trace = path_join(arena, call->trace, path_base(usual));
}

struct call call_read(struct strings given, struct arena *arena)
{
    struct call call = {.given = given, .words = given};
    struct error err = {0};
    if (!response_files_expand(&call.words, ".", arena, &err))
        call.problem = arena_string(arena, err.message);
    call.words = unwrap_forwarded(&call.words, arena);
    const char *name = path_base(given.items[0]);
    call.is_cl = strstr(name, "clang-cl") || call_has_option(&call, ANY_OF("--driver-mode=cl"));

    struct reading reading = {.call = &call, .is_query = strstr(name, "clang-cpp") != NULL};
    for (size_t i = 1, length = 0; i < call.words.count; i += length) {
        const char *word = call.words.items[i];
        length = compiler_option_length(&call.words, i);
        if ((word[0] == '-' && word[1]) || (call.is_cl && word[0] == '/' && !file_exists(word)))
            read_option(&reading, word, length > 1 ? call.words.items[i + 1] : NULL);
        else
            read_input(&reading, word);
    }
    call.is_step = !reading.is_query && (reading.has_input || call.output);
    name_own_files(&call, reading.writes_depfile, arena);
    return call;
}

bool call_has_option(const struct call *call, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        for (size_t i = 1; i < call->words.count; i++)
            if (text_starts(call->words.items[i], *prefixes))
                return true;
    return false;
}
