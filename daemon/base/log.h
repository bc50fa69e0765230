/* The daemon's log, which is its stderr. */
#pragma once

#include <stdbool.h>

/* Makes stderr the file at `path`, which must last as long as the process. False, with errno set, on failure.
 * From then on, a log that passes 1 MiB is renamed to PATH.old and started again. */
bool log_divert(const char *path);
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
