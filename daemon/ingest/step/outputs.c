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
           (tree_files_find_deps(build_files_tree_of(units->files, path), path, &record) ||
            written_ns(units, path, arena));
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

/* CMake's short names put a target's objects in `.o/HASH/`. NULL for any other path. */
static const char *short_folder_of(const char *path, struct arena *arena)
{
    const char *folder = path_parent(arena, path);
    return text_same(path_base(path_parent(arena, folder)), ".o") ? folder : NULL;
}

/* A compile database does not list what custom commands compile, nor a module's first step, so being absent
 * from it is not enough: the trace must also be one that the build system made, before it wrote the list. */
static bool is_dropped(const struct units *units, const struct unit *unit, struct arena *arena)
{
    const struct stored_unit *stored = &unit->stored;
    const struct tree_files *tree = build_files_tree_of(units->files, stored->trace);
    if (unit->command || (stored->content == CONTENT_NONE && stored->last_step == LAST_STEP_IN_TRACE) ||
        !tree->listed_us || max_i64(stored->compile.began_us, stored->step_ended_us) > tree->listed_us ||
        (stored->output && text_ends(stored->output, ".pcm")))
        return false;
    struct ninja_record record;
    const bool is_in_target_folder =
        build_tree_target(stored->trace, arena) || short_folder_of(stored->trace, arena);
    return tree_files_find_deps(tree, stored->output, &record) ||
           (is_in_target_folder && (*tree->folder || !is_in_sub_build(units, stored->trace, arena)));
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

static const struct link_list *current_link_list(struct units *units)
{
    struct build_files *files = units->files;
    struct error err = {0};
    if (!link_list_update(&files->link_list, files->layout.roots.build, files->layout.roots.origin,
                          files->environment, &err))
        build_files_note_problem(files, &err);
    return &files->link_list;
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
    if (!link_list_find(current_link_list(units), unit->stored.output, &target))
        unit->is_dropped = is_link_dropped(units, unit, arena);
    unit_set_target(units, unit, target);
}

static const char *target_of(struct units *units, const char *output, struct arena *arena)
{
    const char *folder = short_folder_of(output, arena);
    const char *target = build_tree_target(output, arena);
    if (target || !folder)
        return target;
    target =
        build_tree_target_in_makefiles(path_join(arena, units->files->layout.roots.build, folder), arena);
    if (!target)
        (void)link_list_find(current_link_list(units), output, &target);
    return target;
}

/* NULL unless the command asks for a trace and is known not to leave one. */
static const char *explain_lost_trace(const struct command_entry *command)
{
    if (!command->has_time_trace)
        return NULL;
    if (strstr(command->flags, "no-integrated-as"))
        return "with -fno-integrated-as, clang leaves the trace in the temporary directory; drop that flag";
    if (strstr(command->flags, "-save-temps"))
        return "with -save-temps, clang keeps only the trace of the back end; drop that flag";
    if (command->shared_trace)
        return "with -ftime-trace=PATH, several units overwrite one trace; use plain -ftime-trace";
    return command->traces_elsewhere ? "its -ftime-trace=PATH writes the traces elsewhere; use plain "
                                       "-ftime-trace, or watch that path"
                                     : NULL;
}

static void take_names_from_command(struct units *units, struct unit *unit, struct arena *arena)
{
    const struct command_entry *command = unit->command;
    if (!unit->stored.compile.is_recorded || command->is_generated)
        unit_set_source(
            units, unit,
            names_file(units->names, (struct place){command->directory, false}, slice_of(command->source)));
    unit_set_target(units, unit, target_of(units, command->output, arena));
    const struct stored_unit *stored = &unit->stored;
    if (stored->last_step == LAST_STEP_IN_TRACE
            ? stored->content != CONTENT_DAMAGED
            : stored->last_step == LAST_STEP_KEPT && !stored->compile.is_recorded)
        unit_set_problem(units, unit,
                         unit_has_compile(unit) && stored->compile.traces ? NULL
                                                                          : explain_lost_trace(command));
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

void units_settle_outputs(struct units *units)
{
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        if (unit->is_in_run) {
            unit_check_output(units, unit);
            unit->has_new_output = true;
            unit->is_in_run = false;
        }
    }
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
