/* Whether a state was built from a commit's content. It compares the files that the compiles really read with
 * those of the commit, so it holds whether the commit was made before the build or after it, or was
 * rewritten. */
#pragma once

#include "base/map.h"
#include "ingest/project/git.h"
#include "store/builds.h"

/* The hash of a file of which a build knew only that it was there. No content hashes to an even number. */
enum { HASH_PRESENT = 2 };

/* One commit, held against every file version in a database. */
struct match {
    struct arena arena;
    struct store *store;
    struct git_files files;
    struct map files_by_path;
    VECTOR(struct matched_version) versions; /* By id. */
    struct ids set;
};

/* `keeps_hashes` stores what was read from git for next time, which only the writer can do. */
bool match_open(struct match *match, struct store *store, struct repository repository, const char *commit,
                bool keeps_hashes, struct error *err);
bool match_fits(struct match *match, const struct build *build);
void match_close(struct match *match);

/* Sets `chosen` to the build that stands for the commit, or to 0. `builds` come newest first. */
bool match_find_build(struct store *store, struct repository repository, const char *commit,
                      const struct builds *builds, int64_t *chosen, struct error *err);
/* The same by the recorded commit ids and branches alone, which needs no repository. */
int64_t match_find_recorded(const struct builds *builds, const char *revision);
