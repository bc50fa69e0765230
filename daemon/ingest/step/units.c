#include "ingest/step/units.h"

#include "formats/build_tree.h"

struct unit *units_find(const struct units *units, const char *trace)
{
    const uint32_t index = index_get(&units->by_trace, digest_text(trace));
    return index == NO_INDEX ? NULL : units->items[index];
}

struct unit *units_find_output(const struct units *units, const char *output)
{
    const uint32_t index = index_get(&units->by_output, digest_text(output));
    return index != NO_INDEX && text_same(units->items[index]->stored.output, output) ? units->items[index]
                                                                                      : NULL;
}

struct unit *units_add(struct units *units, const char *trace)
{
    struct unit *unit = units_find(units, trace);
    if (unit)
        return unit;
    unit = arena_alloc(&units->arena, 1, sizeof *unit);
    unit->stored = (struct stored_unit){.trace = arena_string(&units->arena, trace),
                                        .target = build_tree_target(trace, &units->arena),
                                        .status = UNIT_NONE};
    unit->needs_check = true;
    index_put(&units->by_trace, digest_text(trace), units->count);
    if (!text_ends(trace, LINK_TRACE_EXTENSION))
        index_intern(&units->by_output_stem, build_tree_stem(trace), units->count);
    VECTOR_PUSH(units, unit);
    return unit;
}

static bool has_other_output(const struct unit *unit, const char *output)
{
    return unit && (unit->command || unit->stored.output_source == FACT_RECORDED) &&
           !text_same(unit->stored.output, output);
}

struct unit *units_add_output(struct units *units, const char *output, const char *trace)
{
    struct arena arena = {0};
    if (has_other_output(units_find(units, trace), output))
        trace = arena_format(&arena, "%s.json", output);
    struct unit *unit = units_add(units, trace);
    arena_release(&arena);
    return unit;
}

static void index_output(struct units *units, const struct unit *unit)
{
    if (!unit->stored.output)
        return;
    const uint32_t index = index_get(&units->by_trace, digest_text(unit->stored.trace));
    if (unit->stored.output_source != FACT_GUESSED)
        index_put(&units->by_output, digest_text(unit->stored.output), index);
    if (build_tree_is_object(unit->stored.output) && unit->stored.output_source != FACT_GUESSED)
        index_put(&units->by_output_stem, build_tree_stem(unit->stored.output), index);
}

void unit_set_output(struct units *units, struct unit *unit, const char *output, enum fact_source source)
{
    struct stored_unit *stored = &unit->stored;
    if (output && source >= stored->output_source) {
        unit->is_unsaved |= source != stored->output_source || !text_same(output, stored->output);
        stored->output =
            text_same(output, stored->output) ? stored->output : arena_string(&units->arena, output);
        stored->output_source = source;
    }
    index_output(units, unit);
}

static void load_unit(void *context, const struct stored_unit *stored)
{
    struct units *units = context;
    struct unit *unit = units_add(units, stored->trace);
    const char *trace = unit->stored.trace;
    unit->stored = *stored;
    unit->stored.trace = trace;
    unit->stored.target = arena_string(&units->arena, stored->target);
    unit->stored.problem = arena_string(&units->arena, stored->problem);
    unit->stored.output = arena_string(&units->arena, stored->output);
    unit->has_old_inputs = stored->status == UNIT_OUTDATED;
    index_output(units, unit);
    /* After a scan that was cut short, the latest compile is not yet the one that counts. */
    if (stored->counted_compile == stored->compile.id)
        unit->counted = stored->compile;
    else if (stored->counted_compile &&
             !store_compile(units->names->store, stored->counted_compile, &unit->counted))
        store_report_damage(units->names->store);
}

void units_load(struct units *units)
{
    store_visit_units(units->names->store, load_unit, units);
}

void units_note_output(struct units *units, const char *path)
{
    const uint32_t index = index_get(&units->by_output_stem, build_tree_stem(path));
    struct unit *producer = units_find_output(units, path);
    if (index != NO_INDEX)
        units->items[index]->needs_check = true;
    if (producer)
        producer->needs_check = true;
}

void units_take_commands(struct units *units)
{
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        unit->command = NULL;
        if (unit->stored.output_source == FACT_GUESSED)
            unit->stored.output = NULL;
        unit->needs_check = true;
    }
    for (size_t i = 0; i < units->files->commands.entries.count; i++) {
        const struct command_entry *entry = &units->files->commands.entries.items[i];
        struct unit *unit = entry->has_time_trace ? NULL : units_find_output(units, entry->output);
        if (!unit || unit->command || unit->stored.last_step == LAST_STEP_IN_TRACE)
            unit = units_add_output(units, entry->output, entry->trace);
        unit->command = entry;
        unit_set_output(units, unit, entry->output, FACT_FROM_BUILD_FILES);
    }
}

void unit_set_problem(struct units *units, struct unit *unit, const char *problem)
{
    if (!text_same(problem, unit->stored.problem)) {
        unit->stored.problem = arena_string(&units->arena, problem);
        unit->is_unsaved = true;
    }
}

void unit_set_source(struct units *units, struct unit *unit, uint32_t source)
{
    if (source && source != unit->stored.source) {
        unit->stored.source = source;
        unit->is_unsaved = true;
        units->has_new_sources = true;
    }
}

void unit_accept_output(struct unit *unit)
{
    unit->is_unsaved |= unit->stored.made_ns != unit->output_ns;
    unit->stored.made_ns = unit->output_ns;
}

bool unit_is_stale(const struct units *units, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    const struct roots *roots = &units->files->layout.roots;
    const int64_t ended_ns =
        stored->last_step == LAST_STEP_IN_TRACE ? stored->written_ns : stored->step_ended_us * 1000;
    /* In a copy of a build directory, file times show only the order of copying. */
    return unit->output_ns - STALE_AFTER_NS > ended_ns && unit->output_ns != stored->made_ns &&
           text_same(roots->origin, roots->build);
}

bool unit_has_old_flags(const struct unit *unit)
{
    return unit->command && unit->stored.flags_digest &&
           unit->stored.flags_digest != unit->command->flags_digest;
}

bool unit_is_carried_over(const struct units *units, const struct unit *unit)
{
    return unit->is_restored || unit->stored.last_step > LAST_STEP_KEPT || unit_is_stale(units, unit);
}

bool unit_has_compile(const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    return stored->last_step == LAST_STEP_IN_TRACE ? stored->content == CONTENT_COMPILE
                                                   : stored->compile.id != 0;
}

void unit_set_target(struct units *units, struct unit *unit, const char *target)
{
    if (target && !text_same(target, unit->stored.target)) {
        unit->stored.target = arena_string(&units->arena, target);
        unit->is_unsaved = true;
    }
}

void units_release(struct units *units)
{
    free((void *)units->items);
    map_release(&units->by_trace);
    map_release(&units->by_output);
    map_release(&units->by_output_stem);
    arena_release(&units->arena);
}
