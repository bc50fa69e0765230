#include "trial/sandbox.h"

#include "buildtally/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The headers may be older than the kernel, so these two are spelled out. */
#define ACCESS_REFER (UINT64_C(1) << 13)
#define ACCESS_TRUNCATE (UINT64_C(1) << 14)

enum { ABI_WITH_REFER = 2, ABI_WITH_TRUNCATE = 3 };

static long landlock_abi(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

const char *sandbox_gap(void)
{
    const long abi = landlock_abi();
    if (abi < 1)
        return "this kernel has no Landlock, so an option that buildtally does not know could write outside "
               "the temporary directory";
    return abi < ABI_WITH_TRUNCATE ? "this kernel's Landlock keeps the compiler from writing outside the "
                                     "temporary directory, but not from truncating a file there"
                                   : NULL;
}

static uint64_t write_access(long abi)
{
    return LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
           LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
           LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
           LANDLOCK_ACCESS_FS_MAKE_SYM | (abi >= ABI_WITH_REFER ? ACCESS_REFER : 0) |
           (abi >= ABI_WITH_TRUNCATE ? ACCESS_TRUNCATE : 0);
}

static bool allow(int ruleset, const char *path, uint64_t access, struct error *err)
{
    const struct landlock_path_beneath_attr rule = {access, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0)
        return error_system(err, "cannot open '%s'", path);
    const bool ok = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
                    error_system(err, "cannot let the compiler write to '%s'", path);
    (void)close(rule.parent_fd);
    return ok;
}

static bool confine_thread(const char *writable, struct error *err)
{
    const long abi = landlock_abi();
    if (abi < 1)
        return true;
    const struct landlock_ruleset_attr attributes = {.handled_access_fs = write_access(abi)};
    const int ruleset = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (ruleset < 0)
        return error_system(err, "cannot confine the compiler");
    const bool ok = allow(ruleset, writable, write_access(abi), err) &&
                    allow(ruleset, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE, err) &&
                    ((prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                      syscall(SYS_landlock_restrict_self, ruleset, 0) == 0) ||
                     error_system(err, "cannot confine the compiler"));
    (void)close(ruleset);
    return ok;
}

struct start {
    const struct child_spec *spec;
    const char *writable;
    pid_t *pid;
    struct error *err;
    bool ok;
};

static void *start_confined(void *argument)
{
    struct start *start = argument;
    const struct child_spec *spec = start->spec;
    start->ok = confine_thread(start->writable, start->err) &&
                (spawn(spec, start->pid) ||
                 error_system(start->err, "cannot run '%s' in '%s'", spec->words[0], spec->directory));
    return NULL;
}

/* Landlock permanently restricts the calling thread and its children, so each child is started from a new
 * thread. */
bool sandbox_spawn(const struct child_spec *spec, const char *writable, pid_t *pid, struct error *err)
{
    struct start start = {spec, writable, pid, err, false};
    pthread_t thread;
    errno = pthread_create(&thread, NULL, start_confined, &start);
    if (errno || (errno = pthread_join(thread, NULL)))
        return error_system(err, "cannot start the compiler");
    return start.ok;
}

static bool is_unwanted(const char *variable)
{
    static const char *const starts[] = {"CC_PRINT_",
                                         "CC_LOG_",
                                         "CCC_OVERRIDE_OPTIONS=",
                                         "CLANG_CRASH_DIAGNOSTICS_DIR=",
                                         "CLANG_MODULE_CACHE_PATH=",
                                         "FORCE_CLANG_DIAGNOSTICS_CRASH=",
                                         "DEPENDENCIES_OUTPUT=",
                                         "SUNPRO_DEPENDENCIES=",
                                         "CCACHE_LOGFILE=",
                                         "CCACHE_NODISABLE=",
                                         "LD_PRELOAD=",
                                         "LD_AUDIT=",
                                         "PWD="};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(variable, starts[i]))
            return true;
    return false;
}

static void apply(struct strings *variables, const char *change)
{
    const size_t length = strcspn(change, "=");
    size_t kept = 0;
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], change, length) != 0 || variables->items[i][length] != '=')
            variables->items[kept++] = variables->items[i];
    variables->count = kept;
    if (change[length] && !is_unwanted(change))
        VECTOR_PUSH(variables, change);
}

char **sandbox_environment(const struct strings *changes, const char *writable, struct arena *arena)
{
    struct strings variables = {0};
    for (char **variable = environ; *variable; variable++)
        apply(&variables, *variable);
    for (size_t i = 0; i < changes->count; i++)
        apply(&variables, changes->items[i]);
    apply(&variables, arena_format(arena, "TMPDIR=%s", writable));
    apply(&variables, "CCACHE_DISABLE=1");    /* A compiler that is really ccache would hide the work. */
    apply(&variables, "SOURCE_DATE_EPOCH=0"); /* So that __TIME__ is the same in every compile. */
    if (changes->count && text_starts(changes->items[changes->count - 1], OVERLAY_LIST "="))
        VECTOR_PUSH(&variables, arena_format(arena, "LD_PRELOAD=%s/" OVERLAY_LIBRARY, writable));
    VECTOR_PUSH(&variables, NULL);
    return arena_adopt(arena, (void *)variables.items);
}
