#include "buildtally/file.h"
#include "server/server.h"
#include "server/startup.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { EXIT_ERROR = 2, OWN_MAPPING_BYTES = 4 << 20, KEPT_FREE_BYTES = 8 << 20, MOST_HEAPS = 3 };
enum { HEAP_STEP_BYTES = 1 << 20 };

static const char usage[] = "Usage: buildtallyd [--foreground]\n\n"
                            "The daemon behind buildtally, which starts it when needed.\n\n"
                            "  --foreground  stay attached and log to stderr, as under systemd\n"
                            "  --version     print the version\n";

static void prepare_process(void)
{
    sigset_t none;
    sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGCHLD, SIG_DFL);
    (void)signal(SIGPIPE, SIG_IGN); /* These two become failed writes, which are reported. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGHUP, SIG_IGN);
    umask(S_IRWXG | S_IRWXO);
    /* Enough that slow queries leave workers for the others. */
    (void)setenv("UV_THREADPOOL_SIZE", "16", true);
    /* By default, malloc() lets each worker's heap stay at its peak size. */
    (void)mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    (void)mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
    (void)mallopt(M_ARENA_MAX, MOST_HEAPS);
    (void)mallopt(M_TOP_PAD, HEAP_STEP_BYTES); /* Each step is a system call that stalls the other threads. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static bool serve(bool is_foreground, struct arena *arena, struct error *err)
{
    static struct server server;
    struct home home;
    int ready = -1;
    prepare_process();
    if (!home_find(&home, arena, err) || !(is_foreground || startup_detach(&ready, err)))
        return false;
    enum lock_result lock = startup_lock(&home, err);
    /* Two hosts cannot share a socket or a database, so use a per-host directory. Once it exists, clients on
     * this host find it too. */
    if (lock == LOCK_OF_OTHER_HOST)
        lock = file_make_directories(home.state_of_host, err) && home_find(&home, arena, err)
                   ? startup_lock(&home, err)
                   : LOCK_FAILED;
    if (lock == LOCK_RIVAL_SERVES && is_foreground)
        return error_set(err, ERROR_USAGE, "a daemon is already running") ||
               error_hint(err, "end it with: buildtally stop");
    if (lock != LOCK_TAKEN)
        return lock == LOCK_RIVAL_SERVES;
    if (!server_listen(&server, &home, err) || !(is_foreground || startup_finish(&home, ready, err)))
        return false;
    server_run(&server);
    return true;
}

int main(int count, char **arguments)
{
    const char *option = count == 2 ? arguments[1] : "";
    if (strcmp(option, "--version") == 0)
        return puts("buildtallyd " BUILDTALLY_VERSION) < 0 ? EXIT_ERROR : EXIT_SUCCESS;
    if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0)
        return fputs(usage, stdout) < 0 ? EXIT_ERROR : EXIT_SUCCESS;
    const bool is_foreground = strcmp(option, "--foreground") == 0;
    if (count > 1 && !is_foreground) {
        (void)fputs(usage, stderr);
        return EXIT_ERROR;
    }
    struct arena arena = {0};
    struct error err = {0};
    const bool ok = serve(is_foreground, &arena, &err);
    if (!ok)
        (void)fprintf(stderr, "buildtallyd: %s\n%s%s%s", err.message, err.hint[0] ? "hint: " : "", err.hint,
                      err.hint[0] ? "\n" : "");
    arena_release(&arena);
    return ok ? EXIT_SUCCESS : EXIT_ERROR;
}
