#include "ingest/step/facts.h"

#include "buildtally/file.h"
#include "ingest/step/place.h"
#include "model/language.h"
#include "store/versions.h"

/* File times lag the clock by a tick. */
enum { CLOCK_SLACK_US = 10000 };

static void list_inner_inputs(struct step_facts *facts, const struct tree_files *tree,
                              const struct ninja_record *record)
{
    struct arena arena = {0};
    const struct place place = {path_join(&arena, facts->units->files->layout.roots.origin, tree->folder),
                                false};
    for (size_t i = 0; i < record->input_count; i++)
        VECTOR_PUSH(&facts->inputs,
                    names_file(facts->units->names, place, ninja_deps_path(&tree->deps, record->inputs[i])));
    arena_release(&arena);
}

static void list_ninja_inputs(struct step_facts *facts, const struct tree_files *tree,
                              const struct ninja_record *record)
{
    if (*tree->folder) {
        list_inner_inputs(facts, tree, record);
        return;
    }
    const struct place place = {facts->units->files->layout.roots.origin, false};
    if (facts->deps_generation != tree->deps.generation)
        facts->files_by_node.count = 0;
    facts->deps_generation = tree->deps.generation;
    VECTOR_EXTEND(&facts->files_by_node, tree->deps.nodes.count);
    for (size_t i = 0; i < record->input_count; i++) {
        uint32_t *file = &facts->files_by_node.items[record->inputs[i]];
        if (!*file)
            *file = names_file(facts->units->names, place, ninja_deps_path(&tree->deps, record->inputs[i]));
        VECTOR_PUSH(&facts->inputs, *file);
    }
}

/* Fills `inputs` with file ids. While the tool works, a list that is older than the compile is ignored, as
 * the right one is still to come. */
static void list_inputs(struct step_facts *facts, const struct unit *unit, const struct compile *compile)
{
    struct arena arena = {0};
    struct ninja_record record;
    struct placed_depfile depfile;
    const bool may_yet_come = facts->tool == TOOL_WORKING;
    const int64_t began_us = compile->began_us - CLOCK_SLACK_US;
    const struct tree_files *tree = build_files_tree_of(facts->units->files, unit->stored.output);
    const bool has_record = tree_files_find_deps(tree, unit->stored.output, &record);
    facts->inputs.count = 0;
    const bool is_record_current = has_record && record.mtime_ns / 1000 >= began_us;
    if (!is_record_current &&
        place_read_depfile(facts->units, unit, may_yet_come ? began_us : 0, &depfile, &arena)) {
        for (size_t i = 0; i < depfile.inputs.count; i++)
            VECTOR_PUSH(&facts->inputs,
                        names_file(facts->units->names, depfile.place, slice_of(depfile.inputs.items[i])));
    } else if (is_record_current || (has_record && !may_yet_come)) {
        list_ninja_inputs(facts, tree, &record);
    }
    facts->awaits_inputs |= may_yet_come && !facts->inputs.count;
    arena_release(&arena);
}

/* Clang lists what a precompiled header holds before the source. */
static void put_source_first(struct step_facts *facts, const struct unit *unit)
{
    uint32_t *files = facts->inputs.items;
    for (size_t i = 0; i < facts->inputs.count; i++) {
        const uint32_t file = files[i];
        if (unit->command || unit->stored.output_source == FACT_RECORDED
                ? file == unit->stored.source
                : language_is_source(names_file_key(facts->units->names, file))) {
            files[i] = files[0];
            files[0] = file;
            return;
        }
    }
}

/* The compile read what was written by then. ninja's log gives a start that may be early, and so before the
 * very edit that the step was run for. */
static int64_t latest_start_us(const struct unit *unit, const struct compile *compile)
{
    if (compile->traces || compile->is_recorded)
        return compile->began_us;
    return max_i64(compile->began_us, min_i64(compile->began_us + LOG_SLACK_US, unit->output_ns / 1000));
}

/* Makes the files in `inputs` the compile's, with the content that they had when it began. */
static void take_inputs(struct step_facts *facts, const struct unit *unit, struct compile *compile)
{
    struct ids *inputs = &facts->inputs;
    put_source_first(facts, unit);
    compile->main_file = inputs->items[0];
    /* Two spellings of one file leave a repeat. */
    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++)
        if (i == 0 || inputs->items[i] != compile->main_file)
            inputs->items[kept++] = inputs->items[i];
    inputs->count = kept;
    versions_replace_files(facts->versions, inputs, latest_start_us(unit, compile));
    ids_sort_distinct(inputs, 1);
    compile->inputs = store_intern_set(facts->units->names->store, inputs);
}

