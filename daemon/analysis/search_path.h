/* Which file an #include line means, among those that a unit is known to depend on. */
#pragma once

#include "analysis/directives.h"

/* The compiler looks in places of a lower rank first. */
enum { RANK_BESIDE = 0, RANK_NEVER = INT32_MAX };

struct search_directory {
    uint32_t usual_rank;              /* Where the flags do not list it. */
    uint32_t flags, listed_rank;      /* The last flags that listed it, and its rank among them. */
    uint32_t quote_flags, quote_rank; /* The same for -iquote. */
};

/* A file that a directive was held against. The next unit mostly asks the same. */
struct search_match {
    uint32_t file, directory;
    uint32_t flags, rank; /* With those flags. */
};

/* The latest come first. One name is often that of several system headers. */
struct search_matches {
    struct search_match items[4];
};

/* A zeroed one has no flags. */
struct search_path {
    uint32_t flags;
    VECTOR(struct search_directory) directories;
    struct map directories_by_key;
    VECTOR(struct search_matches) matches; /* By directive. */
};

/* `listed` are the keys of the directories that -I and the like name, in order. `flags` is a number for that
 * list, or 0 where it is not known. */
void search_path_use(struct search_path *search, uint32_t flags, const struct strings *listed);
/* After that: the directories that -iquote names. */
void search_path_add_quoted(struct search_path *search, const struct strings *quoted);
uint32_t search_path_rank_uncached(struct search_path *search, const struct directives *directives,
                                   uint32_t directive, uint32_t file);
/* The shortest name by which `#include <...>` finds the file with this key, or NULL. */
const char *search_path_name(struct search_path *search, const char *key);
void search_path_release(struct search_path *search);

/* How early the directive would find `file`, which has the same base name. */
static inline uint32_t search_path_rank(struct search_path *search, const struct directives *directives,
                                        uint32_t directive, uint32_t file)
{
    const struct search_matches *known =
        directive < search->matches.count ? &search->matches.items[directive] : NULL;
    for (size_t i = 0; known && i < COUNT_OF(known->items); i++)
        if (known->items[i].file == file && known->items[i].flags == search->flags)
            return known->items[i].rank;
    return search_path_rank_uncached(search, directives, directive, file);
}
