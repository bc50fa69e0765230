#include "launch.h"

#include "buildtally/environment.h"
#include "buildtally/file.h"
#include "buildtally/spawn.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char daemon_name[] = "buildtallyd";

static const char *find_program(struct arena *arena)
{
    const char *directory = path_parent(arena, path_resolve(arena, "/proc/self/exe"));
    const char *beside = path_join(arena, directory, daemon_name);
    const char *on_path = access(beside, X_OK) == 0
                              ? NULL
                              : environment_find_program(environment_of_process(arena), daemon_name, arena);
    return on_path ? on_path : beside;
}

/* Turns what the daemon printed, a message and perhaps a hint, into an error. */
static bool explain(int stderr_file, int status, struct error *err)
{
    static const char own_name[] = "buildtallyd: ";
    static const char hint[] = "hint: ";
    char text[sizeof err->message + sizeof err->hint] = "";
    if (pread(stderr_file, text, sizeof text - 1, 0) <= 0)
        return WIFSIGNALED(status)
                   ? error_set(err, ERROR_SYSTEM, "it was killed by signal %d", WTERMSIG(status))
                   : error_set(err, ERROR_SYSTEM, "it exited with status %d", WEXITSTATUS(status));
    char *rest = text + (text_starts(text, own_name) ? strlen(own_name) : 0);
    error_set(err, ERROR_SYSTEM, "%s", *rest ? text_next_line(&rest) : "it gave no reason");
    return error_hint(err, "%s", rest + (text_starts(rest, hint) ? strlen(hint) : 0));
}

static bool run_program(const char *program, int stderr_file, struct error *err)
{
    pid_t pid = 0;
    const struct child_spec daemon = {(const char *const[]){program, NULL},
                                      {STREAM_NOTHING, STREAM_NOTHING, stderr_file},
                                      .stands_apart = true};
    if (!spawn(&daemon, &pid)) {
        error_system(err, "cannot run '%s'", daemon_name);
        return error_hint(err, "install it beside buildtally, or in a directory of PATH");
    }
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return error_system(err, "cannot wait for '%s'", program);
    return status == 0 || explain(stderr_file, status, err);
}

bool launch_daemon(struct error *err)
{
    /* A file, because a pipe could fill up, and the detached daemon would keep it open. */
    const int stderr_file = memfd_create("stderr", MFD_CLOEXEC);
    if (stderr_file < 0)
        return error_system(err, "cannot start the daemon");
    struct arena arena = {0};
    const bool ok = run_program(find_program(&arena), stderr_file, err);
    arena_release(&arena);
    (void)close(stderr_file);
    return ok || error_wrap(err, "cannot start the daemon");
}
