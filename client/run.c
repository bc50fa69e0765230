/* `run`: the same request twice on one connection, before and after the user's command. Whatever happens
 * to the daemon, the command starts promptly and its exit status is kept. */
#include "build_command.h"
#include "draw/draw.h"
#include "driver.h"
#include "recording.h"
#include "session.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

/* How long the daemon may take to answer before the build, and after it. */
enum { BEGIN_SECONDS = 3, LATE_BEGIN_SECONDS = 10, END_SECONDS = 120 };

/* One request, asked on a thread of its own so that the wait for it can be cut short. */
struct exchange {
    const struct recording *recording;
    struct session *session;
    struct request request;
    struct reply reply;
    struct error err;
    bool is_answered;
    pthread_t thread;
    bool is_running; /* While it is set, the fields above belong to the thread. */
};

static const cJSON *variables_of(const struct reply *reply)
{
    return cJSON_GetObjectItemCaseSensitive(reply->facts, "environment");
}

static void *ask(void *argument)
{
    struct exchange *exchange = argument;
    if (!exchange->session)
        exchange->session = session_open(&exchange->err);
    exchange->is_answered = exchange->session && session_ask(exchange->session, &exchange->request,
                                                             &exchange->reply, &exchange->err);
    if (exchange->is_answered)
        recording_name_directory(exchange->recording, variables_of(&exchange->reply));
    return NULL;
}

/* Signals are for the main thread, which passes them on to the build. */
static void exchange_start(struct exchange *exchange)
{
    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    reply_release(&exchange->reply);
    exchange->is_answered = false;
    exchange->is_running = pthread_create(&exchange->thread, NULL, ask, exchange) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!exchange->is_running)
        error_set(&exchange->err, ERROR_SYSTEM, "cannot start a thread");
}

/* Whether it has been answered within the time. */
static bool exchange_wait(struct exchange *exchange, int seconds, struct error *err)
{
    struct timespec deadline = {0};
    (void)timespec_get(&deadline, TIME_UTC);
    deadline.tv_sec += seconds;
    if (exchange->is_running && pthread_timedjoin_np(exchange->thread, NULL, &deadline) != 0)
        return error_set(err, ERROR_SYSTEM, "the daemon has not answered for %d seconds", seconds);
    exchange->is_running = false;
    *err = exchange->err;
    return exchange->is_answered;
}

/* False if the build will not be recorded. */
static bool begin_build(struct exchange *exchange, struct recording *recording, struct error *err)
{
    if (!recording_begin(recording, err))
        draw_error("warning: tracing is not turned on: ", err);
    exchange_start(exchange);
    if (exchange_wait(exchange, BEGIN_SECONDS, err)) {
        recording_add_variables(recording, variables_of(&exchange->reply));
        const struct canvas remarks = canvas_of(stderr);
        draw_remarks(&remarks, &exchange->reply);
        return true;
    }
    draw_error(
        exchange->is_running
            ? "warning: this build may be merged with the one before, and its first steps are not recorded: "
            : "warning: this build is not recorded: ",
        err);
    return exchange->is_running;
}

static void end_build(struct exchange *exchange, const struct request *request, struct error *err)
{
    bool ok = exchange_wait(exchange, LATE_BEGIN_SECONDS, err);
    if (ok) {
        exchange->request.wants_progress = request->wants_progress;
        exchange_start(exchange);
        ok = exchange_wait(exchange, END_SECONDS, err);
    }
    if (ok)
        draw_reply(stdout, &exchange->reply, format_of(request));
    else
        draw_error("warning: there is no summary: ", err);
}

bool drive_run(const struct request *request, int *exit_status, struct error *err)
{
    struct recording recording;
    struct exchange exchange = {.recording = &recording, .request = *request};
    exchange.request.wants_progress = false; /* Progress could mix with the build's output. */
    const bool is_recorded = begin_build(&exchange, &recording, err);
    if (!build_command_run(request->arguments, recording.variables.items, format_of(request) != FORMAT_TABLE,
                           exit_status, err))
        draw_error("", err);
    else if (is_recorded)
        end_build(&exchange, request, err);
    if (exchange.is_running)
        _exit(*exit_status); /* Returning would free what the thread still uses. */
    recording_end(&recording);
    session_close(exchange.session);
    reply_release(&exchange.reply);
    return true;
}
