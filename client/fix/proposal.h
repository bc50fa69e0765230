/* The changes that `advise` proposes, as `fix` needs them. */
#pragma once

#include "buildtally/request.h"

struct proposal {
    const char *kind, *title;
    const char *apply;    /* CMake code, for the kinds that have some. */
    const char *fallback; /* A precompiled header without the project's own headers, or NULL. */
    const char *header;   /* The file that #include lines hold in, or that needs a guard to be precompiled. */
    const char *how;
    struct strings targets;
    struct strings lines;  /* FILE:LINE. */
    struct strings exempt; /* Sources that cannot use the precompiled header. */
    double percent;        /* Of the compile time. */
};

/* Best first. */
struct proposals {
    struct proposal *items;
    size_t count, capacity;
};

/* `request` with another command, and only the options that say where the build is. */
struct request request_for_command(const struct request *request, enum command_id command);
/* Asks about the directory that `request` names. The result belongs to `arena`. */
bool proposals_ask(const struct request *request, struct proposals *proposals, struct arena *arena,
                   struct error *err);

struct place {
    const char *file;
    uint32_t line;
};

/* Of one of `lines`. */
struct place place_of(const char *text, struct arena *arena);
