/* The file that -o names. */
#pragma once

#include "buildtally/error.h"

bool output_is_stdout(const char *destination);
/* Copies `source`. A regular destination is replaced in one step and keeps its permissions, or is left as it
 * was. */
bool output_deliver(const char *source, const char *destination, struct error *err);
