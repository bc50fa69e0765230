#include "formats/command/response_file.h"

#include "buildtally/file.h"
#include "formats/command/compiler_options.h"

enum { MOST_FILES = 256, MOST_BYTES = 16 << 20 };

static const char blanks[] = " \t\r\n";

/* These two copy one word to `*out` and return its end. No word grows by being unquoted. */

/* Unlike in a shell, a backslash escapes any character, within either kind of quotes. */
static const char *take_gnu_word(const char *at, char **out)
{
    for (char quote = 0; *at && (quote || !strchr(blanks, *at)); at++) {
        if (*at == '\\' && at[1])
            *(*out)++ = *++at;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            *(*out)++ = *at;
    }
    return at;
}

/* Backslashes are plain except before a quote, where each pair is one and an odd one escapes the quote. */
static const char *take_windows_word(const char *at, char **out)
{
    for (bool is_quoted = false; *at && (is_quoted || !strchr(blanks, *at));) {
        const size_t backslashes = strspn(at, "\\");
        if (at[backslashes] == '"') {
            *out = mempcpy(*out, at, backslashes / 2);
            *out = mempcpy(*out, "\"", backslashes % 2);
            is_quoted ^= backslashes % 2 == 0;
            at += backslashes + 1;
        } else {
            const size_t plain = backslashes ? backslashes : 1 + strcspn(at + 1, "\"\\ \t\r\n");
            *out = mempcpy(*out, at, plain);
            at += plain;
        }
    }
    return at;
}

struct strings response_file_split(const char *text, bool is_windows, struct arena *arena)
{
    struct strings words = {0};
    char *out = arena_alloc(arena, strlen(text) + 1, 1);
    while (*(text += strspn(text, blanks))) {
        VECTOR_PUSH(&words, out);
        text = is_windows ? take_windows_word(text, &out) : take_gnu_word(text, &out);
        *out++ = '\0';
    }
    arena_adopt(arena, (void *)words.items);
    return words;
}

/* Words that are being read: the command's own, or a file's. */
struct source {
    struct strings words;
    size_t next;
    const char *path;
    bool is_config;
};

struct expansion {
    const char *directory;
    struct arena *arena;
    struct error *err;
    VECTOR(struct source) open; /* The innermost is last. */
    size_t files, bytes;
};

/* A configuration file has comments and continued lines, and calls its own directory <CFGDIR>. */
static const char *plain_config(const char *text, const char *folder, struct arena *arena)
{
    static const char own_folder[] = "<CFGDIR>";
    struct buffer out = {0};
    for (bool starts_line = true; *text;) {
        if (starts_line && *text == '#') {
            text = strchrnul(text, '\n');
        } else if (text_starts(text, "\\\n") || text_starts(text, "\\\r\n")) {
            text = strchr(text, '\n') + 1;
        } else if (text_starts(text, own_folder)) {
            for (const char *at = folder; *at; at++)
                buffer_format(&out, "\\%c", *at);
            text += strlen(own_folder);
        } else {
            starts_line = *text == '\n' || (starts_line && strchr(blanks, *text));
            buffer_add(&out, text++, 1);
        }
    }
    return arena_adopt(arena, buffer_text(&out));
}

static bool check_file(struct expansion *expansion, const char *path)
{
    struct stat status;
    for (size_t i = 0; i < expansion->open.count; i++)
        if (text_same(expansion->open.items[i].path, path))
            return error_set(expansion->err, ERROR_BAD_INPUT, "'%s' includes itself", path);
    if (stat(path, &status) != 0)
        return error_set(expansion->err, ERROR_MISSING, "its options are in '%s', which is missing", path);
    expansion->bytes += (size_t)status.st_size;
    return (++expansion->files <= MOST_FILES && expansion->bytes <= MOST_BYTES) ||
           error_set(expansion->err, ERROR_BAD_INPUT, "it reads over %d files or %d MiB of options, at '%s'",
                     MOST_FILES, MOST_BYTES >> 20, path);
}

