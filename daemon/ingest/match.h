/* Whether a state was built from a commit's content. It compares the files that the compiles really read with
 * those of the commit, so it holds whether the commit was made before the build or after it, or was
 * rewritten. */
#pragma once

#include "ingest/commit/content.h"
#include "ingest/project/git.h"
#include "store/builds.h"

/* One commit, compared with every file version in a database. */
struct match {
    struct arena arena;
    struct store *store;
    struct commit_content content;
};

/* Lists the commit's files. Close it even after a failure. */
bool match_open(struct match *match, struct store *store, struct repository repository, const char *commit,
                struct error *err);
/* Takes in the versions that are new since the last call. `keeps_hashes` stores what was read from git for
 * next time, which only the writer can do. */
bool match_update(struct match *match, struct repository repository, bool keeps_hashes, struct error *err);
bool match_fits(struct match *match, const struct build *build);
void match_close(struct match *match);

/* Sets `chosen` to the build that stands for the commit, or to 0. `builds` come newest first. */
bool match_find_build(struct store *store, struct repository repository, const char *commit,
                      const struct builds *builds, int64_t *chosen, struct error *err);
/* The same by the recorded commit ids and branches alone, which needs no repository. */
int64_t match_find_recorded(const struct builds *builds, const char *revision);
