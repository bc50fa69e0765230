/* Which build directories a request is about. A failure sets the job's error. */
#pragma once

#include "server/watches.h"

/* The path that the request names, or else the one that best fits its working directory. NULL on failure. */
const char *choose_path(const struct watches *watches, struct job *job);
/* Fills job->directories, and starts watching a directory that is new. */
void choose_directories(struct watches *watches, struct job *job);
