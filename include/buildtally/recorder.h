/* What `run` tells the recorder, the library that it preloads into the processes of a build. */
#pragma once

/* Environment variables. */
#define RECORDER_RUN "BUILDTALLY_RUN"     /* The path of the run's shared table. */
#define RECORDER_STEP "BUILDTALLY_STEP"   /* That of a step's, for the processes that are part of it. */
#define RECORDER_STEPS "BUILDTALLY_STEPS" /* The directory for the records. */

/* Keys of the run's table. RECORDER_STEPS is one too: the daemon may name it after the build has begun. */
#define RUN_CLIENT "client"     /* The path of `buildtally`. */
#define RUN_VARIABLE "variable" /* Each NAME=VALUE that the client was started with. */

/* A program built with GCC's AddressSanitizer would refuse to start behind a preloaded library. */
#define RECORDER_ASAN_OPTION "verify_asan_link_order=0"

/* For the other preloaded library, through which `try` shows GCC edited files: the path of their list. */
#define OVERLAY_LIST "BUILDTALLY_OVERLAY"
#define OVERLAY_LIBRARY "libbuildtally-overlay.so"
