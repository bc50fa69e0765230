/* A GCC plugin that writes what clang's -ftime-trace would. docs/gcc.md says how it is built and used.
 *
 * It must never fail a compile or change its output. So it only reads the compiler's trees, prints nothing,
 * and does nothing where it has a doubt. It uses GCC's containers, so that no C++ library is loaded with it.
 */
#include "back_end.h"
#include "clock.h"
#include "front_end.h"
#include "trace.h"

/* GCC loads no plugin without this. The source is under the MIT licence, which is compatible. */
// NOLINTNEXTLINE(readability-identifier-naming)
__attribute__((visibility("default"))) int plugin_is_GPL_compatible;

namespace buildtally
{

static const char *trace_path;
static int64_t compile_began_us;
static bool has_succeeded;

static void read_arguments(const plugin_name_args *plugin)
{
    for (int i = 0; i < plugin->argc; i++) {
        const plugin_argument &argument = plugin->argv[i];
        if (!argument.value || !*argument.value)
            continue;
        if (strcmp(argument.key, "trace") == 0)
            trace_path = argument.value;
        else if (strcmp(argument.key, "granularity") == 0 && strlen(argument.value) < 10)
            trace_granularity_ns = strtoll(argument.value, nullptr, 10) * 1000;
    }
}

static bool is_own_option(const cl_decoded_option &option, const plugin_name_args *plugin)
{
    if (option.opt_index == OPT_fplugin_)
        return strcmp(option.arg, plugin->full_name) == 0;
    const size_t length = strlen(plugin->base_name);
    return option.opt_index == OPT_fplugin_arg_ && strncmp(option.arg, plugin->base_name, length) == 0 &&
           option.arg[length] == '-';
}

/* GCC copies its options into the object with -g, -flto and -frecord-gcc-switches. */
static void hide_own_options(const plugin_name_args *plugin)
{
    bool has_other_plugin = false;
    for (unsigned i = 0; i < save_decoded_options_count; i++)
        has_other_plugin |= save_decoded_options[i].opt_index == OPT_fplugin_ &&
                            !is_own_option(save_decoded_options[i], plugin);
    unsigned kept = 0;
    for (unsigned i = 0; i < save_decoded_options_count; i++) {
        const cl_decoded_option &option = save_decoded_options[i];
        /* The driver adds -iplugindir for any plugin. */
        if (!is_own_option(option, plugin) && (option.opt_index != OPT_iplugindir_ || has_other_plugin))
            save_decoded_options[kept++] = option;
    }
    save_decoded_options_count = kept;
}

/* The compiler proper is not told the object's name, but the driver gives it the stem for files that go
 * beside it. Null where there is no object. */
static const char *default_trace_path()
{
    const char *driver_options = getenv("COLLECT_GCC_OPTIONS");
    const bool is_discarded = driver_options && strstr(driver_options, "'-o' '/dev/null'");
    if (flag_syntax_only || is_discarded || !aux_base_name)
        return nullptr;
    return concat(aux_base_name, ".json", nullptr);
}

/* A failed compile leaves no trace, as with clang. A fatal error skips PLUGIN_FINISH, but not this. */
static void remove_trace_of_failure()
{
    if (!has_succeeded)
        trace_remove(trace_path);
}

static void on_pass(void *pass, void * /*unused*/)
{
    front_end_finish();
    back_end_switch(static_cast<const opt_pass *>(pass));
}

static void on_gap_between_passes(void * /*unused*/, void * /*unused*/)
{
    if (back_end_has_run())
        back_end_switch(nullptr);
}

static void on_finish(void * /*unused*/, void * /*unused*/)
{
    const int64_t front_end_ns = front_end_finish();
    has_succeeded = !errorcount && !sorrycount && !werrorcount;
    if (!has_succeeded)
        return;
    on_gap_between_passes(nullptr, nullptr);
    const int64_t now_ns = clock_now_ns();
    const int64_t end_ns = MAX(now_ns, front_end_ns);
    if (back_end_has_run())
        back_end_write(front_end_ns, end_ns);
    trace_span("ExecuteCompiler", nullptr, 0, end_ns);
    trace_total("ExecuteCompiler", {end_ns, 1});
    trace_save(trace_path, gcc_version.basever, compile_began_us);
}

/* Not called when the compiler only preprocesses. */
static void on_start_unit(void * /*unused*/, void *plugin_name)
{
    const char *name = static_cast<const char *>(plugin_name);
    trace_path = trace_path ? trace_path : default_trace_path();
    if (!trace_path || atexit(remove_trace_of_failure) != 0)
        return;
    front_end_start(name);
    register_callback(name, PLUGIN_PASS_EXECUTION, on_pass, nullptr);
    static const plugin_event gaps[] = {PLUGIN_EARLY_GIMPLE_PASSES_END, PLUGIN_ALL_IPA_PASSES_END,
                                        PLUGIN_ALL_PASSES_END};
    for (const plugin_event event : gaps)
        register_callback(name, event, on_gap_between_passes, nullptr);
    register_callback(name, PLUGIN_FINISH, on_finish, nullptr);
}

/* GCC's own check also compares the arguments of configure, which packagers rewrite in the headers. */
static bool is_built_for(const plugin_gcc_version *version)
{
    return strcmp(version->basever, gcc_version.basever) == 0 &&
           strcmp(version->datestamp, gcc_version.datestamp) == 0;
}

} // namespace buildtally

/* Any result but 0 would fail the compile. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    using namespace buildtally;
    if (!is_built_for(version))
        return 0;
    hide_own_options(plugin);
    if (!is_c_family())
        return 0;
    compile_began_us = (clock_read_ns(CLOCK_REALTIME) - clock_exact_ns()) / 1000;
    read_arguments(plugin);
    register_callback(plugin->base_name, PLUGIN_START_UNIT, on_start_unit, plugin->base_name);
    return 0;
}
