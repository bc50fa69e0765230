#include "ingest/step/units.h"

#include "formats/build_tree.h"

struct unit *units_find(const struct units *units, const char *trace)
{
    const uint32_t index = index_get(&units->by_trace, digest_text(trace));
    return index == NO_INDEX ? NULL : units->items[index];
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

static void load_unit(void *context, const struct stored_unit *stored)
{
    struct units *units = context;
    struct unit *unit = units_add(units, stored->trace);
    const char *trace = unit->stored.trace;
    unit->stored = *stored;
    unit->stored.trace = trace;
    unit->stored.target = arena_string(&units->arena, stored->target);
    unit->stored.problem = arena_string(&units->arena, stored->problem);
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
    if (index != NO_INDEX)
        units->items[index]->needs_check = true;
}

void units_take_commands(struct units *units)
{
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        unit->command = NULL;
        unit->output = NULL;
        unit->needs_check = true;
    }
    for (size_t i = 0; i < units->files->commands.entries.count; i++) {
        const struct command_entry *entry = &units->files->commands.entries.items[i];
        struct unit *unit = units_add(units, entry->trace);
        unit->command = entry;
        unit->output = entry->output;
        index_put(&units->by_output_stem, build_tree_stem(entry->output),
                  index_get(&units->by_trace, digest_text(entry->trace)));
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

bool unit_is_stale(const struct units *units, const struct unit *unit)
{
    /* In a copy of a build directory, file times show only the order of copying. */
    const struct roots *roots = &units->files->layout.roots;
    return unit->output_ns - STALE_AFTER_NS > unit->stored.written_ns &&
           text_same(roots->origin, roots->build);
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
    map_release(&units->by_output_stem);
    arena_release(&units->arena);
}
