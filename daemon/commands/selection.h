/* The compiles that a question is about: a state, or all that ran in one build or since some time.
 */
#pragma once

#include "commands/ref.h"
#include "store/compiles.h"

#define UNITS_NO_TARGET "(no target)"

/* What to select. A zeroed one is the whole current state; at most one of the last three is set. */
struct selection_options {
    struct unit_filter filter;
    const char *at, *build; /* REFs. */
    bool has_since;
    int64_t since_us;
};

struct selection {
    struct database *database;
    struct unit_filter filter;
    enum entry_source source;
    int64_t when;            /* As store_entries() takes it. */
    const char *description; /* "" for the current state, else such as " as of @3". */
    bool is_current;         /* It is all of the current state, so the stored totals describe it. */

    /* Always there. Links count only in `link_us` and `link_backend_us`. */
    int64_t count, total_us, frontend_us, backend_us;
    int64_t link_us, link_backend_us;

    /* There after selection_load(), each with its name. Outside a state, a unit comes once per compile. */
    bool is_loaded;
    struct state_entries units, links, left_out;
};

/* Reads --in, --target, --at, --build and --since. */
struct selection_options selection_options_of(const struct request *request);
/* The whole current state is not loaded, as most rankings do not need it. */
bool selection_find(struct query *query, struct selection_options wanted, struct selection *selection);
void selection_load(struct query *query, struct selection *selection);
/* Both of those. */
bool selection_make(struct query *query, struct selection_options wanted, struct selection *selection);
/* The state that a build left, loaded. */
struct selection selection_of_state(struct query *query, const struct ref *ref, struct unit_filter filter);
/* The compiles that the build ran, loaded. */
struct selection selection_of_build(struct query *query, const struct ref *ref, struct unit_filter filter);
/* Of two states, only the units that differ between them. */
void selection_of_changes(struct query *query, struct database *database, int64_t older, int64_t newer,
                          struct selection *before, struct selection *after);
/* Some entries of a loaded selection. The array is not copied. */
struct selection selection_of_entries(const struct selection *whole, struct state_entries units);

/* Drops all but each unit's last compile. */
void selection_keep_latest(struct selection *selection);

/* Folds one span kind of all its compiles, links too, into a tally whose `span kind` and `groups` are set. */
void selection_fold(const struct selection *selection, struct tally *tally);
/* For each file, or group of files, how many selected units depend on it. The array belongs to the query. */
struct ids selection_dependents(struct query *query, const struct selection *selection,
                                const uint32_t *groups);

/* Whether --at, --build or --db chose it, so that today's files may say nothing of it. */
static inline bool selection_is_past(const struct selection *selection)
{
    return selection->database->exported_path ||
           (selection->source != ENTRIES_SINCE && selection->when != BUILD_NOW);
}

/* An answer about the past uses today's sources only if --source-root asks for that. */
static inline bool selection_may_read_files(const struct query *query, const struct selection *selection)
{
    return !selection_is_past(selection) || query_option(query, OPTION_SOURCE_ROOT);
}

/* The units and then the links of a loaded selection, as one list. */
static inline size_t selection_size(const struct selection *selection)
{
    return selection->units.count + selection->links.count;
}

static inline const struct state_entry *selection_at(const struct selection *selection, size_t position)
{
    const size_t units = selection->units.count;
    return position < units ? &selection->units.items[position] : &selection->links.items[position - units];
}
