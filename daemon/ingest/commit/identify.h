/* Gives builds their commits: the reflog proposes candidates, and the content match chooses among them. */
#pragma once

#include "ingest/commit/configure_inputs.h"
#include "ingest/match.h"

/* Zero it, then set the first three fields. */
struct identifier {
    struct store *store;
    const struct build_files *files;
    struct configure_inputs *inputs;
    bool has_new_builds;    /* Set by the caller when a build ends. */
    bool awaits_git;        /* git failed, so builds stay unidentified until a question tries again. */
    uint64_t head_position; /* Tells whether HEAD has moved since it was last followed. */
    /* Most builds are of the same commit as the last, and listing a large one is slow, so this is kept. */
    struct match match;
    char *matched_commit; /* NULL while `match` is closed. */
    int64_t names_epoch;  /* As of its opening. */
};

/* The content of ended builds must have been recorded. It may open a transaction, which the caller commits.
 */
void identify_builds(struct identifier *identifier);
void identifier_release(struct identifier *identifier);
