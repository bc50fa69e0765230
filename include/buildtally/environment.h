/* A client's environment variables. The daemon outlives the shell that started it, so it runs git and ninja
 * with these instead of its own. */
#pragma once

#include "buildtally/memory.h"

struct environment {
    const char *const *variables; /* NAME=VALUE, ended by NULL. */
};

/* Copies `variables`, except for what would point a child at another repository or at its working directory:
 * git's variables other than its settings, and the relative entries of search paths. */
struct environment environment_copy(const char *const *variables, struct arena *arena);
struct environment environment_of_process(struct arena *arena);
/* NULL when it is not set. */
const char *environment_get(struct environment environment, const char *name);
/* The absolute path of a program on PATH, or NULL. */
const char *environment_find_program(struct environment environment, const char *name, struct arena *arena);
