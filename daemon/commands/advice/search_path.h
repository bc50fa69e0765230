/* Which file an #include line means, among those that a unit is known to depend on. */
#pragma once

#include "commands/advice/directives.h"

/* The compiler looks in places of a lower rank first. */
enum { RANK_BESIDE = 0, RANK_NEVER = INT32_MAX };

struct search_folder {
    uint32_t usual_rank;
    uint32_t flags, listed_rank; /* The last flags that listed it, and where. */
};

struct search_match {
    uint32_t file, folder;
    uint32_t flags, rank; /* With those flags. */
};

/* A zeroed one has no flags. */
struct search_path {
    uint32_t flags;
    VECTOR(struct search_folder) folders;
    struct map folders_by_key;
    VECTOR(struct search_match) matches; /* The last of each directive, which the next unit mostly repeats. */
};

/* Takes the -I options from a compile's flags; 0 where those are not known. */
void search_path_use(struct search_path *search, const struct database *database, uint32_t flags);
uint32_t search_path_rank_anew(struct search_path *search, const struct directives *directives,
                               uint32_t directive, uint32_t file);
/* The shortest name by which `#include <...>` finds the file with this key, or NULL. */
const char *search_path_name(struct search_path *search, const char *key);
void search_path_release(struct search_path *search);

/* `file` has the directive's base name. */
static inline uint32_t search_path_rank(struct search_path *search, const struct directives *directives,
                                        uint32_t directive, uint32_t file)
{
    const struct search_match *last =
        directive < search->matches.count ? &search->matches.items[directive] : NULL;
    return last && last->file == file && last->flags == search->flags
               ? last->rank
               : search_path_rank_anew(search, directives, directive, file);
}
