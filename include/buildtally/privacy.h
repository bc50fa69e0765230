/* What must not leave the machine in an export, a report or Markdown: the values of macros and of environment
 * variables, and the path of the user's home. */
#pragma once

#include "buildtally/environment.h"
#include "buildtally/text.h"

enum { HOME_REAL, HOME_AS_SET, HOME_SPELLING_COUNT };

/* With links resolved, and as $HOME has it where that differs. Either may be NULL. */
struct user_home {
    const char *spellings[HOME_SPELLING_COUNT];
};

struct user_home privacy_find_home(struct environment environment, struct arena *arena);

/* These return `text` itself where nothing changes. */

/* Replaces the directory `path` with `mark`, also at the start of longer paths. */
const char *privacy_replace_path(const char *text, const char *path, const char *mark, struct arena *arena);
/* Replaces the home directory with `~`. */
const char *privacy_hide_home(const char *text, struct user_home home, struct arena *arena);
/* Turns each -DNAME=VALUE and NAME=VALUE of a line of flags into NAME=<hidden:3fa2>. The 16 bits tell that a
 * value changed, and are too few to tell what it was. After a value with no quotes, whose end is not known,
 * all but a few common options are hidden too. Hiding twice changes nothing. */
const char *privacy_hide_values(const char *text, struct arena *arena);
