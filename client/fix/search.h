/* The search for changes to a CMake project. A change adds edits to the patch, proves that the code is the
 * same, and is then kept or taken back by what a clean build measures. */
#pragma once

#include "fix/exports.h"
#include "fix/findings.h"
#include "fix/patch.h"
#include "fix/proof.h"
#include "fix/proposal.h"

enum { LEAST_SAVING_PERCENT = 4 }; /* Of the build before a change; less may be noise. */

struct search {
    const struct request *request;
    struct runner *runner;
    struct arena *arena; /* The scratch directory's. */
    struct patch *patch;
    struct findings *findings;

    struct project project;
    struct tree measured;   /* Built as the user's build is. */
    struct exports exports; /* Of the original. */
    struct proof proof;
    const char *lists; /* The top CMakeLists.txt. */
    struct proposals proposals;
    bool has_asked;
    struct commits typical_edits;
    int64_t edit_us;       /* With the changes that were kept. */
    int64_t build_wall_us; /* Of the original, with configuring. */
    size_t kept_edits;     /* The patch's first so many are proved. */

    struct strings borrowers;   /* Targets that no longer compile anything. */
    struct strings pch_targets; /* Those that were given a precompiled header. */
    struct strings pch_sharers; /* Those of them that share it. */
    struct strings pch_exempt;  /* Sources that do without it. */
};

struct change {
    const char *kind, *title;
    bool is_variant; /* It would take the place of the change that was kept last. */
};

/* Zero it and set the first five fields. Builds and tests the original. */
bool search_begin(struct search *search, const char *build, struct error *err);
/* Replaces the proposals with those for the patch as it is. */
bool search_ask(struct search *search, struct error *err);
void search_end(struct search *search);

/* Tells the user what is being done. */
__attribute__((format(printf, 1, 2))) void search_say(const char *format, ...);
/* Takes back the edits that are not proved. */
void search_take_back(struct search *search);
/* Appends to the top CMakeLists.txt. */
void search_add_cmake(struct search *search, const char *text);
/* Replaces `objections` with those to the patch as it is. */
bool search_prove(struct search *search, enum leeway leeway, const char *failures,
                  struct objections *objections, struct error *err);
/* Keeps the new edits if a clean build with them succeeds, is faster, exports the same and passes the test.
 */
bool search_measure(struct search *search, struct change change, bool *is_kept, struct error *err);
void search_reject(struct search *search, struct change change, const char *reason);
/* Whether the time that is left would do for so many clean builds of the original. */
bool search_has_time_for(const struct search *search, double builds);
