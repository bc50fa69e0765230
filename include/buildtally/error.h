/* An error is passed up to the caller and reported once. Every setter returns false, so a failure takes one
 * statement. */
#pragma once

#include <stdbool.h>

enum error_code {
    ERROR_NONE,
    ERROR_USAGE,     /* The request makes no sense. */
    ERROR_MISSING,   /* What was asked for, or what the answer needs, does not exist. */
    ERROR_SYSTEM,    /* A system call or a child process failed. */
    ERROR_NOT_TRACE, /* A file of some other kind, which is skipped silently. */
    ERROR_BAD_INPUT,
    ERROR_DATABASE,
    ERROR_DAMAGED_DATABASE,
    ERROR_CANCELLED,
    ERROR_OUTDATED, /* The daemon is older than its client. */
    ERROR_CODE_COUNT
};

struct error {
    enum error_code code; /* What callers and tests branch on. */
    char message[1024];   /* What a person reads. */
    char hint[512];       /* What to do about it; may be empty. */
};

/* The codes as the protocol spells them. */
extern const char *const error_code_names[ERROR_CODE_COUNT];

__attribute__((format(printf, 3, 4))) bool error_set(struct error *err, enum error_code code,
                                                     const char *format, ...);
/* Appends the text of errno. */
__attribute__((format(printf, 2, 3))) bool error_system(struct error *err, const char *format, ...);
/* Puts context in front of the message. */
__attribute__((format(printf, 2, 3))) bool error_wrap(struct error *err, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool error_hint(struct error *err, const char *format, ...);
