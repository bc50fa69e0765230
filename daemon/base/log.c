#include "base/log.h"

#include "buildtally/format.h"

#include <stdarg.h>
#include <stdio.h>

void log_line(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?'; /* A file name must not forge a line or steer a terminal. */
    (void)fprintf(stderr, "%s %s\n", format_date(clock_epoch_us()).text, line);
}
