#include "analysis/search_path.h"

#include "base/roots.h"
#include "buildtally/file.h"

#include <assert.h>

enum { RANK_LISTED = 1 << 16 }; /* Below it are the directories of -iquote. */

/* The compiler's own directories come after all that flags list, and nothing records them. */
enum {
    RANK_STANDARD_LIBRARY = 1 << 20,
    RANK_COMPILER,
    RANK_PLATFORM,
    RANK_SYSTEM,
    RANK_UNLISTED, /* Plus the length of the directory's name. */
};

enum { RANK_ELSEWHERE = RANK_NEVER - 1 };

/* In place of a directory's number: the file is not found by this name, or is found beside its includer. */
enum { DIRECTORY_NONE = INT32_MAX - 1, DIRECTORY_BESIDE = INT32_MAX };

/* Whether an absolute path is like C:/.../Include/VERSION/um. */
static bool is_in_windows_sdk(const char *directory)
{
    static const char *const parts[] = {"um", "shared", "ucrt", "winrt", "cppwinrt", NULL};
    return strcasestr(directory, "/include/") && text_is_any(path_base(directory), parts) &&
           directory[0] != '/';
}

static uint32_t usual_rank(struct slice key)
{
    struct arena arena = {0};
    const char *directory = arena_copy(&arena, key.bytes, key.length);
    const char *above = path_parent(&arena, directory);
    const bool is_outside = path_is_absolute(directory);
    uint32_t rank = RANK_UNLISTED + (uint32_t)key.length;
    if (is_outside && text_ends(above, "/c++"))
        rank = RANK_STANDARD_LIBRARY;
    else if (is_outside && text_ends(directory, "/include"))
        rank = strstr(directory, "/clang/") ? RANK_COMPILER : RANK_SYSTEM;
    else if (is_outside && (strstr(path_base(directory), "-linux") || is_in_windows_sdk(directory)))
        rank = RANK_PLATFORM;
    arena_release(&arena);
    return rank;
}

static uint32_t number_directory(struct search_path *search, struct slice key)
{
    key.length -= key.length > 0 && key.bytes[key.length - 1] == '/';
    const size_t next = search->directories.count;
    const uint32_t number =
        index_intern(&search->directories_by_key, digest_of(key.bytes, key.length, 0), next);
    if (number == next)
        VECTOR_PUSH(&search->directories, (struct search_directory){.usual_rank = usual_rank(key)});
    return number;
}

static uint32_t directory_rank(const struct search_path *search, uint32_t number)
{
    const struct search_directory *directory = &search->directories.items[number];
    return search->flags && directory->flags == search->flags ? directory->listed_rank
                                                              : directory->usual_rank;
}

void search_path_use(struct search_path *search, uint32_t flags, const struct strings *listed)
{
    assert(flags || !listed->count);
    search->flags = flags;
    for (uint32_t i = 0; i < listed->count; i++) {
        const uint32_t number = number_directory(search, slice_of(listed->items[i]));
        struct search_directory *directory = &search->directories.items[number];
        /* The compiler keeps its own directories in their place, even when a flag names them. */
        if (directory->flags != flags && !text_same(listed->items[i], "/usr/include")) {
            directory->flags = flags;
            directory->listed_rank = RANK_LISTED + i;
        }
    }
}

void search_path_add_quoted(struct search_path *search, const struct strings *quoted)
{
    for (size_t i = quoted->count; i-- > 0;) {
        const uint32_t number = number_directory(search, slice_of(quoted->items[i]));
        search->directories.items[number].quote_flags = search->flags;
        search->directories.items[number].quote_rank = RANK_BESIDE + 1 + (uint32_t)i;
    }
}

static uint32_t rank_for_line(const struct search_path *search, uint32_t number, const struct directive *line)
{
    const struct search_directory *directory = &search->directories.items[number];
    return line->spelling[0] == '"' && search->flags && directory->quote_flags == search->flags
               ? directory->quote_rank
               : directory_rank(search, number);
}

/* CMake's precompiled headers and unity sources name files by absolute paths, while keys start at a root. */
static bool names_by_absolute_path(const struct directive *directive, const char *key)
{
    const char *rest = text_starts(key, BUILD_MARK) ? key + strlen(BUILD_MARK) : key;
    const char *path = directive->beside;
    return path && directive->spelling[1] == '/' && strlen(path) > strlen(rest) && text_ends(path, rest) &&
           path[strlen(path) - strlen(rest) - 1] == '/';
}

/* The directory from which the directive's name leads to the file. */
static uint32_t find_directory(struct search_path *search, const struct directive *directive, const char *key)
{
    if (text_same(directive->beside, key) || names_by_absolute_path(directive, key))
        return DIRECTORY_BESIDE;
    if (!text_ends(key, directive->name))
        return DIRECTORY_NONE;
    const size_t length = strlen(key) - strlen(directive->name);
    return !length || key[length - 1] == '/' ? number_directory(search, (struct slice){key, length})
                                             : DIRECTORY_NONE;
}

static uint32_t own_directory_rank(struct search_path *search, const char *key)
{
    const uint32_t rank =
        directory_rank(search, number_directory(search, (struct slice){key, (size_t)(path_base(key) - key)}));
    return rank < RANK_UNLISTED ? rank : RANK_BESIDE;
}

static uint32_t rank_match(struct search_path *search, const struct directives *directives,
                           const struct directive *line, const struct search_match *match)
{
    if (match->directory == DIRECTORY_BESIDE)
        return RANK_BESIDE;
    if (match->file == line->file)
        return RANK_NEVER;
    /* An unconditional line found some file. This may be it, under the name of a symbolic link. */
    if (match->directory == DIRECTORY_NONE)
        return line->beside && !line->is_conditional ? RANK_ELSEWHERE : RANK_NEVER;
    const uint32_t rank = rank_for_line(search, match->directory, line);
    if (line->is_next && rank <= own_directory_rank(search, directives->files.items[line->file].key))
        return RANK_NEVER;
    return rank >= RANK_UNLISTED && line->is_conditional && !line->beside ? RANK_NEVER : rank;
}

uint32_t search_path_rank_uncached(struct search_path *search, const struct directives *directives,
                                   uint32_t directive, uint32_t file)
{
    const struct directive *line = &directives->all.items[directive];
    VECTOR_EXTEND(&search->matches, directives->all.count);
    struct search_matches *known = &search->matches.items[directive];
    struct search_match *match = known->items;
    while (match < known->items + COUNT_OF(known->items) && match->file != file)
        match++;
    if (match == known->items + COUNT_OF(known->items)) {
        match = known->items;
        memmove(match + 1, match, sizeof *known - sizeof *match);
        *match = (struct search_match){
            file, .directory = find_directory(search, line, directives->files.items[file].key)};
    }
    match->flags = search->flags;
    return match->rank = rank_match(search, directives, line, match);
}

const char *search_path_name(struct search_path *search, const char *key)
{
    for (size_t length = strlen(key); length-- > 0;)
        if ((!length || key[length - 1] == '/') &&
            directory_rank(search, number_directory(search, (struct slice){key, length})) < RANK_UNLISTED)
            return key + length;
    return NULL;
}

void search_path_release(struct search_path *search)
{
    free(search->directories.items);
    free(search->matches.items);
    map_release(&search->directories_by_key);
}
