/* `live`: one request, and then a reply whenever the build directory has changed. */
#include "draw/draw.h"
#include "draw/visible.h"
#include "driver.h"
#include "screen.h"
#include "session.h"

#include <poll.h>

/* Waits for the next reply, and puts it in the place of the last. */
static bool receive(struct session *session, struct reply *reply, struct error *err)
{
    struct reply next = {0};
    struct progress progress = {0};
    enum message_kind kind = MESSAGE_PROGRESS;
    const bool ok = session_read(session, &kind, &next, &progress, err);
    if (ok && kind == MESSAGE_REPLY) {
        reply_release(reply);
        *reply = next;
    } else {
        reply_release(&next);
    }
    return ok;
}

static bool follow_on_screen(struct session *session, struct reply *reply, struct error *err)
{
    struct screen *screen = screen_open(err);
    bool ok = screen != NULL;
    for (enum screen_event event = SCREEN_STALE; ok && event != SCREEN_QUIT;) {
        ok = (event != SCREEN_READABLE || receive(session, reply, err)) && screen_draw(reply, err) &&
             screen_wait(screen, session_descriptor(session), &event, err);
    }
    screen_close(screen);
    return ok;
}

/* While a build runs, a log gets only the headline; the tables come when it has ended. */
static void print_update(const struct reply *reply, enum format format)
{
    const bool is_running = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(reply->facts, "running"));
    if (format == FORMAT_TABLE && is_running && reply->blocks.count && reply->blocks.items[0].text) {
        struct arena arena = {0};
        const struct canvas canvas = canvas_of(stdout);
        canvas_format(&canvas, "%s\n", visible_line(&arena, reply->blocks.items[0].text));
        arena_release(&arena);
    } else {
        draw_reply(stdout, reply, format);
    }
}

/* Whether the facts have changed since the last call. */
static bool has_changed(const struct reply *reply, cJSON **last_facts)
{
    const bool is_same = cJSON_Compare(reply->facts, *last_facts, true);
    cJSON_Delete(*last_facts);
    *last_facts = cJSON_Duplicate(reply->facts, true);
    return !is_same;
}

/* Ends when whoever reads the pipe has gone, without waiting for a write to find that out. */
static bool follow_in_lines(struct session *session, struct reply *reply, enum format format,
                            struct error *err)
{
    struct pollfd watched[] = {{.fd = fileno(stdout)}, {.fd = session_descriptor(session), .events = POLLIN}};
    cJSON *last_facts = NULL;
    bool ok = true;
    while (ok && !watched[0].revents) {
        if (has_changed(reply, &last_facts))
            print_update(reply, format);
        ok = (fflush(stdout) == 0 && !ferror(stdout)) || error_system(err, "cannot write to stdout");
        ok = ok &&
             (poll(watched, COUNT_OF(watched), -1) > 0 || error_system(err, "cannot wait for the daemon"));
        ok = ok && (watched[0].revents || receive(session, reply, err));
    }
    cJSON_Delete(last_facts);
    return ok;
}

bool drive_live(const struct request *request, int *exit_status, struct error *err)
{
    const enum format format = format_of(request);
    struct reply reply = {0};
    struct session *session = session_open(err);
    const bool ok =
        session && session_ask(session, request, &reply, err) &&
        (format == FORMAT_TABLE && canvas_is_capable(stdout) ? follow_on_screen(session, &reply, err)
                                                             : follow_in_lines(session, &reply, format, err));
    session_close(session);
    *exit_status = reply.exit_status;
    reply_release(&reply);
    return ok;
}
