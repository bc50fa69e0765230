#include "commands/coverage.h"

#include "buildtally/file.h"
#include "buildtally/format.h"

static void count_unit(struct unit_count *units, const struct state_entry *entry)
{
    units->count++;
    units->total_us += entry->compile.total_us;
    if (!units->example || strcmp(entry->name, units->example) < 0)
        units->example = entry->name;
}

static void count_traces(struct coverage *coverage, const struct state_entry *entry)
{
    const bool is_untraced = compile_is_untraced(&entry->compile);
    if (is_untraced)
        count_unit(&coverage->untraced, entry);
    if (entry->compile.untraced_job && entry->compile.untraced_job < UNTRACED_JOB_COUNT)
        count_unit(&coverage->lacking_job[entry->compile.untraced_job], entry);
    if ((is_untraced || entry->status == UNIT_UNTRACED) && !coverage->no_trace_reason)
        coverage->no_trace_reason = entry->problem;
}

static void count_entries(struct coverage *coverage, const struct state_entries *entries)
{
    for (const struct state_entry *entry = entries->items; entry < VECTOR_END(entries); entry++) {
        if (entry->status >= UNIT_STATUS_COUNT)
            continue;
        const enum unit_status status =
            entry->status == UNIT_RESTORED || entry->status == UNIT_REBUILT ? UNIT_STALE : entry->status;
        const char **example = &coverage->examples[status];
        coverage->counts[status]++;
        const enum header_nesting nesting = entry->compile.nesting;
        coverage->unrepaired_units += nesting != NESTING_RIGHT && nesting != NESTING_REPAIRED;
        count_traces(coverage, entry);
        /* An optional unit often shares its source with one that is built. */
        const char *name =
            entry->status == UNIT_DAMAGED || entry->status == UNIT_OPTIONAL ? entry->trace : entry->name;
        if (entry->status != UNIT_FRESH && (!*example || strcmp(name, *example) < 0))
            *example = name;
    }
}

struct coverage coverage_of(const struct selection *selection)
{
    struct coverage coverage = {0};
    count_entries(&coverage, &selection->units);
    count_entries(&coverage, &selection->left_out);
    coverage.without_trace = coverage.counts[UNIT_UNBUILT] + coverage.counts[UNIT_UNTRACED] +
                             coverage.counts[UNIT_OPTIONAL] + coverage.untraced.count;
    return coverage;
}

static void note_unit_status(struct query *query, const struct coverage *coverage, enum unit_status status,
                             const char *what)
{
    const int64_t count = coverage->counts[status];
    if (count)
        reply_say(query->reply, BLOCK_NOTE, "%s %s: %s%s", format_plural(count, "unit").text, what,
                  coverage->examples[status], count > 1 ? ", ..." : "");
}

void coverage_hint_at_cache(struct query *query, const struct layout *layout)
{
    reply_say(
        query->reply, BLOCK_HINT,
        "%s writes no trace on a hit; rebuild once without its hits (CCACHE_RECACHE=1, SCCACHE_RECACHE=1)",
        layout->launcher ? layout->launcher : "a compiler cache");
}

/* The installed module traces every language, and keeps ccache's hits. */
static const char *cmake_module_option(struct arena *arena)
{
    const char *prefix = path_parent(arena, path_parent(arena, path_resolve(arena, "/proc/self/exe")));
    return text_for_shell(
        arena_format(arena, "-DCMAKE_PROJECT_INCLUDE=%s/share/buildtally/buildtally.cmake", prefix), arena);
}

static void warn_of_bare_flag(struct query *query, const struct layout *layout)
{
    reply_say(query->reply, BLOCK_NOTE, "ccache never hits for the %s with plain -ftime-trace",
              format_plural(layout->planned_with_bare_flag, "unit").text);
    reply_say(query->reply, BLOCK_HINT,
              "to keep the hits, name the file: -ftime-trace=OBJECT.json. With CMake, drop the flag and use "
              "%s. Elsewhere use --ccache-skip -ftime-trace, but only if configure checks run through ccache "
              "too; Meson's do with CXX='env ccache clang++'",
              cmake_module_option(query->arena));
}

static bool is_gcc(const char *compiler, struct arena *arena)
{
    const char *name =
        compiler ? path_base(compiler[0] == '/' ? path_resolve(arena, compiler) : compiler) : "";
    return !strstr(name, "clang") && (strstr(name, "g++") || strstr(name, "gcc"));
}

static bool is_distributor(const char *launcher)
{
    return text_same(launcher, "distcc") || text_same(launcher, "icecc");
}

