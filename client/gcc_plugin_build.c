#include "gcc_plugin_build.h"

#include "buildtally/environment.h"
#include "buildtally/file.h"
#include "buildtally/spawn.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* This may run inside a build, whose settings are not meant for these compiles: under `run` they would
 * ask for the plugin that they are making, and from a cache they would not load it. */
static char *const *own_environment(struct arena *arena)
{
    static const char *const left_out[] = {
        "LD_PRELOAD", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CCACHE_DISABLE", "LC_ALL", "MAKEFLAGS",
        NULL};
    struct strings kept = {0};
    for (char **variable = environ; *variable; variable++)
        if (!text_is_any(arena_copy(arena, *variable, strcspn(*variable, "=")), left_out))
            VECTOR_PUSH(&kept, *variable);
    VECTOR_PUSH(&kept, "CCACHE_DISABLE=1");
    VECTOR_PUSH(&kept, "LC_ALL=C");
    VECTOR_PUSH(&kept, NULL);
    return arena_adopt(arena, kept.items);
}

static bool run_into(const char *const *words, int output_file, int *status, struct arena *arena,
                     struct error *err)
{
    pid_t pid = 0;
    const struct child_spec child = {
        words, {STREAM_NOTHING, output_file, output_file}, .environment = own_environment(arena)};
    if (!spawn(&child, &pid))
        return error_system(err, "cannot run '%s'", words[0]);
    return TEMP_FAILURE_RETRY(waitpid(pid, status, 0)) >= 0 ||
           error_system(err, "cannot wait for '%s'", words[0]);
}

static const char *first_error(char *output)
{
    const char *last = "it gave no reason";
    while (*output && !strstr(last, "error"))
        last = text_next_line(&output);
    return last;
}

/* Returns the last line that the program printed, or NULL with its first error. */
static const char *run_tool(const char *const *words, struct arena *arena, struct error *err)
{
    enum { MOST_OUTPUT_BYTES = 16384 };
    const int output_file = memfd_create("output", MFD_CLOEXEC);
    if (output_file < 0) {
        error_system(err, "cannot run '%s'", words[0]);
        return NULL;
    }
    int status = 0;
    char *output = arena_alloc(arena, MOST_OUTPUT_BYTES + 1, 1);
    const bool has_run = run_into(words, output_file, &status, arena, err) &&
                         (pread(output_file, output, MOST_OUTPUT_BYTES, 0) >= 0 ||
                          error_system(err, "cannot read what '%s' printed", words[0]));
    (void)close(output_file);
    if (has_run && status != 0)
        error_set(err, ERROR_SYSTEM, "'%s' failed: %s", words[0], first_error(output));
    if (!has_run || status != 0)
        return NULL;
    const char *last = "";
    while (*output)
        last = text_next_line(&output);
    return last;
}

static bool explain_missing_headers(const char *driver, struct arena *arena, struct error *err)
{
    const char *version = run_tool(ANY_OF(driver, "-dumpversion"), arena, err);
    if (!version)
        return false;
    const int major = (int)strspn(version, "0123456789");
    error_set(err, ERROR_MISSING, "'%s' has no plugin headers", driver);
    return error_hint(err, "install gcc-%.*s-plugin-dev (Debian, Ubuntu) or gcc-plugin-devel (Fedora)", major,
                      version);
}

bool gcc_inspect(struct gcc *gcc, const char *driver, struct arena *arena, struct error *err)
{
    /* A driver prints the bare name of what it cannot find. */
    const char *proper = run_tool(ANY_OF(driver, "-print-prog-name=cc1plus"), arena, err);
    if (proper && !strchr(proper, '/'))
        proper = run_tool(ANY_OF(driver, "-print-prog-name=cc1"), arena, err);
    if (!proper)
        return false;
    if (!strchr(proper, '/') || !file_exists(proper)) {
        error_set(err, ERROR_USAGE, "'%s' is not GCC", driver);
        return error_hint(err, "clang needs no plugin: give it -ftime-trace");
    }
    const char *directory = run_tool(ANY_OF(driver, "-print-file-name=plugin"), arena, err);
    if (!directory)
        return false;
    *gcc = (struct gcc){driver, proper, path_join(arena, directory, "include")};
    return (strchr(directory, '/') && file_exists(path_join(arena, gcc->headers, "gcc-plugin.h"))) ||
           explain_missing_headers(driver, arena, err);
}

