/* Where one user's daemon keeps its files, and how its socket is reached. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/memory.h"

struct home {
    const char *state; /* The directory of databases. */
    /* The per-host fallback for `state`, for when another host uses that; NULL if `state` is already the
     * fallback. */
    const char *state_of_host;
    const char *host;
    bool may_be_shared; /* It is in the user's home, and not on a local disk. */
    const char *lock;   /* Held by the running daemon, which writes the name of its host there. */
    const char *log;
    const char *address; /* What clients connect to: the socket, or a link to it. */
    const char *socket;  /* Under $XDG_RUNTIME_DIR where that is set. */
};

bool home_find(struct home *home, struct arena *arena, struct error *err);
/* The directory for what can be made again, which need not exist yet. NULL on failure. */
const char *home_find_cache(struct arena *arena, struct error *err);
/* Both return a descriptor, or -1 with errno set. Paths may be longer than a socket address can hold. */
int home_connect(const struct home *home);
int home_bind(const struct home *home);
/* Whether the other end of a connection runs as this user. */
bool home_trusts(int connection);
