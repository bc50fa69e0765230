/* The daemon's log, which is its stderr. */
#pragma once

__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
