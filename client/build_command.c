#include "build_command.h"

#include "buildtally/file.h"
#include "buildtally/spawn.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

/* The value of `option` at `words`: the next word, or the rest of a word that starts with `glued`. */
static const char *option_value(const char *const *words, const char *option, const char *glued)
{
    if (text_same(*words, option))
        return words[1];
    return text_starts(*words, glued) ? *words + strlen(glued) : NULL;
}

/* For make, each -C starts from the one before. For the others, the last one counts. */
static const char *changed_directory(const char *const *words, bool is_make, struct arena *arena)
{
    const char *directory = NULL;
    for (; *words && !text_same(*words, "--"); words++) {
        const char *step = option_value(words, "-C", "-C");
        step = step ? step : option_value(words, "--directory", "--directory=");
        if (step && *step)
            directory = directory && is_make ? path_join(arena, directory, step) : step;
    }
    return directory;
}

const char *build_command_directory(const char *const *words, struct arena *arena)
{
    static const char *const builders[] = {"ninja", "ninja-build", "samu", "make", "gmake", NULL};
    const char *program = path_base(words[0]);
    if (text_is_any(program, builders) || (text_same(program, "meson") && text_same(words[1], "compile")))
        return changed_directory(words + 1, text_ends(program, "make"), arena);
    const bool is_cmake = text_same(program, "cmake") && text_same(words[1], "--build");
    return is_cmake && words[2] && words[2][0] && words[2][0] != '-' ? words[2] : NULL;
}

/* Forwards signals that other processes send. Those from the terminal reach the command directly. */
static int await_child(pid_t pid, const sigset_t *held)
{
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(held, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code == SI_USER)
            (void)kill(pid, signal.si_signo);
    }
    /* The Ctrl-C that ended the command may still be pending, and must not end this program. */
    const struct timespec at_once = {0};
    while (sigtimedwait(held, NULL, &at_once) > 0) {
    }
    return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

bool build_command_run(const char *const *words, const char *const *variables, bool stdout_to_stderr,
                       int *exit_status, struct error *err)
{
    static const int signals[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM};
    sigset_t held;
    sigset_t before;
    (void)sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        (void)sigaddset(&held, signals[i]);
    (void)sigprocmask(SIG_BLOCK, &held, &before);
    pid_t pid = 0;
    const struct child_spec build = {
        words, .streams = {STREAM_SAME, stdout_to_stderr ? STDERR_FILENO : STREAM_SAME, STREAM_SAME},
        .environment = (char *const *)variables};
    const int failure = spawn(&build, &pid) ? 0 : errno;
    if (failure)
        *exit_status = failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    else
        *exit_status = await_child(pid, &held);
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return !failure || error_system(err, "cannot run '%s'", words[0]);
}
