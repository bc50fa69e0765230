#include "server/poll.h"

#include "buildtally/memory.h"

#include <fcntl.h>
#include <unistd.h>

struct poll {
    uv_poll_t handle;
    int descriptor;
    void (*on_readable)(void *context);
};

static void on_closed(uv_handle_t *handle)
{
    struct poll *poll = (struct poll *)handle;
    (void)close(poll->descriptor);
    free(poll);
}

struct poll *poll_open(uv_loop_t *loop, int descriptor, void (*on_readable)(void *context), void *context)
{
    const int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (own < 0)
        return NULL;
    struct poll *poll = memory_zeroed(1, sizeof *poll);
    *poll = (struct poll){.handle.data = context, .descriptor = own, .on_readable = on_readable};
    if (uv_poll_init(loop, &poll->handle, own) == 0)
        return poll;
    on_closed((uv_handle_t *)&poll->handle);
    return NULL;
}

static void on_event(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    uv_poll_stop(handle);
    ((struct poll *)handle)->on_readable(handle->data);
}

void poll_start(struct poll *poll)
{
    if (poll)
        uv_poll_start(&poll->handle, UV_READABLE, on_event);
}

void poll_stop(struct poll *poll)
{
    if (poll)
        uv_poll_stop(&poll->handle);
}

void poll_close(struct poll *poll)
{
    if (poll)
        uv_close((uv_handle_t *)&poll->handle, on_closed);
}
