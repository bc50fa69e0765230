#include "commands/advice/steps.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"

/* The log dates a run only to some milliseconds. */
enum { DATE_SLACK_US = 20000 };

void steps_read(struct steps *steps, const struct selection *selection, struct arena *arena)
{
    const struct database *database = selection->database;
    const char *directory = database->layout.roots.build;
    *steps = (struct steps){.selection = selection};
    for (size_t i = 0; i < selection->units.count; i++)
        map_put(&steps->units_by_stem, build_tree_stem(selection->units.items[i].trace), (uint32_t)i + 1);
    steps->has_log = ninja_log_read(&steps->log, path_join(arena, directory, NINJA_LOG), &steps->log_problem);
    steps->has_graph = ninja_graph_read(&steps->graph, directory, &steps->graph_problem);
}

void steps_release(struct steps *steps)
{
    ninja_log_release(&steps->log);
    ninja_graph_release(&steps->graph);
    map_release(&steps->units_by_stem);
}

const struct state_entry *steps_unit(const struct steps *steps, const char *output)
{
    const uint32_t position =
        build_tree_is_object(output) ? map_get(&steps->units_by_stem, build_tree_stem(output)) : 0;
    return position ? &steps->selection->units.items[position - 1] : NULL;
}

const struct ninja_run *steps_run_of(const struct steps *steps, const struct compile *compile)
{
    const struct ninja_run *runs = steps->log.runs.items;
    const int64_t time_us = compile->began_us + compile->total_us / 2;
    size_t low = 0;
    for (size_t high = steps->log.runs.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (runs[middle].began_us <= time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low && time_us <= runs[low - 1].began_us + runs[low - 1].length_us + DATE_SLACK_US ? &runs[low - 1]
                                                                                              : NULL;
}

const int64_t *steps_unit_times_us(const struct steps *steps, struct arena *arena)
{
    const struct state_entries *units = &steps->selection->units;
    const struct ninja_log *log = &steps->log;
    int64_t *times_us = arena_alloc(arena, units->count, sizeof *times_us);
    for (size_t i = 0; i < units->count; i++)
        times_us[i] = units->items[i].compile.total_us;
    for (const struct ninja_step *step = log->steps.items; step < VECTOR_END(&log->steps); step++) {
        const struct state_entry *unit = steps_unit(steps, step->output);
        if (unit && &log->runs.items[step->run] == steps_run_of(steps, &unit->compile))
            times_us[unit - units->items] = max_i64(unit->compile.total_us, step_duration_us(step));
    }
    return times_us;
}

/* CMake and Meson call their rules `..._LINKER`, and GN `link`, `alink` and `solink`. */
enum step_kind steps_kind(const struct steps *steps, const char *output)
{
    static const char *const binaries[] = {".a", ".so", ".dylib", ".lib", ".dll", ".exe", NULL};
    const uint32_t edge = ninja_graph_find(&steps->graph, output);
    const char *rule = edge ? steps->graph.edges.items[edge].rule : NULL;
    if (build_tree_is_object(output))
        return STEP_COMPILE;
    if (rule && strcasestr(rule, "symlink"))
        return STEP_OTHER;
    const bool links = rule ? strcasestr(rule, "link") != NULL : !strchr(path_base(output), '.');
    return links || text_ends_any(output, binaries) || strstr(path_base(output), ".so.") ? STEP_LINK
                                                                                         : STEP_OTHER;
}
