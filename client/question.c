/* Commands that are one request and one reply. */
#include "draw/draw.h"
#include "driver.h"
#include "output.h"
#include "session.h"

bool drive_question(const struct request *request, int *exit_status, struct error *err)
{
    const char *destination = request->options[OPTION_OUTPUT];
    struct reply reply = {0};
    struct session *session = session_open(err);
    bool ok = session && session_ask(session, request, &reply, err);
    if (ok && request->options[OPTION_UPDATE])
        destination = json_text_of(reply.facts, "updated");
    if (ok && destination)
        ok = reply.file
                 ? output_deliver(reply.file, destination, err)
                 : error_set(err, ERROR_SYSTEM, "the daemon sent nothing to write to '%s'", destination);
    session_close(session);
    if (ok)
        draw_reply(output_is_stdout(destination) ? stderr : stdout, &reply, format_of(request));
    *exit_status = reply.exit_status;
    reply_release(&reply);
    return ok;
}

bool drive_stop(const struct request *request, int *exit_status, struct error *err)
{
    struct reply reply = {0};
    const bool ok = session_stop_daemon(request, &reply, err);
    if (ok)
        draw_reply(stdout, &reply, format_of(request));
    *exit_status = reply.exit_status;
    reply_release(&reply);
    return ok;
}
