/* What clang's -ftime-report and -ftime-report-json, opt's and llc's -time-passes, and GCC's -ftime-report
 * print. */
#pragma once

#include "buildtally/error.h"
#include "model/timer.h"

/* Adds up the timers of every report in `text`, which may be a whole build log, and ends with a NUL after
 * `length` bytes. Changes it and keeps no pointer into it. The result belongs to `arena`. The error for a
 * report that is cut off or garbled starts with its line number and a colon; with no report it is
 * ERROR_MISSING. */
bool time_report_parse(char *text, size_t length, struct timers *timers, struct arena *arena,
                       struct error *err);
