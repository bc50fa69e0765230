/* A one-shot poll for input. It polls a duplicate of the descriptor, so a worker may close the original at
 * any time. */
#pragma once

#include <uv.h>

struct poll;

/* NULL on failure. `on_readable` is called at most once after each poll_start(). */
struct poll *poll_open(uv_loop_t *loop, int descriptor, void (*on_readable)(void *context), void *context);
/* These accept NULL. */
void poll_start(struct poll *poll);
void poll_stop(struct poll *poll);
void poll_close(struct poll *poll);
