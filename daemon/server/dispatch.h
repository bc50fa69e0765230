/* Runs a job: chooses its directories, has each of them sync, and then answers it on a worker. */
#pragma once

#include "server/watches.h"

struct dispatcher {
    struct watches *watches;
    const char *temp_directory;
    int32_t open_ended_count; /* SQL and streams that are running. */
    struct jobs waiting;      /* Those that would be too many. */
};

/* Calls job->on_done once, perhaps before it returns. */
void dispatch_start(struct dispatcher *dispatcher, struct job *job);
/* For a job that is done. If it is a `live` request, returns true and runs it again when its directory has
 * changed, which leads to one more call of job->on_done. */
bool dispatch_subscribe(struct job *job);
/* Makes the job end early. A call of job->on_done that is still due does come, perhaps before this returns.
 */
void dispatch_cancel(struct job *job);
/* Destroys a job that is done. Accepts NULL. */
void dispatch_release(struct job *job);
