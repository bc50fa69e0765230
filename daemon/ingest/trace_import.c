#include "ingest/trace_import.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "ingest/step/outputs.h"
#include "ingest/step/place.h"
#include "ingest/step/side_traces.h"
#include "model/join.h"

#include <assert.h>

/* A transaction that outgrows SQLite's cache is read back and checksummed as it commits, so a scan makes
 * several. */
enum { COMPILES_PER_COMMIT = 128 };
/* The jobs of one step follow each other closely. A side trace that is further off is left from another step.
 */
enum { MOST_US_BETWEEN_JOBS = 5 * SECOND_US };

/* A trace that is known to belong to a unit, whatever its name. */
struct claim {
    struct unit *unit;
    struct recorded_step *step; /* NULL where several commands write the same file. */
};

struct import {
    const struct importer *parts;
    struct units *units;
    VECTOR(struct claim) claims;
    struct map claims_by_path;
    struct map sides; /* The side traces of recorded steps. */
    int64_t stored;
};

static void add_claim(struct import *import, const char *path, struct claim claim)
{
    index_put(&import->claims_by_path, digest_text(path), import->claims.count);
    VECTOR_PUSH(&import->claims, claim);
}

static struct claim find_claim(const struct import *import, const char *path)
{
    const uint32_t index = index_get(&import->claims_by_path, digest_text(path));
    return index == NO_INDEX ? (struct claim){0} : import->claims.items[index];
}

static struct unit *note_content(struct units *units, const struct trace_file *file,
                                 enum trace_content content)
{
    struct unit *unit =
        content == CONTENT_NONE ? units_find(units, file->path) : units_add(units, file->path);
    if (!unit)
        return NULL;
    struct stored_unit *stored = &unit->stored;
    if (content == CONTENT_DAMAGED && !text_same(stored->problem, file->problem.message))
        log_line("left out '%s' in '%s': %s", file->path, units->files->layout.roots.build,
                 file->problem.message);
    if (content == CONTENT_DAMAGED || stored->last_step == LAST_STEP_IN_TRACE)
        unit_set_problem(units, unit, content == CONTENT_DAMAGED ? file->problem.message : NULL);
    units->has_new_sources |= stored->source && stored->content != content;
    stored->content = content;
    /* A failure such as too many open files says nothing of the file, so the next walk reads it again. */
    const bool is_unread = content == CONTENT_DAMAGED && file->problem.code == ERROR_SYSTEM;
    stored->signature = is_unread ? 0 : file->signature;
    stored->written_ns = file->written_ns;
    unit->is_unsaved = unit->needs_check = true;
    return unit;
}

static struct place place_of(struct units *units, struct claim claim, struct trace_file *file)
{
    return claim.step ? (struct place){claim.step->record->directory, file->parsed.is_windows}
                      : place_of_trace(units, claim.unit, &file->parsed, &file->arena);
}

/* Returns false if this trace is already stored for the unit. That compile then becomes its latest again. */
static bool name_compile(struct units *units, struct claim claim, struct trace_file *file)
{
    struct unit *unit = claim.unit;
    struct parsed_trace *parsed = &file->parsed;
    struct compile *compile = &parsed->compile;
    struct compile same;
    if (store_find_compile(units->names->store, compile->fingerprint, unit->stored.id, &same) &&
        same.unit == unit->stored.id) {
        unit->stored.compile = same;
        return false;
    }
    if (!compile->began_us)
        compile->began_us = max_i64(0, file->written_ns / 1000 - compile->total_us);
    unit->stored.compile = *compile;
    unit_check_output(units, unit);
    const struct place place = place_of(units, claim, file);
    names_number_trace(units->names, place, parsed);
    compile->tool = names_intern(units->names, SPAN_OTHER, parsed->tool);
    /* The job that makes a module's object reads only that module, which may be a temporary file. */
    if (parsed->main_file && text_ends(parsed->main_file, ".pcm"))
        compile->untraced_job = JOB_MODULE_FRONT_END;
    else if (parsed->main_file)
        compile->main_file = names_file(units->names, place, slice_of(parsed->main_file));
    return true;
}

static bool is_side_trace(struct import *import, const struct trace_file *file)
{
    const struct unit *unit = units_find(import->units, file->path);
    if (file->content != CONTENT_COMPILE || (unit && unit->command))
        return false;
    return map_get(&import->sides, digest_text(file->path)) || side_trace_is_of_device(file->path) ||
           (file->parsed.compile.kind == COMPILE_FRONT_ONLY &&
            side_trace_is_of_module(import->units, file->path));
}

/* A file that is read for a unit of another name is remembered, so that no scan takes it for a unit. */
static bool take_claimed(struct import *import, struct claim claim, struct trace_file *file)
{
    if (!path_is_absolute(file->path))
        note_content(import->units, file, CONTENT_PART);
    if (file->content == CONTENT_DAMAGED)
        unit_set_problem(import->units, claim.unit,
                         arena_format(&file->arena, "the trace is damaged: %s", file->problem.message));
    if (file->content != CONTENT_COMPILE)
        return false;
    if (!claim.step) {
        claim.unit->stored.last_step = LAST_STEP_KEPT;
        claim.unit->stored.step_ended_us = file->written_ns / 1000;
        claim.unit->is_unsaved = true;
        add_claim(import, file->path, claim);
    }
    return name_compile(import->units, claim, file);
}

