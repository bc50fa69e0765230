/* The environment in which a build's compilers record themselves, by way of the preloaded recorder. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#include <cJSON.h>

struct recording {
    int table;                /* The run's shared table, or -1 if nothing is recorded. */
    struct strings variables; /* For the build command: NAME=VALUE, with NULL after the last. */
    struct arena arena;
};

/* After a failure the variables are still fit to build with. End it in either case. */
bool recording_begin(struct recording *recording, struct error *err);
/* Both take the object of variables that the daemon asks for. This one leaves the user's own values. */
void recording_add_variables(struct recording *recording, const cJSON *variables);
/* Steps are recorded from then on, even if the build has begun. It may be called on any thread. */
void recording_name_directory(const struct recording *recording, const cJSON *variables);
/* Processes of the build that live on, such as a cache's server, record nothing after this. */
void recording_end(struct recording *recording);
