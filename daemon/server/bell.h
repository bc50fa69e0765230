/* Tells the loop that a watcher has something to drain. A shift can close its watcher at any time, so a bell
 * polls a descriptor of its own. */
#pragma once

#include <uv.h>

struct bell;

/* NULL on failure. `ring` gets `context` once after each bell_listen(). */
struct bell *bell_open(uv_loop_t *loop, int descriptor, void (*ring)(void *context), void *context);
/* These accept NULL. */
void bell_listen(struct bell *bell);
void bell_mute(struct bell *bell);
void bell_close(struct bell *bell);
