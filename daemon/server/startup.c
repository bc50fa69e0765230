#include "server/startup.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "buildtally/format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

/* A daemon that is stopping may have a large write-ahead log to checkpoint. */
enum { LOCK_WAIT_SECONDS = 60, LOCK_RETRY_MS = 2, FAILURE_STATUS = 2 };
/* A daemon of this host puts its name in the lock at once, but one of an older release never does. */
enum { NAME_WAIT_US = SECOND_US };

static int wait_until_ready(pid_t child, int ready)
{
    char byte = 0;
    int status = 0;
    if (read(ready, &byte, 1) == 1)
        return 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : FAILURE_STATUS;
}

bool startup_detach(int *ready, struct error *err)
{
    int ends[2];
    /* Any descriptor of the caller's may be a pipe that somebody is waiting to see closed. */
    closefrom(STDERR_FILENO + 1);
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return error_system(err, "cannot start a process");
    (void)close(ends[child ? 1 : 0]);
    if (child)
        _exit(wait_until_ready(child, ends[0]));
    *ready = ends[1];
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0 || setsid() < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0)
        return error_system(err, "cannot leave the terminal");
    return nothing <= STDERR_FILENO || close(nothing) == 0;
}

/* Whether the last daemon to hold the lock ran on another host; `if_unnamed` where it does not say. */
static bool is_of_other_host(const struct home *home, int lock, bool if_unnamed)
{
    char name[HOST_NAME_MAX + 1] = "";
    return home->state_of_host &&
           (pread(lock, name, sizeof name - 1, 0) > 0 ? !text_same(name, home->host) : if_unnamed);
}

/* A state directory on a network belongs to its host even while that host's daemon is down. Otherwise another
 * host would take over its history. */
static enum lock_result keep_lock(const struct home *home, int lock)
{
    if (home->may_be_shared && is_of_other_host(home, lock, false)) {
        (void)close(lock);
        return LOCK_OF_OTHER_HOST;
    }
    /* On a full disk the daemon must still start, to say so. */
    (void)(file_write_all(lock, home->host, strlen(home->host)) &&
           ftruncate(lock, (off_t)strlen(home->host)) == 0);
    return LOCK_TAKEN;
}

enum lock_result startup_lock(const struct home *home, struct error *err)
{
    const int64_t began_us = clock_steady_us();
    while (clock_steady_us() < began_us + (int64_t)LOCK_WAIT_SECONDS * SECOND_US) {
        /* It is opened anew each time, in case the directory was removed meanwhile. */
        if (!file_make_directories(home->state, err))
            return LOCK_FAILED;
        const int lock = open(home->lock, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
            return keep_lock(home, lock);
        if (lock < 0 || errno != EWOULDBLOCK) {
            error_system(err, "cannot write in the state directory '%s'", home->state);
            return LOCK_FAILED;
        }
        /* The name may still be that of the last holder. */
        const bool is_foreign =
            clock_steady_us() > began_us + NAME_WAIT_US && is_of_other_host(home, lock, true);
        (void)close(lock);
        const int connection = home_connect(home);
        if (connection >= 0) {
            (void)close(connection);
            return LOCK_RIVAL_SERVES;
        }
        if (is_foreign)
            return LOCK_OF_OTHER_HOST;
        (void)poll(NULL, 0, LOCK_RETRY_MS);
    }
    error_set(err, ERROR_SYSTEM, "another daemon holds '%s' and does not answer", home->lock);
    return LOCK_FAILED;
}

bool startup_finish(const struct home *home, int ready, struct error *err)
{
    if (chdir("/") != 0 || !log_divert(home->log))
        return error_system(err, "cannot write the log '%s'", home->log);
    (void)file_write_all(ready, "", 1); /* The first process may be gone. */
    (void)close(ready);
    return true;
}
