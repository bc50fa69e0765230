#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "ingest/session.h"

struct unit *units_find(const struct ingest *ingest, const char *trace)
{
    const uint32_t position = map_get(&ingest->units_by_trace, digest_text(trace));
    return position ? ingest->units.items[position - 1] : NULL;
}

struct unit *units_add(struct ingest *ingest, const char *trace)
{
    struct unit *unit = units_find(ingest, trace);
    if (unit)
        return unit;
    unit = arena_alloc(&ingest->arena, 1, sizeof *unit);
    unit->stored = (struct stored_unit){.trace = arena_string(&ingest->arena, trace),
                                        .target = build_tree_target(trace, &ingest->arena),
                                        .status = UNIT_NONE};
    unit->needs_look = true;
    VECTOR_PUSH(&ingest->units, unit);
    map_put(&ingest->units_by_trace, digest_text(trace), (uint32_t)ingest->units.count);
    if (!text_ends(trace, LINK_TRACE_EXTENSION))
        map_intern(&ingest->units_by_output_stem, build_tree_stem(trace), (uint32_t)ingest->units.count);
    return unit;
}

static void load_unit(void *context, const struct stored_unit *stored)
{
    struct ingest *ingest = context;
    struct unit *unit = units_add(ingest, stored->trace);
    const char *trace = unit->stored.trace;
    unit->stored = *stored;
    unit->stored.trace = trace;
    unit->stored.target = arena_string(&ingest->arena, stored->target);
    unit->stored.problem = arena_string(&ingest->arena, stored->problem);
    /* After a scan that was cut short, the latest compile is not yet the one that counts. */
    if (stored->counted_compile == stored->compile.id)
        unit->counted = stored->compile;
    else if (stored->counted_compile &&
             !store_compile(ingest->store, stored->counted_compile, &unit->counted))
        store_report_damage(ingest->store);
    ingest->last_unit_id = max_i64(ingest->last_unit_id, stored->id);
    ingest->last_built_us = max_i64(ingest->last_built_us, stored->compile.began_us);
}

void units_load(struct ingest *ingest)
{
    store_visit_units(ingest->store, load_unit, ingest);
}

void units_note_output(struct ingest *ingest, const char *path)
{
    const uint32_t position = map_get(&ingest->units_by_output_stem, build_tree_stem(path));
    if (position)
        ingest->units.items[position - 1]->needs_look = true;
}

void units_take_plan(struct ingest *ingest)
{
    for (size_t i = 0; i < ingest->units.count; i++) {
        struct unit *unit = ingest->units.items[i];
        unit->plan = NULL;
        unit->output = NULL;
        unit->needs_look = true;
    }
    for (size_t i = 0; i < ingest->plan.entries.count; i++) {
        const struct command_entry *planned = &ingest->plan.entries.items[i];
        struct unit *unit = units_add(ingest, planned->trace);
        unit->plan = planned;
        unit->output = planned->output;
        map_put(&ingest->units_by_output_stem, build_tree_stem(planned->output),
                map_get(&ingest->units_by_trace, digest_text(planned->trace)));
    }
}

void unit_set_source(struct ingest *ingest, struct unit *unit, uint32_t source)
{
    if (source && source != unit->stored.source) {
        unit->stored.source = source;
        unit->is_unsaved = true;
        ingest->has_new_sources = true;
    }
}

static int64_t written_ns(const struct ingest *ingest, const char *path, struct arena *arena)
{
    struct stat status;
    const bool exists =
        stat(path_join(arena, ingest->layout.roots.build, path), &status) == 0 && S_ISREG(status.st_mode);
    return exists ? max_i64(file_mtime_ns(&status), 1) : 0;
}

static bool is_output(const struct ingest *ingest, const struct unit *unit, const char *path,
                      struct arena *arena)
{
    struct ninja_record record;
    return strcmp(path, unit->stored.trace) != 0 &&
           (ninja_deps_find(&ingest->deps, path, &record) || written_ns(ingest, path, arena));
}