/* For units that were built and left no trace. */
static void hint_at_missing_traces(struct query *query, const struct layout *layout,
                                   const struct coverage *coverage)
{
    struct reply *reply = query->reply;
    const bool has_flag = layout->planned_with_flag && layout->planned_with_flag >= layout->planned;
    if (coverage->no_trace_reason)
        reply_say(reply, BLOCK_HINT, "%s", coverage->no_trace_reason);
    else if (has_flag && is_distributor(layout->launcher))
        reply_say(reply, BLOCK_HINT,
                  "%s compiles on other machines, and brings no trace back; build without it",
                  layout->launcher);
    else if (has_flag && (layout->launcher || coverage->counts[UNIT_PREPROCESSED]))
        coverage_hint_at_cache(query, layout);
    else if (has_flag)
        reply_say(
            reply, BLOCK_HINT,
            "tracing is on, so the traces were deleted, the objects are older than the flag, or a wrapper "
            "compiles elsewhere; rebuild from clean");
    else if (is_gcc(layout->compiler, query->arena))
        reply_say(reply, BLOCK_HINT,
                  "it is built with GCC, which traces through a plugin: rebuild from clean under `buildtally "
                  "run`, or configure with %s",
                  cmake_module_option(query->arena));
    else
        reply_say(reply, BLOCK_HINT,
                  "rebuild from clean under `buildtally run`, or add -ftime-trace to clang's C and C++ flags "
                  "and rebuild; with CMake: %s",
                  cmake_module_option(query->arena));
}

static void note_count(struct query *query, const struct unit_count *units, const char *what)
{
    if (units->count)
        reply_say(query->reply, BLOCK_NOTE, "%s %s: %s%s", format_plural(units->count, "unit").text, what,
                  units->example, units->count > 1 ? ", ..." : "");
}

static void note_untraced(struct query *query, const struct selection *selection,
                          const struct coverage *coverage)
{
    const bool is_mixed = coverage->untraced.count < selection->count;
    note_count(query, &coverage->untraced,
               is_mixed ? arena_format(query->arena, "with no trace, whose steps add %s to the traces' time",
                                       format_time(coverage->untraced.total_us).text)
                        : "with no trace, so only the time of each step is known");
}

void coverage_note_mixed_times(struct query *query, const struct selection *selection)
{
    const struct coverage coverage = coverage_of(selection);
    note_untraced(query, selection, &coverage);
}

/* The whole current state is loaded only if there is something to say. */
static struct coverage coverage_of_spans(struct query *query, struct selection *selection)
{
    const struct database *database = selection->database;
    if (!selection->is_loaded && !database->exported_path && !database->layout.untraced)
        return (struct coverage){0};
    selection_load(query, selection);
    return coverage_of(selection);
}

bool coverage_has_no_spans(struct query *query, struct selection *selection)
{
    return selection->count && coverage_of_spans(query, selection).untraced.count == selection->count;
}

bool coverage_explain_no_spans(struct query *query, struct selection *selection)
{
    const struct coverage coverage = coverage_of_spans(query, selection);
    if (!coverage.untraced.count)
        return false;
    const bool has_none = coverage.untraced.count == selection->count;
    if (has_none)
        reply_say(query->reply, BLOCK_NOTE, "this needs traces, and there is no trace of the %s here",
                  format_plural(selection->count, "unit").text);
    else
        note_count(query, &coverage.untraced, "with no trace, and so in the total but in no row");
    hint_at_missing_traces(query, &selection->database->layout, &coverage);
    return has_none;
}

void coverage_add_notes(struct query *query, const struct selection *selection,
                        const struct coverage *coverage)
{
    note_unit_status(query, coverage, UNIT_UNBUILT, "not built, or failed before clang wrote a trace");
    note_unit_status(query, coverage, UNIT_OPTIONAL, "of optional targets or other configurations not built");
    note_unit_status(query, coverage, UNIT_UNTRACED, "with an object but no trace");
    note_unit_status(query, coverage, UNIT_FAILED, "left out because the compile failed");
    note_unit_status(query, coverage, UNIT_DAMAGED, "left out because the trace is damaged");
    note_unit_status(query, coverage, UNIT_VANISHED, "left out because the trace was deleted");
    note_unit_status(query, coverage, UNIT_STALE, "with a trace older than the object");
    note_unit_status(query, coverage, UNIT_OUTDATED, "not built since an input or a flag changed");
    note_untraced(query, selection, coverage);
    coverage_add_warnings(query, selection, coverage);
}

