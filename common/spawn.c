#include "buildtally/spawn.h"

#include "buildtally/format.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool describe_attributes(posix_spawnattr_t *attributes, const struct child_spec *spec)
{
    const short flags =
        POSIX_SPAWN_SETSIGMASK | (spec->stands_apart ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP : 0);
    sigset_t none;
    sigset_t all;
    return !sigemptyset(&none) && !sigfillset(&all) && !posix_spawnattr_setsigmask(attributes, &none) &&
           !posix_spawnattr_setsigdefault(attributes, &all) && !posix_spawnattr_setflags(attributes, flags);
}

static bool describe_actions(posix_spawn_file_actions_t *actions, const struct child_spec *spec)
{
    for (int stream = STDERR_FILENO; stream >= STDIN_FILENO; stream--) {
        const int from = spec->streams[stream];
        if (from == STREAM_NOTHING
                ? posix_spawn_file_actions_addopen(actions, stream, "/dev/null", O_RDWR, 0)
                : from != STREAM_SAME && posix_spawn_file_actions_adddup2(actions, from, stream))
            return false;
    }
    return !(spec->stands_apart && posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1)) &&
           !(spec->directory && posix_spawn_file_actions_addchdir_np(actions, spec->directory));
}

bool spawn(const struct child_spec *spec, pid_t *pid)
{
    posix_spawnattr_t attributes = {0};
    posix_spawn_file_actions_t actions = {0};
    int failure = ENOMEM;
    if (!posix_spawnattr_init(&attributes) && !posix_spawn_file_actions_init(&actions) &&
        describe_attributes(&attributes, spec) && describe_actions(&actions, spec))
        failure = posix_spawnp(pid, spec->words[0], &actions, &attributes, (char *const *)spec->words,
                               spec->environment ? spec->environment : environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)posix_spawnattr_destroy(&attributes);
    errno = failure;
    return !failure;
}

static int64_t microseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * SECOND_US + time.tv_usec;
}

enum child_state child_poll(pid_t *pid, struct child_exit *end)
{
    int status = 0;
    struct rusage usage;
    const pid_t ended = wait4(*pid, &status, WNOHANG, &usage);
    if (ended == 0)
        return CHILD_RUNNING;
    *pid = 0;
    if (ended < 0)
        return CHILD_WAIT_FAILED;
    *end = (struct child_exit){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                               .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                               .cpu_us = microseconds(usage.ru_utime) + microseconds(usage.ru_stime)};
    return CHILD_ENDED;
}

void child_kill_group(pid_t pid)
{
    if (pid > 0 && kill(-pid, SIGKILL) == 0)
        (void)TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}
