/* Starting the daemon. */
#pragma once

#include "buildtally/error.h"

/* Runs `buildtallyd`, from beside this program or else from PATH. It detaches by itself, and this returns
 * when its first process says that some daemon is listening. */
bool launch_daemon(struct error *err);
