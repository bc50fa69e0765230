#include "ingest/step/recorded.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/build_tree.h"
#include "formats/command/call_outputs.h"
#include "formats/depfile.h"
#include "ingest/step/outputs.h"

/* File times lag the clock by a tick. */
enum { CLOCK_SLACK_US = 10000 };

/* Only the folder is resolved, as the file itself may be a link by now. */
static const char *locate(const struct units *units, const char *directory, const char *path,
                          struct arena *arena)
{
    const char *spelled = path_join(arena, directory, path);
    const char *real = path_join(arena, path_resolve(arena, path_parent(arena, spelled)), path_base(spelled));
    const char *inside = path_below(units->files->layout.roots.build, real);
    return inside ? inside : real;
}

/* A later step may have written the user's file again. */
static bool is_written_by(const struct units *units, const char *path, const struct step_record *record,
                          struct arena *arena)
{
    struct stat status;
    if (!file_signature(path_join(arena, units->files->layout.roots.build, path), &status))
        return false;
    const int64_t written_us = file_mtime_ns(&status) / 1000;
    return written_us >= record->began_us - CLOCK_SLACK_US && written_us <= record->ended_us;
}

/* `own` is where the command's own flags put a trace, or NULL. The recorder's are those of `position` among
 * `count` sources. */
static struct strings list_traces(const struct units *units, const struct record_files *files,
                                  const struct recorded_step *step, const char *own, size_t position,
                                  size_t count, struct arena *arena)
{
    const struct step_record *record = step->record;
    struct strings traces = {0};
    for (size_t i = 0; !record->status && !record->is_cached && i < record->traces.count; i++) {
        const char *path = record->traces.items[i];
        if (record_files_holds(files, path) && i * count / record->traces.count == position)
            VECTOR_PUSH(&traces, path);
        else if (!record_files_holds(files, path) && count == 1 && is_written_by(units, path, record, arena))
            VECTOR_PUSH(&traces, locate(units, "/", path, arena));
    }
    if (!traces.count && own && !record->status && !record->is_cached &&
        is_written_by(units, own, record, arena))
        VECTOR_PUSH(&traces, own);
    arena_adopt(arena, (void *)traces.items);
    return traces;
}

static bool is_probe(const char *output, const char *trace)
{
    return text_starts(output, "/dev/") || text_same(path_base(output), "-") || build_tree_is_probe(output) ||
           build_tree_is_probe(trace);
}

static struct unit *unit_of(struct units *units, const struct compile_command *command, const char *output,
                            const char *trace, struct arena *arena)
{
    struct unit *unit = command->also_links ? NULL : units_find_output(units, output);
    if (unit && (unit->command || !command->has_time_trace || text_same(unit->stored.trace, trace)))
        return unit;
    /* A file that the flags have put elsewhere may be shared with other units. */
    if (!command->also_links && !text_same(path_parent(arena, trace), path_parent(arena, output)))
        trace = arena_format(arena, "%.*s.json", (int)path_stem(output).length, output);
    return units_add_output(units, output, trace);
}

/* Without a trace for each source, their times cannot be told apart, and the first stands for the step. */
static size_t count_units(const struct call_outputs *outputs, const struct step_record *record)
{
    const size_t count = outputs->compiles.count;
    const bool has_traces = record->traces.count && record->traces.count % max_i64((int64_t)count, 1) == 0;
    return count > 1 && !has_traces && !outputs->compiles.items[0].has_time_trace ? 1 : count;
}

static void add_link(struct recorded_steps *steps, struct units *units, const struct record_files *files,
                     const struct step_record *record, const char *spelled, struct arena *arena)
{
    const char *output = locate(units, record->directory, spelled, arena);
    const char *trace = arena_format(arena, "%s" LINK_TRACE_EXTENSION, output);
    /* One that has never worked cannot be told from a probe. */
    if (is_probe(output, trace) || (record->status && !units_find(units, trace)))
        return;
    struct recorded_step step = {record, units_add(units, trace),
                                 .command = {.directory = record->directory, .output = output}};
    step.traces = list_traces(units, files, &step, trace, 0, 1, arena);
    unit_set_output(units, step.unit, output, FACT_RECORDED);
    VECTOR_PUSH(steps, step);
}

/* Meson puts a long command line in a response file, which ninja deletes. The depfile still names the files.
 */
static struct call_outputs outputs_of(const struct step_record *record, struct arena *arena)
{
    const struct call_outputs outputs = call_outputs_of(record->directory, record->arguments, arena);
    struct buffer text = {0};
    struct error ignored;
    struct depfile rule;
    const bool has_rule = outputs.lacks_words && !outputs.compiles.count && record->depfile &&
                          file_read(record->depfile, 0, &text, &ignored) &&
                          depfile_parse(&rule, buffer_text(&text), arena);
    free(text.items);
    if (!has_rule)
        return outputs;
    struct strings words = {0};
    for (size_t i = 0; i < record->arguments.count; i++)
        VECTOR_PUSH(&words, record->arguments.items[i]);
    const char *const added[] = {"-c", rule.inputs.items[0], "-o", rule.target};
    for (size_t i = 0; i < COUNT_OF(added); i++)
        VECTOR_PUSH(&words, added[i]);
    arena_adopt(arena, (void *)words.items);
    return call_outputs_of(record->directory, words, arena);
}

