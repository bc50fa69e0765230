#include "ingest/record_import.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "ingest/step/cache_hits.h"
#include "store/commands.h"

enum { HOLD_US = SECOND_US };

static void take_cache_hit(const struct importer *importer, struct recorded_step *step)
{
    struct unit *unit = step->unit;
    struct compile hit = recorded_step_compile(step);
    recorded_step_attach(step, importer->facts, &hit);
    if (unit->stored.compile.id && cache_hits_find_compile(importer->facts, unit, &hit))
        unit->stored.last_step = LAST_STEP_RESTORED;
}

/* The step's trace was stored before its record came, or it has none. */
static void take_compile(const struct importer *importer, struct recorded_step *step)
{
    struct unit *unit = step->unit;
    struct stored_unit *stored = &unit->stored;
    if (stored->compile.began_us > step->record->ended_us)
        return;
    if (stored->last_step == LAST_STEP_IN_TRACE && stored->content == CONTENT_COMPILE) {
        recorded_step_attach(step, importer->facts, &stored->compile);
        unit->is_compile_unsaved = true;
        return;
    }
    struct compile compile = recorded_step_compile(step);
    stored->last_step = LAST_STEP_KEPT;
    stored->compile = compile;
    recorded_step_attach(step, importer->facts, &compile);
    step_facts_attach(importer->facts, unit, &compile);
    db_writer_add_compile(importer->writer, unit, &compile, &(struct packed){0});
}

static void finish(const struct importer *importer, struct record_files *files, struct recorded_step *step)
{
    struct unit *unit = step->unit;
    const struct compile_command *command = &step->command;
    if (unit->stored.last_step == LAST_STEP_CACHED)
        take_cache_hit(importer, step);
    else if (!step->has_compile && !step->record->status)
        take_compile(importer, step);
    unit->needs_check = true;
    db_writer_save_unit(importer->writer, unit);
    if (!command->source)
        return;
    record_files_add_note(files, unit->stored.problem);
    if (!unit->command || !unit->command->is_generated)
        store_put_command(importer->writer->store, unit->stored.id,
                          &(struct stored_command){command->directory, command->source, command->arguments});
}

/* Imports steps from `first` on, up to the second of some unit. Returns the position of that one. */
static size_t import_round(const struct importer *importer, struct record_files *files,
                           const struct recorded_steps *steps, size_t first)
{
    struct recorded_steps round = {0};
    struct map units = {0};
    size_t next = first;
    for (; next < steps->count; next++) {
        struct recorded_step *step = &steps->items[next];
        if (index_intern(&units, digest_text(step->unit->stored.trace), next) != next)
            break;
        if (recorded_step_begin(step, importer->facts))
            VECTOR_PUSH(&round, *step);
    }
    trace_import(importer, round.items, round.count);
    for (size_t i = 0; i < round.count && !importer->progress->is_cancelled; i++)
        finish(importer, files, &round.items[i]);
    free(round.items);
    map_release(&units);
    return next;
}

void record_import(const struct importer *importer, struct record_files *files, struct step_records records,
                   struct unrecorded *unrecorded)
{
    struct arena arena = {0};
    struct recorded_steps steps = {0};
    for (size_t i = 0; i < records.count; i++) {
        const size_t count = steps.count;
        recorded_steps_add(&steps, importer->facts->units, files, &records.items[i], &arena);
        if (steps.count == count)
            unrecorded_note_other_step(unrecorded, &records.items[i].arguments);
    }
    size_t next = 0;
    do
        next = import_round(importer, files, &steps, next);
    while (next < steps.count);
    free(steps.items);
    arena_release(&arena);
}

static bool may_get_record(const struct units *units, const char *path, struct arena *arena)
{
    struct stat status;
    const struct unit *unit = units_find(units, path);
    return !(unit && unit->command) && text_ends(path, ".json") &&
           file_signature(path_join(arena, units->files->layout.roots.build, path), &status) &&
           llabs(clock_epoch_us() - file_mtime_ns(&status) / 1000) < HOLD_US;
}

void record_import_hold(const struct importer *importer, struct trace_batch *held)
{
    struct arena arena = {0};
    struct trace_batch kept = {0};
    const struct trace_batch *batch = importer->batch;
    for (const struct pending_file *file = batch->files.items; file < VECTOR_END(&batch->files); file++)
        trace_batch_add(may_get_record(importer->facts->units, file->path, &arena) ? held : &kept, file->path,
                        file->known_signature);
    trace_batch_release(importer->batch);
    *importer->batch = kept;
    arena_release(&arena);
}

void record_import_let_go(const struct importer *importer, struct trace_batch *held)
{
    for (const struct pending_file *file = held->files.items; file < VECTOR_END(&held->files); file++) {
        const struct unit *unit = units_find(importer->facts->units, file->path);
        trace_batch_add(importer->batch, file->path, unit ? unit->stored.signature : 0);
    }
    trace_batch_release(held);
}
