#include "ingest/step/outputs.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "store/names.h"

static int64_t written_ns(const struct units *units, const char *path, struct arena *arena)
{
    struct stat status;
    const bool exists = stat(path_join(arena, units->files->layout.roots.build, path), &status) == 0 &&
                        S_ISREG(status.st_mode);
    return exists ? max_i64(file_mtime_ns(&status), 1) : 0;
}

static bool is_output(const struct units *units, const struct unit *unit, const char *path,
                      struct arena *arena)
{
    struct ninja_record record;
    return strcmp(path, unit->stored.trace) != 0 &&
           (ninja_deps_find(&units->files->deps, path, &record) || written_ns(units, path, arena));
}

/* clang replaces the output's last extension; without -c, it adds `-STEM` to the whole name instead. */
static const char *guess_output(const struct units *units, const struct unit *unit, struct arena *arena)
{
    const char *trace = unit->stored.trace;
    const char *stem = arena_copy(arena, trace, path_stem(trace).length);
    for (const char *const *extension = build_tree_object_extensions; *extension; extension++) {
        const char *output = arena_format(arena, "%s%s", stem, *extension);
        if (is_output(units, unit, output, arena))
            return output;
    }
    if (is_output(units, unit, stem, arena))
        return stem;
    const char *dash =
        unit->stored.compile.kind == COMPILE_FRONT_ONLY ? strstr(path_base(stem), "ch-") : NULL;
    return dash ? arena_copy(arena, stem, (size_t)(dash - stem) + strlen("ch")) : NULL;
}

/* Whether the trace lies in a nested build directory, such as an external project's. */
static bool is_in_sub_build(const struct units *units, const char *trace, struct arena *arena)
{
    static const char *const marks[] = {CMAKE_CACHE, COMPILE_DB, NINJA_MANIFEST};
    for (const char *folder = path_parent(arena, trace); strcmp(folder, ".") != 0;
         folder = path_parent(arena, folder))
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (written_ns(units, path_join(arena, folder, marks[i]), arena))
                return true;
    return false;
}

/* A compile database does not list what custom commands compile, nor a module's first step, so being absent
 * from it is not enough: the trace must also be one that the build system made, before it wrote the list. */
static bool is_dropped(const struct units *units, const struct unit *unit, struct arena *arena)
{
    const struct stored_unit *stored = &unit->stored;
    if (unit->command || !units->files->commands.entries.count ||
        (stored->content == CONTENT_NONE && stored->last_step == LAST_STEP_IN_TRACE) ||
        max_i64(stored->compile.began_us, stored->step_ended_us) > units->files->commands.written_us ||
        (unit->stored.output && text_ends(unit->stored.output, ".pcm")))
        return false;
    struct ninja_record record;
    return (unit->stored.output && ninja_deps_find(&units->files->deps, unit->stored.output, &record)) ||
           (build_tree_target(stored->trace, arena) && !is_in_sub_build(units, stored->trace, arena));
}

/* opt and llc are run by hand, so having no rule means something only for a linker's output. */
static bool is_by_linker(struct units *units, const struct unit *unit, struct arena *arena)
{
    const char *tool = store_name(units->names->store, SPAN_OTHER, unit->stored.compile.tool, arena);
    return unit->stored.compile.is_recorded || (tool && strstr(tool, "lld"));
}

static bool is_link_dropped(struct units *units, const struct unit *unit, struct arena *arena)
{
    const struct link_list *list = &units->files->link_list;
    return list->targets.count && unit->stored.compile.began_us < list->written_us &&
           is_by_linker(units, unit, arena) && !is_in_sub_build(units, unit->stored.trace, arena);
}

static void check_link(struct units *units, struct unit *unit, struct arena *arena)
{
    const struct stored_unit *stored = &unit->stored;
    const char *target = NULL;
    unit->is_dropped = false;
    /* The name of a trace that was chosen by hand says nothing of its output. */
    if (!text_ends(stored->trace, LINK_TRACE_EXTENSION))
        return;
    if (!unit->stored.output)
        unit_set_output(units, unit, arena_copy(arena, stored->trace, path_stem(stored->trace).length),
                        FACT_GUESSED);
    struct error err = {0};
    if (!link_list_update(&units->files->link_list, units->files->layout.roots.build,
                          units->files->layout.roots.origin, units->files->environment, &err))
        build_files_note_problem(units->files, &err);
    if (!link_list_find(&units->files->link_list, unit->stored.output, &target))
        unit->is_dropped = is_link_dropped(units, unit, arena);
    unit_set_target(units, unit, target);
}

static void take_names_from_command(struct units *units, struct unit *unit, struct arena *arena)
{
    const struct command_entry *command = unit->command;
    if (!unit->stored.compile.is_recorded || units->files->commands.is_generated)
        unit_set_source(
            units, unit,
            names_file(units->names, (struct place){command->directory, false}, slice_of(command->source)));
    unit_set_target(units, unit, build_tree_target(command->output, arena));
}

void unit_check_output(struct units *units, struct unit *unit)
{
    struct arena arena = {0};
    const bool is_link = unit->stored.compile.kind == COMPILE_LINK;
    if (unit->command)
        take_names_from_command(units, unit, &arena);
    else if (is_link)
        check_link(units, unit, &arena);
    else if (!unit->stored.output && (unit->stored.content == CONTENT_COMPILE || unit->stored.compile.id))
        unit_set_output(units, unit, guess_output(units, unit, &arena), FACT_GUESSED);
    const int64_t output_ns = unit->stored.output ? written_ns(units, unit->stored.output, &arena) : 0;
    unit->has_old_inputs &= !unit->output_ns || output_ns <= unit->output_ns;
    unit->output_ns = output_ns;
    if (unit->is_in_run)
        unit_accept_output(unit);
    if (!is_link)
        unit->is_dropped = is_dropped(units, unit, &arena);
    unit->needs_check = false;
    arena_release(&arena);
}

/* clang writes the trace right after the object. */
struct unit *unit_of_shared_trace(struct units *units, const char *trace, int64_t trace_ns)
{
    struct unit *best = NULL;
    for (size_t i = 0; units->files->commands.has_shared_traces && i < units->count; i++) {
        struct unit *unit = units->items[i];
        if (!unit->command || !text_same(unit->command->shared_trace, trace))
            continue;
        unit_check_output(units, unit);
        unit->needs_check = true;
        if (!best || llabs(unit->output_ns - trace_ns) < llabs(best->output_ns - trace_ns))
            best = unit;
    }
    return best;
}
