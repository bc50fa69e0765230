#include "commands/advice/search_path.h"

#include "buildtally/file.h"
#include "formats/resolver.h"
#include "store/names.h"

/* The compiler's own directories come after all that flags list, and nothing records them. */
enum {
    RANK_STANDARD_LIBRARY = 1 << 20,
    RANK_COMPILER,
    RANK_PLATFORM,
    RANK_SYSTEM,
    RANK_UNLISTED, /* Plus the length of the folder's name. */
};

enum { RANK_ELSEWHERE = RANK_NEVER - 1 };

/* Stand-ins for a folder. */
enum { FOLDER_NONE = 0, FOLDER_BESIDE = INT32_MAX };

/* Its folders are Include/VERSION/um and the like. */
static bool is_in_windows_sdk(const char *folder)
{
    static const char *const parts[] = {"um", "shared", "ucrt", "winrt", "cppwinrt", NULL};
    return strcasestr(folder, "/include/") && text_is_any(path_base(folder), parts) &&
           path_is_windows(folder);
}

static uint32_t usual_rank(struct slice key)
{
    struct arena arena = {0};
    const char *folder = arena_copy(&arena, key.bytes, key.length);
    const char *above = path_parent(&arena, folder);
    const bool is_outside = path_is_absolute(folder);
    uint32_t rank = RANK_UNLISTED + (uint32_t)key.length;
    if (is_outside && text_ends(above, "/c++"))
        rank = RANK_STANDARD_LIBRARY;
    else if (is_outside && text_ends(folder, "/include"))
        rank = strstr(folder, "/clang/") ? RANK_COMPILER : RANK_SYSTEM;
    else if (is_outside && (strstr(path_base(folder), "-linux") || is_in_windows_sdk(folder)))
        rank = RANK_PLATFORM;
    arena_release(&arena);
    return rank;
}

static uint32_t number_folder(struct search_path *search, struct slice key)
{
    key.length -= key.length > 0 && key.bytes[key.length - 1] == '/';
    const uint32_t next = (uint32_t)search->folders.count + 1;
    const uint32_t number = map_intern(&search->folders_by_key, digest_of(key.bytes, key.length, 0), next);
    if (number == next)
        VECTOR_PUSH(&search->folders, (struct search_folder){.usual_rank = usual_rank(key)});
    return number;
}

static uint32_t folder_rank(const struct search_path *search, uint32_t number)
{
    const struct search_folder *folder = &search->folders.items[number - 1];
    return search->flags && folder->flags == search->flags ? folder->listed_rank : folder->usual_rank;
}

static const char *folder_key(const struct roots *roots, const char *spelling, struct arena *arena)
{
    if (text_starts(spelling, "$SOURCE") && roots->source)
        spelling = arena_format(arena, "%s%s", roots->source, spelling + strlen("$SOURCE"));
    else if (text_starts(spelling, "$BUILD"))
        spelling = arena_format(arena, "%s%s", roots->origin, spelling + strlen("$BUILD"));
    return roots_key(roots, path_tidy(arena, path_join(arena, roots->origin, spelling)), arena);
}

/* Flags are stored without quotes, and without the source. So a word that is no option, response file or
 * absolute path is more of the option before it, as the second of `-I my headers` is. */
static char *take_option(char **rest)
{
    char *option = *rest;
    char *end = strchr(option, ' ');
    while (end && !(end[1] && strchr("-@/", end[1]) && end[2] != ' '))
        end = strchr(end + 1, ' ');
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return option;
}

/* The folder that `option` names, or NULL. */
static const char *listed_folder(const char *option, char **rest)
{
    static const char *const names[] = {"-I", "-isystem", "-iquote"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!text_starts(option, names[i]))
            continue;
        const char *folder = option + strlen(names[i]);
        if (*folder)
            return folder + (*folder == ' ');
        return *rest ? take_option(rest) : NULL;
    }
    return NULL;
}

void search_path_use(struct search_path *search, const struct database *database, uint32_t flags)
{
    if (flags == search->flags)
        return;
    struct arena arena = {0};
    char *rest = arena_string(&arena, store_name(database->store, SPAN_OTHER, flags, &arena));
    search->flags = flags;
    for (uint32_t rank = RANK_BESIDE + 1; rest; rank++) {
        const char *spelling = listed_folder(take_option(&rest), &rest);
        if (!spelling)
            continue;
        const uint32_t number =
            number_folder(search, slice_of(folder_key(&database->layout.roots, spelling, &arena)));
        struct search_folder *folder = &search->folders.items[number - 1];
        if (folder->flags != flags)
            *folder = (struct search_folder){folder->usual_rank, flags, rank};
    }
    arena_release(&arena);
}

/* The folder from which the directive's name leads to the file. */
static uint32_t find_folder(struct search_path *search, const struct directive *directive, const char *key)
{
    if (text_same(directive->beside, key))
        return FOLDER_BESIDE;
    if (!text_ends(key, directive->name))
        return FOLDER_NONE;
    const size_t length = strlen(key) - strlen(directive->name);
    return !length || key[length - 1] == '/' ? number_folder(search, (struct slice){key, length})
                                             : FOLDER_NONE;
}

static uint32_t own_folder_rank(struct search_path *search, const char *key)
{
    const uint32_t rank =
        folder_rank(search, number_folder(search, (struct slice){key, (size_t)(path_base(key) - key)}));
    return rank < RANK_UNLISTED ? rank : RANK_BESIDE;
}

static uint32_t rank_match(struct search_path *search, const struct directives *directives,
                           const struct directive *line, const struct search_match *match)
{
    if (match->folder == FOLDER_BESIDE)
        return RANK_BESIDE;
    if (match->file == line->file)
        return RANK_NEVER;
    /* A line that surely ran found some file, if only through a symbolic link. */
    if (match->folder == FOLDER_NONE)
        return line->beside && !line->is_conditional ? RANK_ELSEWHERE : RANK_NEVER;
    const uint32_t rank = folder_rank(search, match->folder);
    if (line->is_next && rank <= own_folder_rank(search, directives->files.items[line->file].key))
        return RANK_NEVER;
    return rank >= RANK_UNLISTED && line->is_conditional && !line->beside ? RANK_NEVER : rank;
}

uint32_t search_path_rank_anew(struct search_path *search, const struct directives *directives,
                               uint32_t directive, uint32_t file)
{
    const struct directive *line = &directives->all.items[directive];
    VECTOR_EXTEND(&search->matches, directives->all.count);
    struct search_match *match = &search->matches.items[directive];
    if (match->file != file)
        *match = (struct search_match){
            file, .folder = find_folder(search, line, directives->files.items[file].key)};
    match->flags = search->flags;
    return match->rank = rank_match(search, directives, line, match);
}

const char *search_path_name(struct search_path *search, const char *key)
{
    for (size_t length = strlen(key); length-- > 0;)
        if ((!length || key[length - 1] == '/') &&
            folder_rank(search, number_folder(search, (struct slice){key, length})) < RANK_UNLISTED)
            return key + length;
    return NULL;
}

void search_path_release(struct search_path *search)
{
    free(search->folders.items);
    free(search->matches.items);
    map_release(&search->folders_by_key);
}
