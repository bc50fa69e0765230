/* Becoming the one daemon of this user. */
#pragma once

#include "buildtally/home.h"

enum lock_result { LOCK_FAILED, LOCK_TAKEN, LOCK_RIVAL_SERVES, LOCK_OF_OTHER_HOST };

/* Forks. The first process exits as soon as the second is ready or has failed, with its status. The second,
 * in a session of its own and with none of the caller's descriptors but stderr, returns. */
bool startup_detach(int *ready, struct error *err);
/* Waits while another daemon is starting or stopping. The lock lasts as long as the process. */
enum lock_result startup_lock(const struct home *home, struct error *err);
/* Redirects stderr to the log, leaves the working directory, and lets the first process exit. */
bool startup_finish(const struct home *home, int ready, struct error *err);
