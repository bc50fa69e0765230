#include "supervisor.h"

#include "buildtally/format.h"
#include "buildtally/memory.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STATUS_SIGNALLED = 128, GRACE_NS = 200000000 };

struct usage supervisor_usage(void)
{
    static const int whose[] = {RUSAGE_SELF, RUSAGE_CHILDREN};
    struct usage usage = {0};
    for (size_t i = 0; i < COUNT_OF(whose); i++) {
        struct rusage part = {0};
        (void)getrusage(whose[i], &part);
        usage.cpu_us += (part.ru_utime.tv_sec + part.ru_stime.tv_sec) * (int64_t)SECOND_US +
                        part.ru_utime.tv_usec + part.ru_stime.tv_usec;
        usage.peak_bytes = max_i64(usage.peak_bytes, (int64_t)part.ru_maxrss * 1024);
    }
    return usage;
}

/* A signal for the whole process group has reached the child already, and a second one would kill a compiler
 * while it removes its temporary files. So a signal is passed on only to a child that lives on for a while.
 */
static int await_child(pid_t child, const sigset_t *held)
{
    const struct timespec grace = {.tv_nsec = GRACE_NS};
    int status = 0;
    for (int pending = 0; waitpid(child, &status, WNOHANG) == 0;) {
        siginfo_t info;
        const int number = sigtimedwait(held, &info, pending ? &grace : NULL);
        if (number == SIGCHLD)
            continue;
        if (pending)
            (void)kill(child, pending);
        pending = number > 0 ? number : 0;
    }
    return status;
}

/* All but those of job control, which stop and continue both processes. */
static sigset_t signals_to_hold(void)
{
    static const int left[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t held;
    (void)sigfillset(&held);
    for (size_t i = 0; i < COUNT_OF(left); i++)
        (void)sigdelset(&held, left[i]);
    return held;
}

void supervisor_note_beginning(struct outcome *outcome)
{
    struct timespec coarse = {0};
    (void)clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
    outcome->file_clock_ns = (int64_t)coarse.tv_sec * SECOND_US * 1000 + coarse.tv_nsec;
    /* Loading the program is part of the step, and takes clang many milliseconds. */
    outcome->began_us = clock_epoch_us() - supervisor_usage().cpu_us;
}

void supervisor_note_exit(struct outcome *outcome, int status)
{
    outcome->ended_us = clock_epoch_us();
    outcome->usage = supervisor_usage();
    outcome->status = (uint8_t)status;
}

enum side supervisor_fork(struct outcome *outcome)
{
    const sigset_t held = signals_to_hold();
    sigset_t mask_before;
    struct sigaction action_before;
    supervisor_note_beginning(outcome);
    (void)sigprocmask(SIG_BLOCK, &held, &mask_before);
    /* While SIGCHLD is ignored, a child leaves no status. */
    (void)sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &action_before);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child <= 0) {
        /* SIGKILL cannot be passed on. */
        if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
            (void)raise(SIGKILL);
        (void)sigaction(SIGCHLD, &action_before, NULL);
        (void)sigprocmask(SIG_SETMASK, &mask_before, NULL);
        return child == 0 ? SIDE_CHILD : SIDE_NOT_FORKED;
    }
    const int status = await_child(child, &held);
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    supervisor_note_exit(outcome, outcome->signal ? STATUS_SIGNALLED + outcome->signal : WEXITSTATUS(status));
    return SIDE_PARENT;
}

void supervisor_exit(const struct outcome *outcome)
{
    if (outcome->signal) {
        sigset_t one;
        (void)prctl(PR_SET_DUMPABLE, 0); /* Its core would replace the child's. */
        (void)sigaction(outcome->signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        (void)sigemptyset(&one);
        (void)sigaddset(&one, outcome->signal);
        (void)sigprocmask(SIG_UNBLOCK, &one, NULL);
        (void)raise(outcome->signal);
    }
    _exit(outcome->status);
}