static void add_words(struct strings *words, const char *const *added)
{
    for (; *added; added++)
        VECTOR_PUSH(words, *added);
}

/* As one unit, because reading GCC's headers is most of the work. */
static bool compile(const struct gcc *gcc, const char *builder, const struct strings *sources,
                    const char *plugin, struct arena *arena, struct error *err)
{
    struct strings words = {0};
    add_words(&words, ANY_OF(builder, "-shared", "-fPIC", "-O2", "-w", "-fno-rtti", "-fno-exceptions",
                             "-fvisibility=hidden", "-isystem", gcc->headers));
    /* Those headers need gmp.h, which conda keeps in the compiler's prefix, off its search path. */
    const char *program = strchr(builder, '/')
                              ? builder
                              : environment_find_program(environment_of_process(arena), builder, arena);
    if (program)
        add_words(&words, ANY_OF("-idirafter", path_join(arena, path_parent(arena, program), "../include")));
    for (size_t i = 0; i < sources->count; i++)
        if (text_ends(sources->items[i], ".cc"))
            add_words(&words, ANY_OF("-include", sources->items[i]));
    add_words(&words, ANY_OF("-x", "c++", "/dev/null", "-o", plugin, "-Wl,--as-needed", "-lrt"));
    VECTOR_PUSH(&words, NULL);
    return run_tool(arena_adopt(arena, words.items), arena, err) != NULL;
}

/* A compiler that cannot load a plugin fails, so each of cc1, cc1plus and lto1 is tried. One that also
 * fails without the plugin is not installed, and does not count. */
static bool check_loading(const struct gcc *gcc, const char *plugin, struct arena *arena, struct error *err)
{
    static const char *const modes[][3] = {
        {"-xc", "-S", "-O1"}, {"-xc++", "-S", "-O1"}, {"-xc", "-r", "-flto"}};
    const char *directory = path_parent(arena, plugin);
    const char *source = path_join(arena, directory, "probe.c");
    const char *output = path_join(arena, directory, "probe.out");
    const char *trace = path_join(arena, directory, "probe.json");
    const char *load = arena_format(arena, "-fplugin=%s", plugin);
    const char *name_trace = arena_format(arena, "-fplugin-arg-buildtally-trace=%s", trace);
    if (!file_replace(source, slice_of("int probe(int x) { return x + 1; }\n"), err))
        return false;
    bool has_loaded = false;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *words[] = {gcc->driver, modes[i][0], modes[i][1], modes[i][2], "-nostdlib", source,
                               "-o",        output,      load,        name_trace,  NULL};
        (void)unlink(trace);
        if (run_tool(words, arena, err)) {
            if (!file_exists(trace))
                return error_set(err, ERROR_SYSTEM,
                                 "it wrote no trace; '%s' may be another version's headers", gcc->headers);
            has_loaded = true;
            continue;
        }
        struct error without_plugin = {0};
        words[COUNT_OF(words) - 3] = NULL;
        if (run_tool(words, arena, &without_plugin))
            return false;
    }
    return has_loaded;
}

bool gcc_build_plugin(const struct gcc *gcc, const struct strings *sources, const char *plugin,
                      struct arena *arena, struct error *err)
{
    if (compile(gcc, gcc->driver, sources, plugin, arena, err) && check_loading(gcc, plugin, arena, err))
        return true;
    /* A cross compiler runs on this machine but cannot compile for it. */
    struct error with_host_compiler = {0};
    return compile(gcc, "c++", sources, plugin, arena, &with_host_compiler) &&
           check_loading(gcc, plugin, arena, &with_host_compiler);
}
