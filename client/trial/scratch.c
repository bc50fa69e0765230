#include "trial/scratch.h"

#include "buildtally/file.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 8 };

bool scratch_open(struct scratch *scratch, struct error *err)
{
    static const int signals[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    const char *temporary = getenv("TMPDIR");
    *scratch = (struct scratch){0};
    (void)sigemptyset(&scratch->held);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        (void)sigaddset(&scratch->held, signals[i]);
    (void)sigprocmask(SIG_BLOCK, &scratch->held, &scratch->before);
    char *pattern = arena_format(&scratch->arena, "%s/buildtally-XXXXXX",
                                 temporary && *temporary == '/' ? temporary : "/tmp");
    scratch->directory = mkdtemp(pattern);
    if (!scratch->directory)
        return error_system(err, "cannot create a directory in '%s'", path_parent(&scratch->arena, pattern));
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_close(struct scratch *scratch)
{
    if (scratch->directory &&
        nftw(scratch->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) != 0)
        perror(scratch->directory);
    arena_release(&scratch->arena);
    (void)sigprocmask(SIG_SETMASK, &scratch->before, NULL);
    if (scratch->signal)
        (void)raise(scratch->signal);
}
