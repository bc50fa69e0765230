/* A POSIX shell's command line, taken apart without running or expanding any of it. */
#pragma once

#include "buildtally/text.h"

struct shell_command {
    struct strings words; /* Unquoted, and without redirections. Never empty. */
    /* The first word, as written, whose value only a running shell knows; NULL if there is none. */
    const char *expansion;
    uint32_t depth;       /* How many subshells it is in. */
    uint32_t kept_depth;  /* How many of those the command before it is in too. */
    bool follows_failure; /* It comes after `||`. */
    bool is_forked;       /* In a pipeline or the background, where `cd` has no lasting effect. */
};

struct shell_script {
    VECTOR(struct shell_command) commands;
    const char *problem; /* Why the commands may be wrong, such as "has an unclosed quote"; or NULL. */
};

/* Reads as much as it can of any text. All of the result belongs to `arena`. */
struct shell_script shell_parse(const char *line, struct arena *arena);