static bool take_parsed(void *context, struct trace_file *file)
{
    struct import *import = context;
    struct units *units = import->units;
    struct claim claim = find_claim(import, file->path);
    if (!claim.unit && file->content == CONTENT_COMPILE)
        claim.unit = unit_of_shared_trace(units, file->path, file->written_ns);
    if (claim.unit && !text_same(file->path, claim.unit->stored.trace))
        return take_claimed(import, claim, file);
    claim.unit = note_content(units, file, is_side_trace(import, file) ? CONTENT_PART : file->content);
    if (file->is_stat_report)
        usage_follow(import->parts->usage,
                     path_join(&file->arena, units->files->layout.roots.build, file->path));
    if (!claim.unit || claim.unit->stored.content != CONTENT_COMPILE)
        return false;
    struct stored_unit *stored = &claim.unit->stored;
    if (stored->last_step != LAST_STEP_IN_TRACE && file->written_ns / 1000 <= stored->step_ended_us)
        return false;
    stored->last_step = LAST_STEP_IN_TRACE;
    return name_compile(units, claim, file);
}

static const char *flags_of(struct claim claim)
{
    return claim.step ? claim.step->command.flags : claim.unit->command ? claim.unit->command->flags : NULL;
}

/* A record lists its traces in the order of their jobs. */
static struct strings sides_of(struct units *units, struct claim claim, const char *trace,
                               struct arena *arena)
{
    const struct strings *listed = claim.step ? &claim.step->traces : NULL;
    if (listed && listed->count > 1) {
        struct strings sides = {arena_alloc(arena, listed->count, sizeof *sides.items), 0, listed->count};
        for (size_t i = listed->count - 1; i-- > 0;)
            sides.items[sides.count++] = listed->items[i];
        return sides;
    }
    const char *directory = claim.step            ? claim.step->record->directory
                            : claim.unit->command ? claim.unit->command->directory
                                                  : NULL;
    return side_traces_find(units, claim.unit, trace, directory, flags_of(claim), arena);
}

static bool is_of_same_step(struct claim claim, const struct compile *compile, const struct trace_file *side)
{
    const int64_t written_us = side->written_ns / 1000;
    if (claim.step && strings_contain(&claim.step->traces, side->path))
        return true;
    const struct compile *last = &claim.unit->counted;
    return written_us > (last->id ? last->began_us + last->total_us : 0) &&
           written_us > compile->began_us - MOST_US_BETWEEN_JOBS &&
           written_us < compile->began_us + compile->total_us + MOST_US_BETWEEN_JOBS;
}

/* They are few, so they are read here and not on the batch's threads. */
static void join_sides(struct units *units, struct claim claim, struct trace_file *file,
                       struct joined_spans *spans)
{
    const struct strings sides = sides_of(units, claim, file->path, &file->arena);
    struct compile *compile = &file->parsed.compile;
    for (size_t i = 0; i < sides.count; i++) {
        struct trace_file side = {.name = claim.unit->stored.trace};
        if (trace_file_read(&side, units->files->layout.roots.build, sides.items[i], 0) &&
            side.content == CONTENT_COMPILE && is_of_same_step(claim, compile, &side)) {
            names_number_trace(units->names, place_of(units, claim, &side), &side.parsed);
            parsed_trace_pack(&side.parsed);
            compile_join(compile, &file->parsed.packed, &side.parsed.compile, &side.parsed.packed, spans);
        }
        trace_file_release(&side);
    }
}

static void take_packed(void *context, struct trace_file *file)
{
    struct import *import = context;
    const struct importer *parts = import->parts;
    struct claim claim = find_claim(import, file->path);
    struct compile *compile = &file->parsed.compile;
    struct joined_spans spans = {0};
    claim.unit = claim.unit ? claim.unit : units_find(import->units, file->path);
    assert(claim.unit);
    join_sides(import->units, claim, file, &spans);
    if (claim.step)
        recorded_step_attach(claim.step, parts->facts, compile);
    step_facts_attach(parts->facts, claim.unit, compile);
    compile->untraced_job = side_traces_missing(import->units, claim.unit, compile, flags_of(claim));
    db_writer_add_compile(parts->writer, claim.unit, compile, &file->parsed.packed);
    joined_spans_release(&spans);
    if (++import->stored % COMPILES_PER_COMMIT == 0 && parts->writer->origin == ORIGIN_SCAN)
        db_writer_commit_compiles(parts->writer, &import->units->files->layout);
}

static bool has_failed(void *context)
{
    const struct import *import = context;
    return store_failed(import->parts->writer->store);
}

static void claim_traces(struct import *import, struct recorded_step *step)
{
    struct arena arena = {0};
    const struct claim claim = {step->unit, step};
    const struct stored_unit *stored = &step->unit->stored;
    const char *path = step->traces.items[step->traces.count - 1];
    const bool is_own = text_same(path, stored->trace);
    const struct strings sides = sides_of(import->units, claim, path, &arena);
    for (size_t i = 0; i < sides.count; i++) {
        map_put(&import->sides, digest_text(sides.items[i]), 1);
        if (!path_is_absolute(sides.items[i]))
            trace_batch_add(import->parts->batch, sides.items[i], 0);
    }
    add_claim(import, path, claim);
    trace_batch_add(import->parts->batch, path, is_own ? stored->signature : 0)->name = stored->trace;
    arena_release(&arena);
}

void trace_import(const struct importer *importer, struct recorded_step *steps, size_t count)
{
    struct import import = {importer, .units = importer->facts->units};
    for (size_t i = 0; i < count; i++)
        if (steps[i].traces.count)
            claim_traces(&import, &steps[i]);
    trace_batch_run(importer->batch, import.units->files->layout.roots.build,
                    (struct trace_sink){take_parsed, take_packed, has_failed, &import}, importer->progress);
    free(import.claims.items);
    map_release(&import.claims_by_path);
    map_release(&import.sides);
}
