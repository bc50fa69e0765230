/* The compiles that a question is about: a state or a stretch of the ledger, narrowed by --in and --target.
 */
#pragma once

#include "query/ref.h"
#include "store/compiles.h"

struct selection {
    struct database *database;
    enum member_source source;
    int64_t when;            /* As store_members() takes it. */
    const char *description; /* "" for the current state, else such as " as of @3". */
    bool is_current;         /* It is all of the current state, so the stored totals describe it. */

    /* Always there. Links count only in `link_us` and `link_backend_us`. */
    int64_t count, total_us, frontend_us, backend_us;
    int64_t link_us, link_backend_us;

    /* There after selection_load(), each with its name. In the ledger a unit comes once per compile. */
    bool is_loaded;
    struct members units, links, left_out;
};

/* From the request's options. The whole current state is not loaded, as most rankings do not need it. */
bool selection_find(struct query *query, struct selection *selection);
void selection_load(struct query *query, struct selection *selection);
/* Both of those. */
bool selection_make(struct query *query, struct selection *selection);
/* The state that a build left, loaded and narrowed by --in and --target. */
struct selection selection_of_state(struct query *query, const struct ref *ref);
/* The compiles that the build ran, likewise. */
struct selection selection_of_build(struct query *query, const struct ref *ref);
/* Of two states, only the units that stand otherwise in the one than in the other. */
void selection_of_changes(struct query *query, struct database *database, int64_t older, int64_t newer,
                          struct selection *before, struct selection *after);
/* Some members of a loaded selection. The array is not copied. */
struct selection selection_of_members(const struct selection *whole, struct members units);

/* Of a stretch of the ledger, drops all but each unit's last compile. */
void selection_keep_latest(struct selection *selection);

/* Folds one family of all its compiles, links too, into a tally whose `family` and `groups` are set. */
void selection_fold(const struct selection *selection, struct tally *tally);
/* For each file, or group of files, how many selected units depend on it. The array belongs to the query. */
struct ids selection_dependents(struct query *query, const struct selection *selection,
                                const uint32_t *groups);

/* The units and then the links of a loaded selection, as one list. */
static inline size_t selection_size(const struct selection *selection)
{
    return selection->units.count + selection->links.count;
}

static inline const struct member *selection_at(const struct selection *selection, size_t position)
{
    const size_t units = selection->units.count;
    return position < units ? &selection->units.items[position] : &selection->links.items[position - units];
}
