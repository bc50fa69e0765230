#include "tracing.h"

#include "capture.h"
#include "probe.h"
#include "redirect.h"

#include <dlfcn.h>

#define ADD_OWN_FLAG "; add -ftime-trace to the build's own flags"

/* Values of STEP_DRIVER_ADDED. */
#define ADDED_TRACE "trace"
#define ADDED_DEPFILE "depfile"

static void add_options(struct strings *options, const char *const *more)
{
    for (; *more; more++)
        VECTOR_PUSH(options, *more);
}

static const char *target_of(const struct call *call)
{
    return call->output ? call->output : "-";
}

/* These two return false where the build's own options must be left to do their work. */

static bool needs_trace(const struct step *step, const struct call *call)
{
    if (call->trace)
        step_tell(step, STEP_OWN_TRACE, call->trace);
    return !call->has_trace_options;
}

static bool needs_depfile(const struct call *call)
{
    return !call->has_depfile_options && !call->is_preprocessed;
}

static bool is_understood(const struct step *step, const struct call *call)
{
    if (call->problem)
        step_tell(step, STEP_NOTE,
                  arena_format(step->arena, "the command cannot be read: %s", call->problem));
    return !call->problem;
}

/* Such a file would be taken for the trace. */
static bool names_json_file(const struct call *call)
{
    for (size_t i = 1; i < call->words.count; i++)
        if (text_ends(call->words.items[i], ".json"))
            return true;
    return false;
}

static bool add_clang_trace(const struct step *step, const struct call *call, const char *path,
                            struct strings *options)
{
    const enum trace_option option = path ? probe_clang(step) : TRACE_OPTION_NONE;
    if (option == TRACE_OPTION_WITH_PATH)
        VECTOR_PUSH(options, arena_format(step->arena, "-ftime-trace=%s", path));
    else if (option == TRACE_OPTION_PLAIN && !names_json_file(call) && redirect_json_files(path))
        VECTOR_PUSH(options, "-ftime-trace");
    else {
        step_tell(step, STEP_NOTE,
                  option == TRACE_OPTION_NONE
                      ? "this clang cannot write a trace; use clang 9 or later"
                      : "this clang could overwrite a file with its trace; use clang 16 "
                        "or later, or add -ftime-trace to the build's own flags");
        return false;
    }
    return true;
}

static bool add_clang_depfile(const struct step *step, const struct call *call, struct strings *options)
{
    const char *path = capture_open(step, CAPTURE_DEPFILE);
    /* clang writes the target as it is. */
    const char *target = text_replace_all(target_of(call), " ", "\\ ", step->arena);
    if (path)
        add_options(options, ANY_OF("-dependency-file", path, "-MT", target, "-sys-header-deps"));
    return path != NULL;
}

/* Whether the driver may put its command line into a file, or has options that cannot be seen here. */
static bool must_leave_driver_alone(const struct call *call)
{
    for (size_t i = 0; i < call->words.count; i++)
        if (strstr(call->words.items[i], "-windows") || strstr(call->words.items[i], "-msvc"))
            return true;
    return call->is_cl || call->problem || getenv("CCC_OVERRIDE_OPTIONS") || getenv("RC_DEBUG_OPTIONS") ||
           call_has_option(call, ANY_OF("-grecord-", "-frecord-", "-gcodeview", "-fembed-bitcode", "--config",
                                        "-MJ", "-gen-cdb-"));
}

/* A driver that reports on its jobs runs each in a process of its own, where options can be added. */
static void separate_frontend(void)
{
    if (!getenv("CC_PRINT_PROC_STAT") && setenv("CC_PRINT_PROC_STAT_FILE", "/dev/null", true) == 0)
        (void)setenv("CC_PRINT_PROC_STAT", "1", true);
}

