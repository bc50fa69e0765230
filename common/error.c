#include "buildtally/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const error_code_names[ERROR_CODE_COUNT] = {
    [ERROR_NONE] = "none",           [ERROR_USAGE] = "usage",
    [ERROR_MISSING] = "missing",     [ERROR_SYSTEM] = "system",
    [ERROR_NOT_TRACE] = "not_trace", [ERROR_BAD_INPUT] = "bad_input",
    [ERROR_DATABASE] = "database",   [ERROR_DAMAGED_DATABASE] = "damaged_database",
    [ERROR_CANCELLED] = "cancelled", [ERROR_OUTDATED] = "outdated",
};

/* Writes "FORMAT: cause". `cause` may be empty, or the present message. */
__attribute__((format(printf, 3, 0))) static void compose(struct error *err, const char *cause,
                                                          const char *format, va_list arguments)
{
    char message[sizeof err->message];
    (void)vsnprintf(message, sizeof message, format, arguments);
    const size_t used = strlen(message);
    if (*cause && used + sizeof ": " < sizeof message)
        (void)snprintf(message + used, sizeof message - used, ": %.*s",
                       (int)(sizeof message - used - sizeof ": "), cause);
    memcpy(err->message, message, sizeof message);
}

bool error_set(struct error *err, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, "", format, arguments);
    va_end(arguments);
    err->code = code;
    err->hint[0] = '\0';
    return false;
}

bool error_system(struct error *err, const char *format, ...)
{
    const int cause = errno;
    char scratch[128];
    va_list arguments;
    va_start(arguments, format);
    compose(err, strerror_r(cause, scratch, sizeof scratch), format, arguments);
    va_end(arguments);
    err->code = cause == ENOENT || cause == ENOTDIR ? ERROR_MISSING : ERROR_SYSTEM;
    err->hint[0] = '\0';
    return false;
}

bool error_wrap(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, err->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_hint(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->hint, sizeof err->hint, format, arguments);
    va_end(arguments);
    return false;
}
