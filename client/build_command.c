#include "build_command.h"

#include "buildtally/memory.h"
#include "buildtally/spawn.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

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
