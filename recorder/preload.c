/* The functions that the library puts into every process of a build. A constructor could not lengthen
 * main()'s arguments, and to execute clang again with more would double the time that it takes to load. */
#include "process.h"

#include "buildtally/file.h"
#include "buildtally/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

typedef int (*main_function)(int count, char **arguments, char **environment);
typedef void (*hook)(void);
typedef int (*start_function)(main_function main, int count, char **arguments, hook init, hook fini,
                              hook loader_fini, void *stack_end);
typedef int (*execve_function)(const char *path, char *const *arguments, char *const *environment);

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
EXPORTED int __libc_start_main(main_function main, int count, char **arguments, hook init, hook fini,
                               hook loader_fini, void *stack_end);
EXPORTED const char *__asan_default_options(void);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

enum { MOST_VARIABLES = 1024 };

static const char *const our_variables[] = {"LD_PRELOAD=", RECORDER_RUN "=", RECORDER_STEPS "="};

static main_function real_main;
static execve_function real_execve;
static enum program program;
static char *executable;
static bool is_scons;

/* ISO C has no cast from dlsym()'s result to a function. */
static void find_next(const char *name, void *function)
{
    const void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, (const void *)&address, sizeof address);
}

static int compiler_main(int count, char **arguments, char **environment)
{
    (void)environment;
    const struct strings given = {(const char **)arguments, (size_t)count, 0};
    const struct strings all = process_prepare(program, executable, given);
    errno = 0;
    return real_main((int)all.count, (char **)all.items, environ);
}

/* As `python3 [OPTION...] /usr/bin/scons` or `python3 -m SCons`. */
static bool runs_scons(char *const *arguments)
{
    do
        arguments++;
    while (*arguments && **arguments == '-');
    return *arguments && strncasecmp(path_base(*arguments), "scons", strlen("scons")) == 0;
}

int __libc_start_main(main_function main, int count, char **arguments, hook init, hook fini, hook loader_fini,
                      void *stack_end)
{
    const int errno_before = errno;
    start_function start = NULL;
    find_next("__libc_start_main", (void *)&start);
    char path[PATH_MAX];
    const ssize_t length = count ? readlink("/proc/self/exe", path, sizeof path - 1) : 0;
    path[length > 0 ? length : 0] = '\0';
    program = program_of(path);
    is_scons = text_starts(path_base(path), "python") && runs_scons(arguments);
    executable = program == PROGRAM_OTHER ? NULL : strdup(path);
    real_main = main;
    errno = errno_before;
    return start(executable ? compiler_main : main, count, arguments, init, fini, loader_fini, stack_end);
}

/* For a build that sets ASAN_OPTIONS anew. */
const char *__asan_default_options(void)
{
    return RECORDER_ASAN_OPTION;
}

/* A child of vfork() must not be the first to ask the loader. */
__attribute__((constructor)) static void find_execve(void)
{
    find_next("execve", (void *)&real_execve);
}

static char *find_variable(char *const *environment, const char *start)
{
    while (environment && *environment && !text_starts(*environment, start))
        environment++;
    return environment ? *environment : NULL;
}

/* This may be a child of vfork(), so it allocates nothing. */
static int execve_with_our_variables(const char *path, char *const *arguments, char *const *environment)
{
    char *all[MOST_VARIABLES + COUNT_OF(our_variables) + 1] = {0};
    size_t count = 0;
    for (; environment[count]; count++) {
        if (count == MOST_VARIABLES)
            return real_execve(path, arguments, environment);
        all[count] = environment[count];
    }
    for (size_t i = 0; i < COUNT_OF(our_variables); i++)
        if (!find_variable(environment, our_variables[i]) &&
            (all[count] = find_variable(environ, our_variables[i])))
            count++;
    return real_execve(path, arguments, all);
}

/* SCons gives its commands an environment of its own making. Any other program that does so is taken to mean
 * it. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    if (!real_execve)
        find_execve();
    return is_scons && environment ? execve_with_our_variables(path, arguments, environment)
                                   : real_execve(path, arguments, environment);
}
