/* `run`: the same request twice on one connection, before and after the user's command. Whatever happens
 * to the daemon, the command runs and its exit status is kept. */
#include "build_command.h"
#include "draw/draw.h"
#include "driver.h"
#include "session.h"

static bool extend_environment(const struct reply *reply, struct error *err)
{
    const cJSON *variables = cJSON_GetObjectItemCaseSensitive(reply->facts, "environment");
    const cJSON *variable = NULL;
    cJSON_ArrayForEach (variable, variables)
        if (variable->string && cJSON_IsString(variable) &&
            setenv(variable->string, variable->valuestring, false) != 0)
            return error_system(err, "cannot set the variable '%s'", variable->string);
    return true;
}

/* NULL after a warning. */
static struct session *begin_build(const struct request *request, struct error *err)
{
    struct reply reply = {0};
    struct session *session = session_open(err);
    if (session && session_ask(session, request, &reply, err) && extend_environment(&reply, err)) {
        const struct canvas remarks = canvas_of(stderr);
        draw_remarks(&remarks, &reply);
    } else {
        draw_error("warning: this build is not recorded: ", err);
        session_close(session);
        session = NULL;
    }
    reply_release(&reply);
    return session;
}

static void end_build(struct session *session, const struct request *request, struct error *err)
{
    struct reply reply = {0};
    if (session_ask(session, request, &reply, err))
        draw_reply(stdout, &reply, format_of(request));
    else
        draw_error("warning: there is no summary: ", err);
    reply_release(&reply);
}

bool drive_run(const struct request *request, int *exit_status, struct error *err)
{
    struct arena arena = {0};
    struct request placed = *request;
    if (!placed.options[OPTION_DIRECTORY])
        placed.options[OPTION_DIRECTORY] = build_command_directory(request->arguments, &arena);
    struct session *session = begin_build(&placed, err);
    if (!build_command_run(request->arguments, format_of(request) != FORMAT_TABLE, exit_status, err))
        draw_error("", err);
    else if (session)
        end_build(session, &placed, err);
    session_close(session);
    arena_release(&arena);
    return true;
}
