/* The half of process.h that reads /proc. */
#include "os/process.h"

#include "buildtally/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    PARENT_FIELD = 4, /* Of /proc/PID/stat, as proc(5) numbers them. */
    FLAGS_FIELD = 9,
    START_TIME_FIELD = 22,
    EXITING_FLAG = 4,
    PROC_PATH_BYTES = 64,
};

/* A tool whose newest job is this old may be waiting. After the longer time, it is not even followed. */
enum { WAITING_MS = 500, LONG_WAITING_MS = 10000, DEEPEST_DESCENDANT = 64 };

enum claim { CLAIM_NONE, CLAIM_FROM_ABOVE, CLAIM_FROM_INSIDE };

struct process {
    pid_t pid, parent;
    char name[16];
    int64_t start_ticks;
    enum claim claim;
    pid_t tool; /* The outermost build tool at or above it, or 0. */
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
    char line[1024] = "";
    const bool was_read = read(fd, line, sizeof line - 1) > 0;
    (void)close(fd);
    const char *name_start = strchr(line, '(');
    char *name_end = strrchr(line, ')');
    if (!was_read || !name_start || !name_end)
        return false;
    *name_end = '\0';
    const char *fields = name_end + 1;
    (void)snprintf(process->name, sizeof process->name, "%s", name_start + 1);
    process->parent = (pid_t)number_in(fields, PARENT_FIELD);
    process->start_ticks = (int64_t)number_in(fields, START_TIME_FIELD);
    return !text_starts(fields, " Z") && !(number_in(fields, FLAGS_FIELD) & EXITING_FLAG);
}

bool process_is_running(pid_t pid)
{
    struct process process;
    return read_process(pid, &process);
}

/* The claim that a make would have, if it were that process. */
static enum claim claim_by_place(pid_t pid, const char *build_directory)
{
    char link[PROC_PATH_BYTES];
    char directory[PATH_MAX];
    (void)snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    const ssize_t length = readlink(link, directory, sizeof directory - 1);
    if (length <= 0)
        return CLAIM_NONE;
    directory[length] = '\0';
    if (path_below(build_directory, directory))
        return CLAIM_FROM_INSIDE;
    const char *way_down = path_below(directory, build_directory);
    return way_down && strchr(way_down, '/') == strrchr(way_down, '/') ? CLAIM_FROM_ABOVE : CLAIM_NONE;
}

static enum claim claim_of(const struct process *process, const char *build_directory)
{
    const bool is_make = text_is_any(process->name, ANY_OF("make", "gmake"));
    if (!is_make && !text_is_any(process->name, ANY_OF("ninja", "ninja-build", "samu")))
        return CLAIM_NONE;
    const enum claim claim = claim_by_place(process->pid, build_directory);
    return is_make || claim == CLAIM_FROM_INSIDE ? claim : CLAIM_NONE;
}

static struct ids list_pids(void)
{
    struct ids pids = {0};
    DIR *table = opendir("/proc");
    for (const struct dirent *entry = NULL; table && (entry = readdir(table));) {
        const long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            VECTOR_PUSH(&pids, (uint32_t)pid);
    }
    if (table)
        (void)closedir(table);
    ids_sort(&pids);
    return pids;
}

/* A process's directory is much quicker to read than its status, and rules out nearly all. */
static bool has_other_tool(const struct ids *pids, const char *build_directory, pid_t known)
{
    for (size_t i = 0; i < pids->count; i++) {
        const pid_t pid = (pid_t)pids->items[i];
        struct process process;
        if (pid != known && claim_by_place(pid, build_directory) && read_process(pid, &process) &&
            claim_of(&process, build_directory))
            return true;
    }
    return false;
}

struct processes {
    struct process *items;
    size_t count, capacity;
};

static int compare_pids(const void *a, const void *b)
{
    return compare_i64(((const struct process *)a)->pid, ((const struct process *)b)->pid);
}

static struct process *find_process(const struct processes *all, pid_t pid)
{
    return all->count ? bsearch(&(struct process){.pid = pid}, all->items, all->count, sizeof *all->items,
                                compare_pids)
                      : NULL;
}

static struct processes read_processes(const struct ids *pids, const char *build_directory)
{
    struct processes all = {0};
    for (size_t i = 0; i < pids->count; i++) {
        struct process process;
        if (read_process((pid_t)pids->items[i], &process)) {
            process.claim = claim_of(&process, build_directory);
            VECTOR_PUSH(&all, process);
        }
    }
    return all;
}

static void find_outermost_tools(struct processes *all, enum claim claim)
{
    for (struct process *process = all->items; process < VECTOR_END(all); process++) {
        const struct process *above = process;
        for (int depth = 0; above && depth < DEEPEST_DESCENDANT;
             depth++, above = find_process(all, above->parent))
            process->tool = above->claim == claim ? above->pid : process->tool;
    }
}

static bool is_compiler_or_linker(const char *name)
{
    static const char *const parts[] = {"clang", "cc", "++", "ld", "lto"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

/* For how long the tool has started no job; 0 while it compiles, or has no job at all. */
static int64_t waited_ms(const struct processes *all, const struct process *tool)
{
    struct timespec now = {0};
    int64_t newest_ticks = 0;
    for (const struct process *process = all->items; process < VECTOR_END(all); process++) {
        const struct process *parent =
            process->tool == tool->pid && process != tool ? find_process(all, process->parent) : NULL;
        if (parent && is_compiler_or_linker(process->name))
            return 0;
        if (parent && parent->claim != CLAIM_NONE)
            newest_ticks = max_i64(newest_ticks, process->start_ticks);
    }
    if (!newest_ticks || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return 0;
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 - newest_ticks * 1000 / max_i64(sysconf(_SC_CLK_TCK), 1);
}

static pid_t choose_tool(const struct ids *pids, const char *build_directory, pid_t known)
{
    struct processes all = read_processes(pids, build_directory);
    enum claim claim = CLAIM_NONE;
    for (size_t i = 0; i < all.count; i++)
        claim = all.items[i].claim > claim ? all.items[i].claim : claim;
    if (claim != CLAIM_NONE)
        find_outermost_tools(&all, claim);
    const struct process *best = find_process(&all, known);
    const bool keeps_known = best && (best->tool != known || waited_ms(&all, best) < WAITING_MS);
    for (const struct process *tool = all.items; !keeps_known && tool < VECTOR_END(&all); tool++)
        if (tool->tool == tool->pid && (!best || tool->start_ticks > best->start_ticks) &&
            waited_ms(&all, tool) < LONG_WAITING_MS)
            best = tool;
    const pid_t pid = best ? best->pid : 0;
    free(all.items);
    return pid;
}

pid_t process_find_build_tool(const char *build_directory, pid_t known)
{
    struct ids pids = list_pids();
    const pid_t tool =
        has_other_tool(&pids, build_directory, known) ? choose_tool(&pids, build_directory, known) : known;
    free(pids.items);
    return tool;
}
