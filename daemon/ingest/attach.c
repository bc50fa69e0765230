#include "buildtally/file.h"
#include "formats/depfile.h"
#include "ingest/session.h"
#include "model/language.h"
#include "store/versions.h"

/* File times lag the clock by a tick, and ninja's log places a run only to some milliseconds. */
enum { CLOCK_SLACK_US = 10000, LOG_SLACK_US = 100000, LOG_ROUNDING_US = 2000 };

/* CMake and Meson add `.d` to the object's name; the compiler by itself replaces the extension. */
static bool read_depfile(const struct ingest *ingest, const struct unit *unit, int64_t since_us,
                         struct depfile *depfile, struct arena *arena)
{
    const char *trace = unit->stored.trace;
    const char *stem = arena_copy(arena, trace, path_stem(trace).length);
    const char *const names[] = {unit->output ? unit->output : arena_format(arena, "%s.o", stem), stem};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path =
            arena_format(arena, "%s.d", path_join(arena, ingest->layout.roots.build, names[i]));
        struct stat status;
        struct buffer text = {0};
        struct error ignored; /* ninja deletes it at any moment, and then has the record itself. */
        const bool is_read = stat(path, &status) == 0 && file_mtime_ns(&status) / 1000 >= since_us &&
                             file_read(path, 0, &text, &ignored) &&
                             depfile_parse(depfile, buffer_text(&text), arena);
        arena_adopt(arena, text.items);
        if (is_read)
            return true;
    }
    return false;
}

/* The rule's target is the object as seen from the compiler's working directory. */
static const char *directory_from_depfile(const struct ingest *ingest, const struct unit *unit,
                                          const struct depfile *depfile, struct arena *arena)
{
    const char *folder =
        path_parent(arena, path_join(arena, ingest->layout.roots.origin, unit->stored.trace));
    const char *way = path_parent(arena, path_tidy(arena, depfile->target));
    if (strcmp(way, ".") == 0)
        return folder;
    const char *tail = arena_format(arena, "/%s", way);
    return text_ends(folder, tail) ? arena_copy(arena, folder, strlen(folder) - strlen(tail)) : NULL;
}

/* The likely directory from which `spelling` leads to a file. */
static const char *directory_by_trial(const struct ingest *ingest, const struct unit *unit,
                                      const char *spelling, struct arena *arena)
{
    const char *origin = ingest->layout.roots.origin;
    const char *above = path_parent(arena, origin);
    const char *const candidates[] = {origin,
                                      path_parent(arena, path_join(arena, origin, unit->stored.trace)), above,
                                      path_parent(arena, above)};
    for (size_t i = 0; spelling && i < COUNT_OF(candidates); i++)
        if (file_exists(path_join(arena, candidates[i], spelling)))
            return candidates[i];
    return origin;
}

static const char *working_directory(const struct ingest *ingest, const struct unit *unit,
                                     const struct depfile *depfile, const char *spelling, struct arena *arena)
{
    if (unit->plan)
        return unit->plan->directory;
    const char *directory = depfile ? directory_from_depfile(ingest, unit, depfile, arena) : NULL;
    return directory ? directory : directory_by_trial(ingest, unit, spelling, arena);
}

static const char *first_relative_spelling(const struct draft *draft)
{
    if (draft->main_file && !path_is_absolute(draft->main_file))
        return draft->main_file;
    for (size_t i = 0; i < draft->names.count; i++)
        if (draft->names.items[i].span_kind == SPAN_HEADER &&
            !path_is_absolute(draft->names.items[i].text.bytes))
            return draft->names.items[i].text.bytes;
    return NULL;
}

struct place attach_find_place(struct ingest *ingest, const struct unit *unit, const struct draft *draft,
                               struct arena *arena)
{
    struct depfile depfile;
    const char *spelling = unit->plan ? NULL : first_relative_spelling(draft);
    const bool has_depfile = spelling && read_depfile(ingest, unit, 0, &depfile, arena);
    return (struct place){working_directory(ingest, unit, has_depfile ? &depfile : NULL, spelling, arena),
                          draft->is_windows};
}

static void list_ninja_inputs(struct ingest *ingest, const struct ninja_record *record)
{
    const struct place place = {ingest->layout.roots.origin, false};
    VECTOR_EXTEND(&ingest->files_by_node, ingest->deps.nodes.count);
    for (size_t i = 0; i < record->input_count; i++) {
        uint32_t *file = &ingest->files_by_node.items[record->inputs[i]];
        if (!*file)
            *file = names_file(&ingest->names, place, ninja_deps_path(&ingest->deps, record->inputs[i]));
        VECTOR_PUSH(&ingest->inputs, *file);
    }
}

/* Fills ingest->inputs with files. While a build runs, only a list written since the compile began is its
 * own. */
