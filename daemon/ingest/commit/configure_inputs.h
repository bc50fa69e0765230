/* The files that decide what a build compiles, though no compile reads them: CMakeLists.txt and the like, and
 * the inputs of code generators. A build's `setup` is the set of their versions. */
#pragma once

#include "ingest/step/units.h"
#include "ingest/versions.h"

/* Zero it, then set the first two fields. */
struct configure_inputs {
    const struct units *units;
    struct versions *versions;
    struct ids files;
    bool are_listed;
};

/* Hashes them for the open build, unless that is done. It cannot wait for the build's end, which a checkout
 * may follow at once. */
void configure_inputs_capture(struct configure_inputs *inputs, struct build *build);
/* Adds to a build's setup what only the repository's list of files can tell. */
void configure_inputs_complete(struct configure_inputs *inputs, struct build *build,
                               const struct git_files *files);
void configure_inputs_release(struct configure_inputs *inputs);