void recorded_steps_add(struct recorded_steps *steps, struct units *units, const struct record_files *files,
                        const struct step_record *record, struct arena *arena)
{
    const struct call_outputs outputs = outputs_of(record, arena);
    if (outputs.link)
        add_link(steps, units, files, record, outputs.link, arena);
    const size_t count = count_units(&outputs, record);
    for (size_t i = 0; i < count; i++) {
        const struct compile_command *command = &outputs.compiles.items[i];
        const char *output = locate(units, record->directory, command->output, arena);
        const char *trace = locate(units, record->directory, command->trace, arena);
        if (is_probe(output, trace) || text_starts(path_base(command->source), "conftest."))
            continue;
        struct recorded_step step = {record, unit_of(units, command, output, trace, arena), *command,
                                     .shares_record = count > 1};
        step.traces =
            list_traces(units, files, &step, command->has_time_trace ? trace : NULL, i, count, arena);
        unit_set_output(units, step.unit, output, FACT_RECORDED);
        VECTOR_PUSH(steps, step);
    }
}

static enum last_step last_step_of(const struct recorded_step *step)
{
    if (step->record->status)
        return LAST_STEP_FAILED;
    if (step->record->is_cached && step->command.source)
        return LAST_STEP_CACHED;
    return strings_contain(&step->traces, step->unit->stored.trace) ? LAST_STEP_IN_TRACE : LAST_STEP_KEPT;
}

bool recorded_step_begin(struct recorded_step *step, struct step_facts *facts)
{
    const struct step_record *record = step->record;
    struct unit *unit = step->unit;
    struct stored_unit *stored = &unit->stored;
    const int64_t known_us = max_i64(stored->step_ended_us, stored->compile.began_us);
    if (record->ended_us <= known_us && known_us <= clock_epoch_us()) /* The clock may have been set back. */
        return false;
    stored->last_step = last_step_of(step);
    stored->step_ended_us = record->ended_us;
    unit->is_unsaved = true;
    unit->has_old_inputs = false;
    unit->is_in_run = facts->is_in_run;
    unit_set_problem(facts->units, unit, record->status ? NULL : record->note);
    unit_check_output(facts->units, unit);
    stored->made_ns = unit->is_in_run ? unit->output_ns : min_i64(unit->output_ns, record->ended_us * 1000);
    if (step->command.source)
        unit_set_source(facts->units, unit,
                        names_file(facts->units->names, (struct place){record->directory, false},
                                   slice_of(step->command.source)));
    return true;
}

/* A step with several sources has a rule for each. */
static struct ids read_inputs(const struct recorded_step *step, struct names *names)
{
    const struct place place = {step->record->directory, false};
    struct arena arena = {0};
    struct buffer text = {0};
    struct error ignored; /* The build's own files may yet give the inputs. */
    struct ids files = {0};
    const bool is_read = step->record->depfile && file_read(step->record->depfile, 0, &text, &ignored);
    for (struct depfile rule = {.rest = is_read ? buffer_text(&text) : ""}; *rule.rest;) {
        const size_t before = files.count;
        bool has_source = false;
        (void)depfile_parse(&rule, rule.rest, &arena);
        for (size_t i = 0; i < rule.inputs.count; i++) {
            const uint32_t file = names_file(names, place, slice_of(rule.inputs.items[i]));
            has_source |= file == step->unit->stored.source;
            VECTOR_PUSH(&files, file);
        }
        files.count = has_source ? files.count : before;
    }
    free(text.items);
    arena_release(&arena);
    return files;
}

void recorded_step_attach(struct recorded_step *step, struct step_facts *facts, struct compile *compile)
{
    const struct unit *unit = step->unit;
    step->has_compile = compile->is_recorded = true;
    compile->role = compile->role == ROLE_REPEAT || compile->id ? compile->role : ROLE_GOOD;
    if (!step->shares_record) {
        compile->cpu_us = step->record->cpu_us;
        compile->peak_bytes = step->record->peak_bytes;
    }
    if (!step->command.source)
        return;
    /* A wrapper or a response file can spell the same flags otherwise, which must not read as a change. */
    const bool is_generated = unit->command && unit->command->is_generated;
    compile->flags =
        step_facts_number_flags(facts, is_generated ? unit->command->flags : step->command.flags);
    compile->main_file = unit->stored.source;
    struct ids files = read_inputs(step, facts->units->names);
    step_facts_set_inputs(facts, unit, compile, &files);
    free(files.items);
}

struct compile recorded_step_compile(const struct recorded_step *step)
{
    const struct step_record *record = step->record;
    return compile_without_trace(step->command.source ? COMPILE_OBJECT : COMPILE_LINK,
                                 step->unit->stored.trace, record->began_us,
                                 record->ended_us - record->began_us);
}
