/* Compiling a source once where a static and a shared library both build it. */
#include "fix/changes.h"

bool try_duplicate(struct search *search, const struct proposal *proposal, struct error *err)
{
    const struct change change = {proposal->kind, proposal->title, false};
    const char *borrower = proposal->targets.items[0];
    const char *difference = proof_compare_targets(&search->proof, borrower, proposal->targets.items[1]);
    bool is_kept = false;
    search_say("trying: %s", change.title);
    if (difference) {
        search_reject(search, change, difference);
        return true;
    }
    search_add_cmake(search, arena_format(search->arena, "%s\n", proposal->apply));
    if (!search_measure(search, change, &is_kept, err))
        return false;
    if (is_kept)
        VECTOR_PUSH(&search->borrowers, borrower);
    return true;
}
