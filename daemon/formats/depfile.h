/* The make rule that -MD and -MMD write. */
#pragma once

#include "buildtally/text.h"

struct depfile {
    const char *target;    /* The first, as the compiler was given it. */
    struct strings inputs; /* The source first. The array belongs to the arena. */
    const char *rest;      /* The text after the rule. */
};

/* Reads the first rule, with clang's and GCC's escapes. False when `text` does not hold one. */
bool depfile_parse(struct depfile *depfile, const char *text, struct arena *arena);
