/* The whole terminal on stdout, borrowed for a view that is drawn again and again. It is handed back as it
 * was on closing, on a signal that ends the program, and for as long as the program is suspended. */
#pragma once

#include "buildtally/reply.h"

struct screen;

enum screen_event {
    SCREEN_STALE,    /* It needs drawing again, as after a resize. */
    SCREEN_READABLE, /* The caller's descriptor is readable. */
    SCREEN_QUIT,
};

/* Returns NULL and fills `err` on failure. */
struct screen *screen_open(struct error *err);
/* Accepts NULL. If a signal other than Ctrl-C asked to quit, it ends the program here. */
void screen_close(struct screen *screen);

bool screen_wait(struct screen *screen, int descriptor, enum screen_event *event, struct error *err);
/* Replaces what is shown. The longest tables lose rows until all fits. */
bool screen_draw(const struct reply *reply, struct error *err);