static void list_inputs(struct ingest *ingest, const struct unit *unit, const struct compile *compile)
{
    struct arena arena = {0};
    struct ninja_record record;
    struct depfile depfile;
    const bool may_yet_come = builds_tool_is_running(ingest) && !ingest->is_log_closing;
    const int64_t began_us = compile->began_us - CLOCK_SLACK_US;
    const bool has_record = unit->output && ninja_deps_find(&ingest->deps, unit->output, &record);
    ingest->inputs.count = 0;
    const bool is_record_its_own = has_record && record.mtime_ns / 1000 >= began_us;
    if (!is_record_its_own && read_depfile(ingest, unit, may_yet_come ? began_us : 0, &depfile, &arena) &&
        depfile.inputs.count) {
        const struct place place = {
            working_directory(ingest, unit, &depfile, depfile.inputs.items[0], &arena), false};
        for (size_t i = 0; i < depfile.inputs.count; i++)
            VECTOR_PUSH(&ingest->inputs,
                        names_file(&ingest->names, place, slice_of(depfile.inputs.items[i])));
    } else if (is_record_its_own || (has_record && !may_yet_come)) {
        list_ninja_inputs(ingest, &record);
    }
    ingest->awaits_inputs |= may_yet_come && !ingest->inputs.count;
    arena_release(&arena);
}

/* Clang lists what a precompiled header holds before the source. */
static void put_source_first(struct ingest *ingest, const struct unit *unit)
{
    uint32_t *files = ingest->inputs.items;
    for (size_t i = 0; i < ingest->inputs.count; i++) {
        const uint32_t file = files[i];
        if (unit->plan ? file == unit->stored.source
                       : language_is_source(names_file_key(&ingest->names, file))) {
            files[i] = files[0];
            files[0] = file;
            return;
        }
    }
}

static bool attach_inputs(struct ingest *ingest, const struct unit *unit, struct compile *compile)
{
    struct ids *inputs = &ingest->inputs;
    list_inputs(ingest, unit, compile);
    /* ninja may just have deleted the depfile and appended its record. */
    if (!inputs->count && ingest->tool && surroundings_refresh_deps(ingest))
        list_inputs(ingest, unit, compile);
    if (!inputs->count)
        return false;
    put_source_first(ingest, unit);
    compile->main_file = inputs->items[0];
    /* Two spellings of one file leave a repeat. */
    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++)
        if (i == 0 || inputs->items[i] != compile->main_file)
            inputs->items[kept++] = versions_of(&ingest->versions, inputs->items[i], compile->began_us);
    inputs->count = kept;
    ids_sort_distinct(inputs, 1);
    compile->inputs = store_intern_set(ingest->store, inputs);
    return true;
}

static const char *replace_all(const char *text, const char *old, const char *new, struct arena *arena)
{
    struct buffer out = {0};
    for (const char *found = NULL; old && *old && (found = strstr(text, old)); text = found + strlen(old)) {
        const bool is_whole = strchr("/ =\"", found[strlen(old)]) != NULL;
        buffer_add(&out, text, (size_t)(found - text));
        buffer_add_text(&out, is_whole ? new : old);
    }
    buffer_add_text(&out, text);
    return arena_adopt(arena, buffer_text(&out));
}

/* Without the roots, so that the flags of two checkouts compare. */
static uint32_t number_flags(struct ingest *ingest, const char *flags)
{
    if (flags != ingest->last_flags) {
        struct arena arena = {0};
        const struct roots *roots = &ingest->layout.roots;
        const char *portable = text_same(roots->origin, roots->source)
                                   ? flags
                                   : replace_all(flags, roots->origin, "$BUILD", &arena);
        ingest->last_flags = flags;
        ingest->last_flags_id =
            names_intern(&ingest->names, SPAN_OTHER, replace_all(portable, roots->source, "$SOURCE", &arena));
        arena_release(&arena);
    }
    return ingest->last_flags_id;
}

/* A step shorter than the compile was a cache hit, and one that ended before it began is an older one. */
static int64_t find_wall_us(const struct ingest *ingest, const struct unit *unit,
                            const struct compile *compile)
{
    const struct ninja_step *step = unit->output ? ninja_log_find(&ingest->log, unit->output) : NULL;
    if (!step)
        return FIGURE_UNKNOWN;
    const int64_t length_us = step->end_us - step->start_us;
    const int64_t began_us = ingest->log.runs.items[step->run].began_us + step->start_us;
    if (began_us + length_us + LOG_SLACK_US < compile->began_us + compile->total_us)
        return FIGURE_UNKNOWN;
    return length_us + LOG_ROUNDING_US < compile->total_us ? compile->wall_us : step->wall_us;
}

bool attach_known(struct ingest *ingest, struct unit *unit, struct compile *compile)
{
    const struct compile before = *compile;
    if (!compile->flags && unit->plan)
        compile->flags = number_flags(ingest, unit->plan->flags);
    const bool has_new_inputs =
        !compile->inputs && compile->kind != COMPILE_LINK && attach_inputs(ingest, unit, compile);
    compile->wall_us = find_wall_us(ingest, unit, compile);
    if (!unit->plan)
        unit_set_source(ingest, unit, compile->main_file);
    return has_new_inputs || compile->flags != before.flags || compile->wall_us != before.wall_us;
}
