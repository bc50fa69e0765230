/* The half of process.h that reads /proc. */
#include "os/process.h"

#include "buildtally/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FLAGS_FIELD = 9, /* Of /proc/PID/stat, as proc(5) numbers them. */
    START_TIME_FIELD = 22,
    EXITING_FLAG = 4,
    PROC_PATH_BYTES = 64,
};

struct process {
    pid_t pid;
    char line[1024];
    const char *name;
    uint64_t start_ticks;
};

/* `fields` begins with the space before the third. */
static uint64_t number_in(const char *fields, int field)
{
    for (int i = 3; i < field && *fields; i++)
        fields = strchrnul(fields + 1, ' ');
    return strtoull(fields, NULL, 10);
}

/* False unless it is running. */
static bool read_process(pid_t pid, struct process *process)
{
    char path[PROC_PATH_BYTES];
    (void)snprintf(path, sizeof path, "/proc/%d/stat", pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    *process = (struct process){.pid = pid};
    const bool was_read = read(fd, process->line, sizeof process->line - 1) > 0;
    (void)close(fd);
    const char *name_start = strchr(process->line, '(');
    char *name_end = strrchr(process->line, ')');
    if (!was_read || !name_start || !name_end)
        return false;
    *name_end = '\0';
    const char *fields = name_end + 1;
    process->name = name_start + 1;
    process->start_ticks = number_in(fields, START_TIME_FIELD);
    return !text_starts(fields, " Z") && !(number_in(fields, FLAGS_FIELD) & EXITING_FLAG);
}

bool process_is_running(pid_t pid)
{
    struct process process;
    return read_process(pid, &process);
}

enum claim { CLAIM_NONE, CLAIM_FROM_ABOVE, CLAIM_FROM_INSIDE };

static enum claim claim_of(const struct process *process, const char *build_directory)
{
    static const char *const makes[] = {"make", "gmake", NULL};
    static const char *const ninjas[] = {"ninja", "ninja-build", "samu", NULL};
    const bool is_make = text_is_any(process->name, makes);
    if (!is_make && !text_is_any(process->name, ninjas))
        return CLAIM_NONE;
    char link[PROC_PATH_BYTES];
    char directory[PATH_MAX] = {0};
    (void)snprintf(link, sizeof link, "/proc/%d/cwd", process->pid);
    if (readlink(link, directory, sizeof directory - 1) <= 0)
        return CLAIM_NONE;
    if (path_below(build_directory, directory))
        return CLAIM_FROM_INSIDE;
    const char *way_down = is_make ? path_below(directory, build_directory) : NULL;
    return way_down && strchr(way_down, '/') == strrchr(way_down, '/') ? CLAIM_FROM_ABOVE : CLAIM_NONE;
}

pid_t process_find_build_tool(const char *build_directory)
{
    DIR *table = opendir("/proc");
    if (!table)
        return 0;
    pid_t best = 0;
    enum claim best_claim = CLAIM_NONE;
    uint64_t best_ticks = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(table));) {
        struct process process;
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0 || !read_process(pid, &process))
            continue;
        const enum claim claim = claim_of(&process, build_directory);
        if (claim > best_claim || (claim == best_claim && process.start_ticks < best_ticks)) {
            best = pid;
            best_claim = claim;
            best_ticks = process.start_ticks;
        }
    }
    (void)closedir(table);
    return best;
}
