/* Compiling a source once where a static and a shared library both build it. */
#include "fix/changes.h"

bool try_duplicates(struct search *search, struct error *err)
{
    for (const struct proposal *proposal = search->proposals.items; proposal < VECTOR_END(&search->proposals);
         proposal++) {
        if (!text_same(proposal->kind, "duplicate") || proposal->targets.count != 2)
            continue;
        const struct change change = {proposal->kind, proposal->title};
        const char *borrower = proposal->targets.items[0];
        const char *difference = proof_compare_targets(&search->proof, borrower, proposal->targets.items[1]);
        bool is_kept = false;
        search_say("trying: %s", change.title);
        if (difference) {
            search_reject(search, change, difference);
            continue;
        }
        search_add_cmake(search, arena_format(search->arena, "%s\n", proposal->apply));
        if (!search_measure(search, change, &is_kept, err))
            return false;
        if (is_kept)
            VECTOR_PUSH(&search->borrowers, borrower);
    }
    return true;
}
