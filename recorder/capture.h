/* A compiler fails when it cannot write a file that it was asked for. So it writes ours to memory, and they
 * are saved when it exits: a full disk or a directory that has gone then costs only the files. */
#pragma once

#include "step.h"

enum capture_kind { CAPTURE_TRACE, CAPTURE_DEPFILE, CAPTURE_KIND_COUNT };

/* The path to give the compiler, or NULL. Once for each kind in a process. */
const char *capture_open(const struct step *step, enum capture_kind kind);

/* A step has one depfile, with a rule for each source. */
const char *capture_depfile_path(const struct step *step);
/* Both make the file if need be, and remove it on failure. */
bool capture_append(const char *path, struct slice contents);
bool capture_copy(const char *from, const char *path);
