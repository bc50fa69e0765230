/* A text file that is meant to leave the machine. */
#pragma once

#include "buildtally/privacy.h"

#include <stdio.h>

/* Opens it for writing. Whatever is written has `~` in the place of `home`, which must last until the file is
 * closed. NULL, with errno set, on failure. */
FILE *text_output_open(const char *path, struct user_home home);
