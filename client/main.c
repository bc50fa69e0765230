#include "arguments.h"
#include "draw/draw.h"
#include "driver.h"
#include "help/help.h"

#include <locale.h>
#include <signal.h>

enum { STATUS_ERROR = 2 };

/* A command with no row here is one question to the daemon. */
static driver *const drivers[COMMAND_COUNT] = {
    [COMMAND_STOP] = drive_stop,
    [COMMAND_RUN] = drive_run,
    [COMMAND_INCLUDES] = drive_verifiable,
    [COMMAND_TRY] = drive_try,
    [COMMAND_FIX] = drive_fix,
    [COMMAND_HELP] = drive_help,
    [COMMAND_COMPLETIONS] = drive_completions,
    [COMMAND_LIVE] = drive_live,
    [COMMAND_ADVISE] = drive_verifiable,
    [COMMAND_GCC_PLUGIN] = drive_gcc_plugin,
};

static bool drive(struct request *request, int *exit_status, struct arena *arena, struct error *err)
{
    request->cwd = arena_adopt(arena, realpath(".", NULL));
    if (!request->cwd)
        return error_system(err, "cannot find the working directory");
    request->wants_progress = canvas_is_capable(stderr);
    request->environment = environment_of_process(arena);
    request->time_zone = time_zone_of_process(arena);
    driver *const chosen = drivers[request->command] ? drivers[request->command] : drive_question;
    return chosen(request, exit_status, err);
}

static bool obey(const char *const *words, int *exit_status, struct arena *arena, struct error *err)
{
    enum intent intent = INTENT_COMMAND;
    struct request request;
    if (!arguments_parse(words, &intent, &request, arena, err))
        return false;
    if (intent == INTENT_COMMAND)
        return drive(&request, exit_status, arena, err);
    const struct canvas canvas = canvas_of(stdout);
    if (intent == INTENT_VERSION)
        canvas_put(&canvas, "buildtally " BUILDTALLY_VERSION "\n");
    else
        help_short(&canvas);
    return true;
}

static bool finish_stdout(struct error *err)
{
    if (fflush(stdout) != 0)
        return error_system(err, "cannot write to stdout");
    return !ferror(stdout) || error_set(err, ERROR_SYSTEM, "cannot write to stdout");
}

int main(int argc, char **argv)
{
    /* Undo what the caller may have ignored, so that a closed pipe ends this program quietly and waitpid()
     * works. */
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGCHLD, SIG_DFL);
    (void)setlocale(LC_CTYPE, "");
    (void)setvbuf(stderr, NULL, _IOLBF, 0);

    struct arena arena = {0};
    struct error err = {0};
    int exit_status = 0;
    if (!obey((const char *const *)argv + (argc > 0), &exit_status, &arena, &err) || !finish_stdout(&err)) {
        draw_error("", &err);
        exit_status = STATUS_ERROR;
    }
    arena_release(&arena);
    return exit_status;
}
