/* The `unwatch` command, which changes the watch list and so runs on the loop. */
#pragma once

#include "server/watches.h"

/* Fills job->directories and the reply, or sets the job's error. The next sync of each directory closes it,
 * and with --delete deletes its database. */
void unwatch_directories(struct watches *watches, struct job *job);
