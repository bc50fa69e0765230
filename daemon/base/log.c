#include "base/log.h"

#include "buildtally/format.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOG_MAX_BYTES = 1 << 20 };

/* These are global because stderr is. */
static const char *diverted_to;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

bool log_divert(const char *path)
{
    const int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    diverted_to = path;
    return log >= 0 && dup2(log, STDERR_FILENO) >= 0 && close(log) == 0;
}

/* If this fails, the log just keeps growing. */
static void rotate(void)
{
    char old[PATH_MAX];
    if (diverted_to && lseek(STDERR_FILENO, 0, SEEK_END) > LOG_MAX_BYTES &&
        snprintf(old, sizeof old, "%s.old", diverted_to) < (int)sizeof old && rename(diverted_to, old) == 0)
        (void)log_divert(diverted_to);
}

void log_line(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?'; /* A file name must not add a log line or an escape sequence. */
    pthread_mutex_lock(&turn);
    rotate();
    (void)fprintf(stderr, "%s %s\n", format_date(clock_epoch_us()).text, line);
    pthread_mutex_unlock(&turn);
}
