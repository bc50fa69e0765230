#include "server/bell.h"

#include "buildtally/memory.h"

#include <fcntl.h>
#include <unistd.h>

struct bell {
    uv_poll_t poll;
    int descriptor;
    void (*ring)(void *context);
};

static void on_closed(uv_handle_t *handle)
{
    struct bell *bell = (struct bell *)handle;
    (void)close(bell->descriptor);
    free(bell);
}

struct bell *bell_open(uv_loop_t *loop, int descriptor, void (*ring)(void *context), void *context)
{
    const int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (own < 0)
        return NULL;
    struct bell *bell = memory_zeroed(1, sizeof *bell);
    *bell = (struct bell){.poll.data = context, .descriptor = own, .ring = ring};
    if (uv_poll_init(loop, &bell->poll, own) == 0)
        return bell;
    on_closed((uv_handle_t *)&bell->poll);
    return NULL;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    uv_poll_stop(poll);
    ((struct bell *)poll)->ring(poll->data);
}

void bell_listen(struct bell *bell)
{
    if (bell)
        uv_poll_start(&bell->poll, UV_READABLE, on_readable);
}

void bell_mute(struct bell *bell)
{
    if (bell)
        uv_poll_stop(&bell->poll);
}

void bell_close(struct bell *bell)
{
    if (bell)
        uv_close((uv_handle_t *)&bell->poll, on_closed);
}