/* clang replaces the output's last extension; without -c, it adds `-STEM` to the whole name instead. */
static const char *guess_output(const struct ingest *ingest, const struct unit *unit, struct arena *arena)
{
    const char *trace = unit->stored.trace;
    const char *stem = arena_copy(arena, trace, path_stem(trace).length);
    for (const char *const *extension = build_tree_object_extensions; *extension; extension++) {
        const char *output = arena_format(arena, "%s%s", stem, *extension);
        if (is_output(ingest, unit, output, arena))
            return output;
    }
    if (is_output(ingest, unit, stem, arena))
        return stem;
    const char *dash =
        unit->stored.compile.kind == COMPILE_FRONT_ONLY ? strstr(path_base(stem), "ch-") : NULL;
    return dash ? arena_copy(arena, stem, (size_t)(dash - stem) + strlen("ch")) : NULL;
}

bool units_is_in_sub_build(const struct ingest *ingest, const char *trace, struct arena *arena)
{
    static const char *const marks[] = {CMAKE_CACHE, COMPILE_DB, NINJA_MANIFEST};
    for (const char *folder = path_parent(arena, trace); strcmp(folder, ".") != 0;
         folder = path_parent(arena, folder))
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (written_ns(ingest, path_join(arena, folder, marks[i]), arena))
                return true;
    return false;
}

/* A compile database does not list what custom commands compile, nor a module's first step, so being absent
 * from it is not enough: the trace must also be one that the build system made, before it wrote the list. */
static bool is_dropped(const struct ingest *ingest, const struct unit *unit, struct arena *arena)
{
    const struct stored_unit *stored = &unit->stored;
    if (unit->plan || !ingest->plan.entries.count || stored->content == CONTENT_NONE ||
        stored->compile.began_us > ingest->plan.written_us ||
        (unit->output && text_ends(unit->output, ".pcm")))
        return false;
    struct ninja_record record;
    return (unit->output && ninja_deps_find(&ingest->deps, unit->output, &record)) ||
           (build_tree_target(stored->trace, arena) && !units_is_in_sub_build(ingest, stored->trace, arena));
}

static void take_planned_names(struct ingest *ingest, struct unit *unit, struct arena *arena)
{
    const struct command_entry *plan = unit->plan;
    unit_set_source(
        ingest, unit,
        names_file(&ingest->names, (struct place){plan->directory, false}, slice_of(plan->source)));
    const char *target = build_tree_target(plan->output, arena);
    if (target && !text_same(target, unit->stored.target)) {
        unit->stored.target = arena_string(&ingest->arena, target);
        unit->is_unsaved = true;
    }
}

void unit_look(struct ingest *ingest, struct unit *unit)
{
    struct arena arena = {0};
    const bool is_link = unit->stored.compile.kind == COMPILE_LINK;
    if (unit->plan)
        take_planned_names(ingest, unit, &arena);
    else if (is_link)
        links_look(ingest, unit, &arena);
    else if (!unit->output && (unit->stored.content == CONTENT_COMPILE || unit->stored.compile.id))
        unit->output = arena_string(&ingest->arena, guess_output(ingest, unit, &arena));
    unit->output_ns = unit->output ? written_ns(ingest, unit->output, &arena) : 0;
    if (!is_link)
        unit->is_dropped = is_dropped(ingest, unit, &arena);
    unit->needs_look = false;
    arena_release(&arena);
}

bool unit_is_stale(const struct ingest *ingest, const struct unit *unit)
{
    /* In a directory that was copied, file times say only in what order that was done. */
    const struct roots *roots = &ingest->layout.roots;
    return unit->output_ns - STALE_AFTER_NS > unit->stored.written_ns &&
           text_same(roots->origin, roots->build);
}

void unit_save(struct ingest *ingest, struct unit *unit)
{
    if (!unit->stored.id)
        unit->stored.id = ++ingest->last_unit_id;
    store_put_unit(ingest->store, &unit->stored);
    unit->is_unsaved = false;
}

void units_release(struct ingest *ingest)
{
    free(ingest->units.items);
    map_release(&ingest->units_by_trace);
    map_release(&ingest->units_by_output_stem);
}