/* A driver with one job is its own front end. With more, each front end replaces these options by its own. */
struct strings tracing_for_clang_driver(const struct step *step, const struct call *call)
{
    struct strings options = {0};
    struct strings forwarded = {0};
    if (must_leave_driver_alone(call)) {
        separate_frontend();
        return forwarded;
    }
    if (!call->source)
        return forwarded;
    if (needs_trace(step, call) && add_clang_trace(step, call, capture_open(step, CAPTURE_TRACE), &options))
        step_tell(step, STEP_DRIVER_ADDED, ADDED_TRACE);
    if (needs_depfile(call) && add_clang_depfile(step, call, &options))
        step_tell(step, STEP_DRIVER_ADDED, ADDED_DEPFILE);
    for (size_t i = 0; i < options.count; i++)
        add_options(&forwarded, ANY_OF("-Xclang", options.items[i]));
    free((void *)options.items);
    return forwarded;
}

struct strings tracing_for_clang_frontend(const struct step *step, const struct call *call)
{
    const struct strings added = shared_table_values(step->table, STEP_DRIVER_ADDED, step->arena);
    const bool has_our_trace = call->has_trace_options && strings_contain(&added, ADDED_TRACE);
    struct strings options = {0};
    if (!call->is_step) {
        if (has_our_trace)
            (void)add_clang_trace(step, &(struct call){0}, "/dev/null", &options);
        return options;
    }
    if (!is_understood(step, call))
        return options;
    const bool wants_trace = has_our_trace || needs_trace(step, call);
    if (!has_our_trace && call_has_option(call, ANY_OF("-gcodeview", "-fembed-bitcode"))) {
        step_tell(step, STEP_NOTE, "the object would record the options for tracing" ADD_OWN_FLAG);
        return options;
    }
    if (wants_trace) {
        const char *path = capture_open(step, CAPTURE_TRACE);
        /* The driver's option is there in any case, and must not write beside the object. */
        (void)add_clang_trace(step, has_our_trace ? &(struct call){0} : call,
                              path || !has_our_trace ? path : "/dev/null", &options);
    }
    if (strings_contain(&added, ADDED_DEPFILE) ? !call->is_preprocessed : needs_depfile(call))
        (void)add_clang_depfile(step, call, &options);
    return options;
}

/* GCC fails the compile if a plugin does not load, as when -B has chosen the front end of another version. */
static bool can_load(const struct step *step, const char *plugin)
{
    if (dlopen(plugin, RTLD_NOW))
        return true;
    step_tell(step, STEP_NOTE, arena_format(step->arena, "the plugin does not fit this GCC: %s", dlerror()));
    return false;
}

static void add_gcc_trace(const struct step *step, const struct call *call, struct strings *options)
{
    if (call_has_option(call, ANY_OF("-fverbose-asm"))) {
        step_tell(step, STEP_NOTE,
                  "the assembly would name the plugin; build without -fverbose-asm to trace it");
        return;
    }
    const char *driver = step_get(step, STEP_DRIVER);
    const char *plugin = driver ? probe_gcc_plugin(step, driver) : NULL;
    const char *path = plugin && can_load(step, plugin) ? capture_open(step, CAPTURE_TRACE) : NULL;
    if (path)
        add_options(options, ANY_OF(arena_format(step->arena, "-fplugin=%s", plugin),
                                    arena_format(step->arena, "-fplugin-arg-buildtally-trace=%s", path)));
}

/* GCC's driver hands its own options on to the linker and into objects for LTO, so it gets none. */
struct strings tracing_for_gcc_frontend(const struct step *step, const struct call *call)
{
    struct strings options = {0};
    if (!call->is_step || !is_understood(step, call))
        return options;
    if (needs_trace(step, call))
        add_gcc_trace(step, call, &options);
    const bool has_variable = getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES");
    const char *depfile = needs_depfile(call) && !has_variable ? capture_open(step, CAPTURE_DEPFILE) : NULL;
    if (depfile)
        add_options(&options, ANY_OF("-MD", depfile));
    return options;
}