static bool open_file(struct expansion *expansion, const char *name, bool is_config)
{
    struct arena *arena = expansion->arena;
    const struct source *parent = &expansion->open.items[expansion->open.count - 1];
    const char *path =
        path_join(arena, parent->is_config ? path_parent(arena, parent->path) : expansion->directory, name);
    struct buffer file = {0};
    const bool ok = check_file(expansion, path) && file_read(path, 0, &file, expansion->err);
    if (ok) {
        const char *text = text_skip_bom(buffer_text(&file));
        text = is_config ? plain_config(text, path_parent(arena, path), arena) : text;
        VECTOR_PUSH(&expansion->open,
                    (struct source){response_file_split(text, false, arena), 0, path, is_config});
    }
    free(file.items);
    return ok;
}

/* The file of options that `word` names, or NULL. */
static const char *named_file(const char *word, bool is_in_config)
{
    if (*word == '@')
        return word + 1;
    return is_in_config && text_starts(word, "--config=") && strchr(word, '/') ? strchr(word, '=') + 1 : NULL;
}

/* Appends the words of all open sources, and of the files that those name. */
static bool read_open_sources(struct expansion *expansion, struct strings *out)
{
    while (expansion->open.count) {
        struct source *source = &expansion->open.items[expansion->open.count - 1];
        if (source->next == source->words.count) {
            expansion->open.count--;
            continue;
        }
        const char *word = source->words.items[source->next++];
        const char *name = named_file(word, source->is_config);
        if (!name)
            VECTOR_PUSH(out, word);
        else if (!open_file(expansion, name, source->is_config))
            return false;
    }
    return true;
}

/* NULL for a bare name that is in no directory which the command gives: that file is the compiler's own. */
static const char *find_config(const struct expansion *expansion, const struct strings *words,
                               const char *name)
{
    struct arena *arena = expansion->arena;
    if (strchr(name, '/'))
        return name;
    for (const char *const *option = ANY_OF("--config-user-dir=", "--config-system-dir="); *option;
         option++) {
        for (size_t i = words->count; i-- > 0;) {
            if (!text_starts(words->items[i], *option))
                continue;
            const char *path = path_join(arena, words->items[i] + strlen(*option), name);
            if (file_exists(path_join(arena, expansion->directory, path)))
                return path;
        }
    }
    return NULL;
}

/* The options of configuration files come before all others. */
static bool expand_configs(struct expansion *expansion, const struct strings *words, struct strings *out)
{
    struct strings rest = {0};
    bool ok = true;
    VECTOR_PUSH(out, words->items[0]);
    for (size_t i = 1, length = 0; ok && i < words->count; i += length) {
        const char *word = words->items[i];
        length = compiler_option_length(words, i);
        const char *name = text_starts(word, "--config=")              ? strchr(word, '=') + 1
                           : text_same(word, "--config") && length > 1 ? words->items[i + 1]
                                                                       : NULL;
        const char *path = name ? find_config(expansion, words, name) : NULL;
        for (size_t j = 0; !path && j < length; j++)
            VECTOR_PUSH(&rest, words->items[i + j]);
        if (path) {
            VECTOR_PUSH(&expansion->open, (struct source){0});
            ok = open_file(expansion, path, true) && read_open_sources(expansion, out);
        }
    }
    for (size_t i = 0; i < rest.count; i++)
        VECTOR_PUSH(out, rest.items[i]);
    free((void *)rest.items);
    return ok;
}

bool response_file_is_named(const char *word)
{
    return *word == '@' || text_starts(word, "--config");
}

bool response_files_expand(struct strings *words, const char *directory, struct arena *arena,
                           struct error *err)
{
    struct expansion expansion = {.directory = directory, .arena = arena, .err = err};
    struct strings plain = {0};
    struct strings all = {0};
    VECTOR_PUSH(&plain, words->items[0]);
    VECTOR_PUSH(&expansion.open, (struct source){.words = *words, .next = 1});
    const bool ok = read_open_sources(&expansion, &plain) && expand_configs(&expansion, &plain, &all);
    arena_adopt(arena, (void *)all.items);
    *words = ok ? all : *words;
    free((void *)plain.items);
    free(expansion.open.items);
    return ok;
}
