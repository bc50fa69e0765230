/* One trial of some edits: the daemon says what to compile, and an experiment does it. */
#pragma once

#include "buildtally/reply.h"
#include "buildtally/request.h"
#include "trial/experiment.h"

/* An edit, as the user is told of it. */
struct trial_line {
    const char *file, *place, *include, *replacement;
    int64_t line;
};

/* Release one with reply_release(&trial.plan), which all its texts belong to. */
struct trial {
    struct reply plan;
    struct trial_line *lines;
    size_t line_count;
    int64_t units, tried, predicted_us;
    struct outcome outcome; /* Its code is the same only if every unit that the edits reach was compared. */
};

/* The edits that earlier trials approved. Release them with free(approved.edits.items). */
struct approved {
    struct edits edits;
    bool may_be_in_pch;
};

/* `request` is a `try` request. Both sides are compiled with the approved edits. The new edits are added to
 * `approved` if they prove safe. */
bool trial_run(struct trial *trial, const struct request *request, struct approved *approved,
               struct error *err);

/* The directory that `file` is relative to, given its whole path; or NULL. */
const char *trial_source_root(const char *path, const char *file, struct arena *arena);

/* These are 1, 0, or null for "not known". */
struct cell trial_compiles(const struct trial *trial);
struct cell trial_same_code(const struct trial *trial);
struct cell trial_can_go(const struct trial *trial);
/* Null unless the code compiles. */
struct cell trial_saving(const struct trial *trial);

/* Asks the daemon on a new connection, as it may have been replaced while compilers ran. */
bool trial_ask(const struct request *request, struct reply *reply, struct error *err);
/* Copies the daemon's notes, and adds one where the kernel could not confine the compiler. */
void trial_add_notes(struct reply *to, const struct reply *from);
