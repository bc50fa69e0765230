#include "ingest/trace_import.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "ingest/step/outputs.h"

#include <assert.h>

/* A transaction that outgrows SQLite's cache is read back and checksummed as it commits, so a scan makes
 * several. */
enum { COMPILES_PER_COMMIT = 128 };

struct import {
    struct step_facts *facts;
    struct usage *usage;
    struct db_writer *writer;
    int64_t stored;
};

static struct unit *note_content(struct units *units, const struct trace_file *file)
{
    struct unit *unit =
        file->content == CONTENT_NONE ? units_find(units, file->path) : units_add(units, file->path);
    if (!unit)
        return NULL;
    struct stored_unit *stored = &unit->stored;
    if (file->content != CONTENT_DAMAGED) {
        stored->problem = NULL;
    } else if (!text_same(stored->problem, file->problem.message)) {
        stored->problem = arena_string(&units->arena, file->problem.message);
        log_line("left out '%s' in '%s': %s", file->path, units->files->layout.roots.build, stored->problem);
    }
    units->has_new_sources |= stored->source && stored->content != file->content;
    stored->content = file->content;
    /* A failure such as too many open files says nothing of the file, so the next walk reads it again. */
    const bool is_unread = file->content == CONTENT_DAMAGED && file->problem.code == ERROR_SYSTEM;
    stored->signature = is_unread ? 0 : file->signature;
    stored->written_ns = file->written_ns;
    unit->is_unsaved = unit->needs_check = true;
    return unit;
}

/* Returns false if this trace is already stored for the unit. That compile then becomes its latest again. */
static bool name_compile(struct units *units, struct unit *unit, struct trace_file *file)
{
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
    const struct place place = step_facts_place(units, unit, parsed, &file->arena);
    names_number_trace(units->names, place, parsed);
    compile->tool = names_intern(units->names, SPAN_OTHER, parsed->tool);
    compile->main_file = parsed->main_file ? names_file(units->names, place, slice_of(parsed->main_file)) : 0;
    return true;
}

static bool take_parsed(void *context, struct trace_file *file)
{
    const struct import *import = context;
    struct units *units = import->facts->units;
    struct unit *unit = note_content(units, file);
    if (file->is_stat_report)
        usage_follow(import->usage, path_join(&file->arena, units->files->layout.roots.build, file->path));
    return file->content == CONTENT_COMPILE && name_compile(units, unit, file);
}

static void take_packed(void *context, struct trace_file *file)
{
    struct import *import = context;
    const struct units *units = import->facts->units;
    struct unit *unit = units_find(units, file->path);
    assert(unit);
    step_facts_attach(import->facts, unit, &file->parsed.compile);
    db_writer_add_compile(import->writer, unit, &file->parsed.compile, &file->parsed.packed);
    if (++import->stored % COMPILES_PER_COMMIT == 0 && import->writer->origin == ORIGIN_SCAN)
        db_writer_commit_compiles(import->writer, &units->files->layout);
}

static bool has_failed(void *context)
{
    const struct import *import = context;
    return store_failed(import->writer->store);
}

void trace_import(struct trace_batch *batch, struct step_facts *facts, struct usage *usage,
                  struct db_writer *writer, struct ingest_progress *progress)
{
    struct import import = {facts, usage, writer, 0};
    trace_batch_run(batch, facts->units->files->layout.roots.build,
                    (struct trace_sink){take_parsed, take_packed, has_failed, &import}, progress);
}
