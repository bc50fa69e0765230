/* Commands that are one request and one reply. */
#include "draw/draw.h"
#include "driver.h"
#include "output.h"
#include "session.h"

static bool deliver(const struct request *request, const struct reply *reply, struct output *output,
                    struct error *err)
{
    if (reply->file)
        return output_copy(output, reply->file, err);
    return request->wants_stream ||
           error_set(err, ERROR_SYSTEM, "the daemon sent nothing to write to '%s'", output->destination);
}

bool drive_question(const struct request *request, int *exit_status, struct error *err)
{
    struct output output = {.destination = request->options[OPTION_OUTPUT]};
    struct request asked = *request;
    asked.wants_stream = output.destination && request->command == COMMAND_EXPORT &&
                         text_same(request_argument(request, 0), "ndjson");
    struct reply reply = {0};
    struct session *session = session_open(err);
    if (session && asked.wants_stream)
        session_stream_to(session, &output);
    bool ok = session && session_ask(session, &asked, &reply, err);
    if (ok && request->options[OPTION_UPDATE])
        output.destination = json_text_of(reply.facts, "updated");
    if (output.destination)
        ok = output_close(&output, ok && deliver(&asked, &reply, &output, err), err);
    session_close(session);
    if (ok)
        draw_reply(output_is_stdout(output.destination) ? stderr : stdout, &reply, format_of(request));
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
