#include "ingest/log_import.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "ingest/step/outputs.h"
#include "ingest/step/rewrites.h"
#include "model/language.h"

/* Where ninja cannot list the commands, its dependency records show which steps are compiles. */
static void add_unlisted_units(struct units *units, const struct tree_files *tree)
{
    struct arena arena = {0};
    for (const struct ninja_step *step = tree->log.steps.items; step < VECTOR_END(&tree->log.steps); step++) {
        const char *output = path_join(&arena, tree->folder, step->output);
        const char *trace = arena_format(&arena, "%.*s.json", (int)path_stem(output).length, output);
        struct ninja_record record;
        if (build_tree_is_object(output) && !build_tree_is_probe(output) &&
            !units_find_output(units, output) &&
            !units_find(units, arena_format(&arena, "%s.json", output)) &&
            tree_files_find_deps(tree, output, &record) && record.input_count) {
            const struct slice source = ninja_deps_path(&tree->deps, record.inputs[0]);
            if (language_is_compiler_input(arena_copy(&arena, source.bytes, source.length)))
                unit_set_output(units, units_add_output(units, output, trace), output, FACT_FROM_BUILD_FILES);
        }
        arena_release(&arena);
    }
}

/* A step that left no trace where one was due may have been a cache hit, whose time says nothing. Even where
 * no cache is known, a wrapper may hide one, so a traced compile is not given up for the log. */
static bool may_be_hit(const struct units *units, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    const bool had_trace = stored->compile.traces || stored->content == CONTENT_PREPROCESS;
    if (!unit->command)
        return had_trace;
    const bool is_trace_due = unit->command->has_time_trace && !stored->problem;
    if (units->files->commands.launcher)
        return is_trace_due || stored->content == CONTENT_COMPILE;
    const bool has_new_object =
        unit->output_ns / 1000 - LOG_SLACK_US > stored->compile.began_us + stored->compile.total_us;
    return is_trace_due && had_trace && has_new_object;
}

static bool needs_log(const struct units *units, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    if (!unit->output_ns || unit->is_dropped || stored->output_source == FACT_GUESSED ||
        stored->compile.kind == COMPILE_LINK || stored->content == CONTENT_DAMAGED ||
        stored->content == CONTENT_PART)
        return false;
    /* What `run` has traced stays, as outdated, until it traces the unit again. */
    if (stored->last_step != LAST_STEP_IN_TRACE && stored->compile.is_recorded && stored->compile.traces)
        return false;
    const bool knows_step = stored->last_step != LAST_STEP_IN_TRACE || stored->content == CONTENT_COMPILE;
    return (!knows_step || unit_is_stale(units, unit)) && !may_be_hit(units, unit);
}

/* Its event may be yet to come. */
static bool has_unread_trace(const struct units *units, const struct unit *unit, int64_t began_us)
{
    struct arena arena = {0};
    struct stat status;
    const int64_t signature =
        file_signature(path_join(&arena, units->files->layout.roots.build, unit->stored.trace), &status);
    arena_release(&arena);
    return signature && signature != unit->stored.signature && file_mtime_ns(&status) / 1000 >= began_us;
}

/* The object may be of a step that is not in the log yet, or may only have been touched. In a copy of a build
 * directory its time says nothing, so a first compile needs no such proof. */
static bool is_new_step(const struct step_facts *facts, const struct unit *unit, int64_t began_us,
                        int64_t length_us)
{
    const struct compile *last = &unit->stored.compile;
    const bool made_output = began_us + length_us + LOG_SLACK_US >= unit->output_ns / 1000;
    if (!unit_has_compile(unit))
        return made_output || facts->tool != TOOL_WORKING;
    return made_output && began_us + length_us / 2 > last->began_us + last->total_us;
}

static void import_step(struct step_facts *facts, struct db_writer *writer, struct unit *unit)
{
    struct units *units = facts->units;
    struct stored_unit *stored = &unit->stored;
    int64_t began_us = 0;
    const struct ninja_step *step =
        tree_files_find_step(build_files_tree_of(units->files, stored->output), stored->output, &began_us);
    const int64_t length_us = step ? step->end_us - step->start_us : 0;
    /* samurai logs no times. */
    if (!length_us || !is_new_step(facts, unit, began_us, length_us) ||
        has_unread_trace(units, unit, began_us))
        return;
    struct compile compile = compile_without_trace(COMPILE_OBJECT, stored->trace, began_us, length_us);
    stored->last_step = LAST_STEP_KEPT;
    stored->step_ended_us = unit->output_ns / 1000;
    unit_accept_output(unit);
    step_facts_attach(facts, unit, &compile);
    db_writer_add_compile(writer, unit, &compile, &(struct packed){0});
}

void log_import(struct step_facts *facts, struct db_writer *writer)
{
    struct units *units = facts->units;
    const struct build_files *files = units->files;
    if (!files->log_written_us)
        return;
    for (size_t i = 0; files->has_new_log && i <= files->inner.count; i++) {
        const struct tree_files *tree = i < files->inner.count ? &files->inner.items[i] : &files->top;
        if (!tree->listed_us)
            add_unlisted_units(units, tree);
    }
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        if (!unit->needs_check && !files->has_new_log)
            continue;
        if (unit->needs_check) {
            unit_check_output(units, unit);
            unit->has_new_output = true;
        }
        rewrites_check(facts,
                       unit); /* GCC's assembler writes the object after the trace, in the same step. */
        if (needs_log(units, unit))
            import_step(facts, writer, unit);
    }
}