void coverage_add_warnings(struct query *query, const struct selection *selection,
                           const struct coverage *coverage)
{
    const struct layout *layout = &selection->database->layout;
    /* After a run, the records' own notes give the reasons. */
    if (selection->source == ENTRIES_OF_STATE && coverage->counts[UNIT_UNTRACED] + coverage->untraced.count)
        hint_at_missing_traces(query, layout, coverage);
    note_count(query, &coverage->lacking_job[JOB_MODULE_FRONT_END],
               "without the front end of its module interface, whose trace clang overwrote or put elsewhere; "
               "`buildtally run` with no -ftime-trace keeps both");
    note_count(query, &coverage->lacking_job[JOB_DEVICE],
               "with only the host compile traced, and not that for the GPU device; `buildtally run` with no "
               "-ftime-trace keeps both");
    if (text_same(layout->launcher, "ccache") && layout->planned_with_bare_flag)
        warn_of_bare_flag(query, layout);
    if (coverage->unrepaired_units)
        reply_say(query->reply, BLOCK_NOTE,
                  "clang 18 and earlier bill some time to the wrong header. In %s that could not be fully "
                  "repaired, "
                  "which needs the sources, and the dependencies from ninja or -MD",
                  format_plural(coverage->unrepaired_units, "unit").text);
    if (layout->problem)
        reply_say(query->reply, BLOCK_NOTE, "%s", layout->problem);
}

static void hint_at_cause(struct query *query, const struct layout *layout, const struct coverage *coverage)
{
    struct reply *reply = query->reply;
    const char *directory = layout->roots.build;
    if (!file_is_directory(directory))
        reply_say(reply, BLOCK_HINT,
                  "the directory does not exist; traces will be read as soon as a build writes them there");
    else if (coverage->counts[UNIT_DAMAGED] || coverage->counts[UNIT_FAILED] || coverage->counts[UNIT_LEFT])
        reply_say(reply, BLOCK_HINT, "all that it has are left out; 'buildtally status' says why");
    else if (layout->planned_with_flag && layout->planned && !coverage->counts[UNIT_UNTRACED] &&
             !coverage->counts[UNIT_PREPROCESSED])
        reply_say(reply, BLOCK_HINT, "-ftime-trace is on, but nothing is compiled yet: run the build");
    else if (layout->planned_with_flag && !layout->planned)
        reply_say(reply, BLOCK_HINT, "its objects and traces lie elsewhere; watch that path");
    else if (layout->planned || layout->objects || layout->compiler || coverage->no_trace_reason)
        hint_at_missing_traces(query, layout, coverage);
    else
        reply_say(reply, BLOCK_HINT,
                  "it holds no objects and no build files. If it is the wrong directory, name the right one "
                  "with -C DIR; if not, build there under `buildtally run`, or with clang and -ftime-trace");
}

static void explain_filter(struct query *query, const struct selection *selection)
{
    const char *glob = selection->filter.glob;
    if (selection->filter.target) {
        reply_say(query->reply, BLOCK_NOTE, "no %sunit%s belongs to the target '%s'", glob ? "matching " : "",
                  selection->description, selection->filter.target);
        reply_say(query->reply, BLOCK_HINT, "'buildtally units --by target' lists the targets");
    } else {
        reply_say(query->reply, BLOCK_NOTE, "no unit%s matches '%s'", selection->description, glob);
        const char *base = path_base(glob);
        reply_say(query->reply, BLOCK_HINT,
                  "the glob must match a whole name as 'buildtally units' shows it%s",
                  *base && !strchr(glob, '*') ? arena_format(query->arena, ", such as '*%s*'", base) : "");
    }
}

bool coverage_explain_empty(struct query *query, struct selection *selection)
{
    if (selection->count || selection->link_us)
        return false;
    selection_load(query, selection);
    const struct coverage coverage = coverage_of(selection);
    const struct database *database = selection->database;
    const bool has_units = store_latest_build(database->store, BUILD_NOW, query->arena).units > 0;
    if ((has_units || *selection->description) && unit_filter_is_set(selection->filter)) {
        explain_filter(query, selection);
    } else if (*selection->description || database->exported_path) {
        reply_say(query->reply, BLOCK_NOTE, "nothing was compiled%s", selection->description);
    } else {
        reply_say(query->reply, BLOCK_NOTE, "no traces found under '%s'", database->layout.roots.build);
        if (database->layout.problem)
            reply_say(query->reply, BLOCK_NOTE, "%s", database->layout.problem);
        hint_at_cause(query, &database->layout, &coverage);
    }
    return true;
}
