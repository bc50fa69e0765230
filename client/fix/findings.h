/* What `fix` found, and how it is told. */
#pragma once

#include "buildtally/reply.h"

struct kept_change {
    const char *kind, *title;
    int64_t saving_us;                     /* On top of the changes before it. */
    int64_t edit_before_us, edit_after_us; /* The rebuild after a typical edit; 0 where it is not known. */
};

struct rejected_change {
    const char *kind, *title, *reason;
};

/* Texts are not copied. Release one with findings_release(). */
struct findings {
    int64_t before_us, after_us; /* The CPU time of a clean build; 0 where none was measured. */
    VECTOR(struct kept_change) kept;
    VECTOR(struct rejected_change) rejected;
    struct strings notes;
    struct strings to_review;    /* Edited files that have branches for other platforms. */
    struct strings instructions; /* Pairs of a sentence and the code that it introduces. */
    size_t typical_commits; /* How many commits a typical edit is taken from; 0 for one of each source. */
    const char *stopped;    /* Why the search ended early, or NULL. */
};

/* `destination` is where the patch went, and `root` where it applies. The reply points into the findings. */
void findings_describe(const struct findings *findings, const char *destination, const char *root,
                       struct reply *reply);
void findings_release(struct findings *findings);