static bool attach_inputs(struct step_facts *facts, const struct unit *unit, struct compile *compile)
{
    list_inputs(facts, unit, compile);
    /* ninja may just have deleted the depfile and appended its record. */
    if (!facts->inputs.count && facts->tool != TOOL_ABSENT && build_files_refresh_deps(facts->units->files))
        list_inputs(facts, unit, compile);
    if (facts->inputs.count)
        take_inputs(facts, unit, compile);
    return compile->inputs != 0;
}

void step_facts_set_inputs(struct step_facts *facts, const struct unit *unit, struct compile *compile,
                           const struct ids *files)
{
    facts->inputs.count = 0;
    for (size_t i = 0; i < files->count; i++)
        VECTOR_PUSH(&facts->inputs, files->items[i]);
    if (files->count)
        take_inputs(facts, unit, compile);
}

void step_facts_read_ahead(struct step_facts *facts)
{
    const struct units *units = facts->units;
    struct index_table seen = {0};
    struct ids files = {0};
    for (size_t i = 0; i < units->count; i++) {
        const char *output = units->items[i]->stored.output;
        const struct tree_files *tree = build_files_tree_of(units->files, output);
        struct ninja_record record;
        facts->inputs.count = 0;
        if (tree_files_find_deps(tree, output, &record))
            list_ninja_inputs(facts, tree, &record);
        for (const uint32_t *file = facts->inputs.items; file < VECTOR_END(&facts->inputs); file++) {
            if (index_table_get(&seen, *file) != NO_INDEX)
                continue;
            index_table_put(&seen, *file, 0);
            VECTOR_PUSH(&files, *file);
        }
    }
    versions_read_ahead(facts->versions, &files);
    free(files.items);
    free(seen.items);
}

uint32_t step_facts_number_flags(struct step_facts *facts, const char *flags)
{
    const uint64_t digest = digest_text(flags).low;
    if (digest != facts->last_flags) {
        struct arena arena = {0};
        facts->last_flags = digest;
        facts->last_flags_id =
            names_intern(facts->units->names, SPAN_OTHER,
                         roots_mark_in_flags(&facts->units->files->layout.roots, flags, &arena));
        arena_release(&arena);
    }
    return facts->last_flags_id;
}

/* A step shorter than the compile was a cache hit, and one that ended before it began is an older one. */
static int64_t find_wall_us(const struct units *units, const struct unit *unit, const struct compile *compile)
{
    const char *output = unit->stored.output;
    int64_t began_us = 0;
    const struct ninja_step *step =
        tree_files_find_step(build_files_tree_of(units->files, output), output, &began_us);
    if (!step)
        return FIGURE_UNKNOWN;
    const int64_t length_us = step->end_us - step->start_us;
    if (began_us + length_us + LOG_SLACK_US < compile->began_us + compile->total_us)
        return FIGURE_UNKNOWN;
    return length_us + LOG_ROUNDING_US < compile->total_us ? compile->wall_us : step->wall_us;
}

bool step_facts_attach(struct step_facts *facts, struct unit *unit, struct compile *compile)
{
    const struct compile before = *compile;
    if (!compile->flags && unit->command)
        compile->flags = step_facts_number_flags(facts, unit->command->flags);
    const bool has_new_inputs =
        !compile->inputs && compile->kind != COMPILE_LINK && attach_inputs(facts, unit, compile);
    compile->wall_us = find_wall_us(facts->units, unit, compile);
    if (!unit->command && !compile->is_recorded)
        unit_set_source(facts->units, unit, compile->main_file);
    return has_new_inputs || compile->flags != before.flags || compile->wall_us != before.wall_us;
}

struct compile compile_without_trace(enum compile_kind kind, const char *name, int64_t began_us,
                                     int64_t total_us)
{
    return (struct compile){.kind = kind,
                            .role = ROLE_GOOD,
                            .fingerprint = (int64_t)digest_of(name, strlen(name), (uint64_t)began_us).low,
                            .began_us = began_us,
                            .total_us = total_us,
                            .wall_us = FIGURE_UNKNOWN,
                            .cpu_us = FIGURE_UNKNOWN,
                            .peak_bytes = FIGURE_UNKNOWN};
}

void step_facts_begin_pass(struct step_facts *facts, enum tool_state tool)
{
    facts->tool = tool;
    facts->last_flags = 0;
    versions_next_round(facts->versions);
}

void step_facts_forget_paths(struct step_facts *facts)
{
    facts->files_by_node.count = 0;
}

void step_facts_release(struct step_facts *facts)
{
    free(facts->files_by_node.items);
    free(facts->inputs.items);
}
