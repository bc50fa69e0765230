#include "buildtally/file.h"
#include "trial/batch.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 8 };

/* Clang takes the names of more files to write from CC_PRINT_ and CC_LOG_ variables. A compiler that is
 * really ccache would hide the work. */
static char **make_environment(struct workshop *workshop)
{
    VECTOR(char *) kept = {0};
    VECTOR_PUSH(&kept, arena_format(&workshop->arena, "TMPDIR=%s", workshop->directory));
    VECTOR_PUSH(&kept, arena_string(&workshop->arena, "CCACHE_DISABLE=1"));
    for (char **variable = environ; *variable; variable++)
        if (!text_starts(*variable, "CC_PRINT_") && !text_starts(*variable, "CC_LOG_") &&
            !text_starts(*variable, "TMPDIR="))
            VECTOR_PUSH(&kept, *variable);
    VECTOR_PUSH(&kept, NULL);
    return arena_adopt(&workshop->arena, (void *)kept.items);
}

bool workshop_open(struct workshop *workshop, struct error *err)
{
    static const int signals[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    const char *temporary = getenv("TMPDIR");
    *workshop = (struct workshop){0};
    (void)sigemptyset(&workshop->held);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        (void)sigaddset(&workshop->held, signals[i]);
    (void)sigprocmask(SIG_BLOCK, &workshop->held, &workshop->before);
    char *pattern = arena_format(&workshop->arena, "%s/buildtally-XXXXXX",
                                 temporary && *temporary == '/' ? temporary : "/tmp");
    workshop->directory = mkdtemp(pattern);
    if (!workshop->directory)
        return error_system(err, "cannot create a directory in '%s'", path_parent(&workshop->arena, pattern));
    workshop->environment = make_environment(workshop);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void workshop_close(struct workshop *workshop)
{
    if (workshop->directory &&
        nftw(workshop->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) != 0)
        perror(workshop->directory);
    arena_release(&workshop->arena);
    (void)sigprocmask(SIG_SETMASK, &workshop->before, NULL);
    if (workshop->signal)
        (void)raise(workshop->signal);
}
