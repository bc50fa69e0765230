#include "ingest/step/unit_status.h"

#include "buildtally/file.h"
#include "ingest/step/cache_hits.h"
#include "ingest/step/optional.h"
#include "ingest/step/outputs.h"
#include "ingest/step/rewrites.h"

#include "formats/build_tree.h"

#include <assert.h>

/* What is true of the directory as a whole. */
struct survey {
    bool has_outputs, has_sources;
    struct map originals; /* By fingerprint: of the units with the same trace, the one that counts. */
    struct map producers; /* By output: of the units that made it, the one that did so last. */
    int64_t last_build;   /* Of any unit's compile. */
    int64_t recorded, recorded_with_output; /* Of the units that only `run` has seen. */
    bool has_failure, is_in_run;
};

static bool is_listed_tree(const struct units *units, const struct unit *unit)
{
    return build_files_tree_of(units->files, unit->stored.trace)->listed_us != 0;
}

/* Without a compile database, only a source that is gone shows that its unit has left. */
static void check_source(struct units *units, struct unit *unit, struct survey *survey)
{
    unit->has_lost_source = false;
    const bool is_recorded =
        unit->stored.output_source == FACT_RECORDED && unit->stored.source && !unit->command;
    if (!is_recorded && (is_listed_tree(units, unit) || !unit->stored.compile.inputs))
        return;
    struct arena arena = {0};
    const char *path =
        roots_locate(&units->files->layout.roots, names_file_key(units->names, unit->stored.source), &arena);
    unit->has_lost_source = !path || !file_exists(path);
    survey->has_sources |= !unit->has_lost_source || is_listed_tree(units, unit);
    arena_release(&arena);
}

static bool is_likelier_original(const struct unit *unit, const struct unit *other)
{
    const int64_t ranks[][2] = {{!!unit->command, !!other->command},
                                {!unit->is_dropped, !other->is_dropped},
                                {!!unit->output_ns, !!other->output_ns},
                                {(int64_t)strlen(other->stored.trace), (int64_t)strlen(unit->stored.trace)},
                                {0, strcmp(unit->stored.trace, other->stored.trace)}};
    return compare_pairs(ranks, COUNT_OF(ranks)) > 0;
}

static struct digest fingerprint_of(const struct unit *unit)
{
    return (struct digest){.low = (uint64_t)unit->stored.compile.fingerprint};
}

/* Without -c, clang names the trace after a temporary object, such as `a-3f09c1.json`. 0 for any other name.
 */
static size_t length_before_random_suffix(const char *trace)
{
    enum { DIGITS = 6 };
    const char *dash = strrchr(trace, '-');
    return dash && strspn(dash + 1, "0123456789abcdef") == DIGITS && text_same(dash + 1 + DIGITS, ".json")
               ? (size_t)(dash - trace)
               : 0;
}

/* Its own build deleted or renamed it, and the next one may call it something else. */
static bool has_temporary_output(const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    return stored->compile.is_recorded && stored->source && !stored->made_ns && !unit->output_ns &&
           !unit->command;
}

/* Equal for units that are the same step under different names. Sources that are linked at once share an
 * output. */
static struct digest output_key(const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    if (has_temporary_output(unit))
        return digest_pair(stored->source, 0);
    if (stored->output)
        return digest_of(stored->output, strlen(stored->output),
                         build_tree_is_object(stored->output) ? 0 : stored->source);
    const size_t length = length_before_random_suffix(stored->trace);
    return digest_of(stored->trace, length ? length : strlen(stored->trace), stored->source);
}

static bool is_later_producer(const struct unit *unit, const struct unit *other)
{
    const int64_t ranks[][2] = {{unit->stored.compile.began_us, other->stored.compile.began_us},
                                {is_likelier_original(unit, other), 0}};
    return compare_pairs(ranks, COUNT_OF(ranks)) > 0;
}

/* Keeps in `map` the index of the best unit for each key. */
static void offer(struct map *map, struct digest key, const struct units *units, size_t index,
                  bool (*is_better)(const struct unit *, const struct unit *))
{
    const uint32_t best = index_intern(map, key, index);
    if (best != index && is_better(units->items[index], units->items[best]))
        index_put(map, key, index);
}

/* No event tells of an output that lies elsewhere, or that can have any name, as a link's. */
static bool is_unwatched(const struct unit *unit)
{
    const char *output = unit->stored.output;
    return unit->stored.compile.kind == COMPILE_LINK ||
           (output && (path_is_absolute(output) || !build_tree_is_object(output)));
}

static void count_recorded(struct survey *survey, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    survey->last_build = max_i64(survey->last_build, stored->compile.build);
    if (stored->last_step == LAST_STEP_IN_TRACE || stored->status == UNIT_LEFT || unit->has_lost_source)
        return;
    survey->recorded++;
    survey->recorded_with_output += unit->output_ns != 0;
    survey->has_failure |= stored->last_step == LAST_STEP_FAILED;
}

static void survey_unit(struct step_facts *facts, struct survey *survey, size_t index, bool awaited_inputs)
{
    struct units *units = facts->units;
    struct unit *unit = units->items[index];
    struct compile *compile = &unit->stored.compile;
    const bool may_have_new_facts = unit->needs_check || unit->has_new_output || units->files->has_new_log ||
                                    (awaited_inputs && !compile->inputs);
    if (unit->needs_check || (may_have_new_facts && !unit->stored.output) || is_unwatched(unit))
        unit_check_output(units, unit);
    unit->has_new_output = false;
    rewrites_check(facts, unit);
    cache_hits_check(facts, unit);
    survey->has_outputs |= unit->output_ns != 0;
    if (unit_has_compile(unit)) {
        unit->is_compile_unsaved |= may_have_new_facts && step_facts_attach(facts, unit, compile);
        offer(&survey->originals, fingerprint_of(unit), units, index, is_likelier_original);
        if (!unit->is_dropped)
            offer(&survey->producers, output_key(unit), units, index, is_later_producer);
    }
    check_source(units, unit, survey);
    count_recorded(survey, unit);
}

static bool has_left(const struct units *units, const struct survey *survey, const struct unit *unit)
{
    const uint32_t producer = index_get(&survey->producers, output_key(unit));
    const struct unit *last = producer == NO_INDEX ? unit : units->items[producer];
    const bool is_replaced =
        has_temporary_output(unit) ? last->stored.compile.build != unit->stored.compile.build : last != unit;
    return is_replaced || unit->is_dropped || (unit->has_lost_source && survey->has_sources);
}

static enum unit_status unit_status_of_compile(const struct units *units, const struct survey *survey,
                                               const struct unit *unit)
{
    const uint32_t original = index_get(&survey->originals, fingerprint_of(unit));
    assert(original < units->count);
    if (!unit->command && units->items[original] != unit)
        return UNIT_COPY;
    if (has_left(units, survey, unit))
        return UNIT_LEFT;
    if (unit->stored.compile.kind == COMPILE_FRONT_ONLY && !unit->stored.compile.is_recorded) {
        const bool expects_object =
            unit->command && (text_ends(unit->stored.output, ".o") || text_ends(unit->stored.output, ".obj"));
        if (expects_object || (!unit->output_ns && survey->has_outputs))
            return UNIT_FAILED;
    }
    if (compile_is_failed_link(&unit->stored.compile))
        return UNIT_FAILED;
    if (!unit_is_stale(units, unit))
        return UNIT_FRESH;
    return unit->has_identical_compile ? UNIT_RESTORED : UNIT_STALE;
}

static enum unit_status unit_status_without_trace(const struct units *units, const struct survey *survey,
                                                  const struct unit *unit)
{
    if (unit->command)
        return unit->output_ns ? UNIT_UNTRACED : unit->is_optional ? UNIT_OPTIONAL : UNIT_UNBUILT;
    const enum unit_status before = unit->stored.status;
    const bool is_gone = is_listed_tree(units, unit) || (unit->has_lost_source && survey->has_sources);
    const bool belonged =
        (unit_status_counts(before) || unit_status_is_gap(before)) && unit->stored.compile.id;
    return belonged && !is_gone && unit->stored.compile.kind != COMPILE_LINK ? UNIT_VANISHED : UNIT_NONE;
}

/* A later build has not made it again. Without a list of the units, that build is taken to be whole if it
 * made most of the others and nothing failed. */
static enum unit_status unit_status_of_cleaned(const struct survey *survey, const struct unit *unit)
{
    if (unit->command)
        return unit->is_optional ? UNIT_OPTIONAL : UNIT_UNBUILT;
    if (unit->stored.compile.kind == COMPILE_LINK)
        return UNIT_NONE;
    const bool is_whole =
        !survey->is_in_run && !survey->has_failure && 2 * survey->recorded_with_output > survey->recorded;
    return is_whole || unit->stored.status == UNIT_LEFT ? UNIT_LEFT : UNIT_UNBUILT;
}

/* Of a unit whose last step is known from a record or from ninja's log. */
static enum unit_status unit_status_of_step(const struct units *units, const struct survey *survey,
                                            const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    const bool is_stale = unit_is_stale(units, unit);
    const bool is_recorded = stored->compile.is_recorded || stored->last_step != LAST_STEP_KEPT;
    if (has_left(units, survey, unit))
        return UNIT_LEFT;
    if (stored->last_step == LAST_STEP_FAILED && !is_stale)
        return UNIT_FAILED;
    if (!stored->compile.id)
        return unit->output_ns ? UNIT_UNTRACED : unit_status_of_cleaned(survey, unit);
    if (!unit->output_ns && !is_recorded)
        return unit->command ? unit_status_of_cleaned(survey, unit) : UNIT_NONE;
    /* An object that its own build deleted was only a means to an end, and a program was a probe. */
    if (!unit->output_ns &&
        (stored->made_ns ? stored->compile.build < survey->last_build : stored->compile.kind == COMPILE_LINK))
        return unit_status_of_cleaned(survey, unit);
    if (is_stale)
        return is_recorded && stored->compile.kind != COMPILE_LINK ? UNIT_REBUILT : UNIT_STALE;
    return stored->last_step == LAST_STEP_KEPT       ? UNIT_FRESH
           : stored->last_step == LAST_STEP_RESTORED ? UNIT_RESTORED
                                                     : UNIT_STALE;
}

static enum unit_status unit_status_by_files(const struct units *units, const struct survey *survey,
                                             const struct unit *unit)
{
    if (unit->is_restored && !(unit->has_lost_source && survey->has_sources))
        return unit->has_identical_compile ? UNIT_RESTORED : UNIT_STALE;
    switch (unit->stored.content) {
    case CONTENT_COMPILE:
        return unit_status_of_compile(units, survey, unit);
    case CONTENT_PREPROCESS:
        return UNIT_PREPROCESSED;
    case CONTENT_DAMAGED:
        return UNIT_DAMAGED;
    case CONTENT_PROBE:
        return UNIT_PROBE;
    case CONTENT_PART:
        return UNIT_NONE;
    default:
        return unit_status_without_trace(units, survey, unit);
    }
}

static enum unit_status unit_status_of(const struct units *units, const struct survey *survey,
                                       const struct unit *unit)
{
    const enum unit_status status = unit->stored.last_step == LAST_STEP_IN_TRACE
                                        ? unit_status_by_files(units, survey, unit)
                                        : unit_status_of_step(units, survey, unit);
    const bool is_behind = unit->has_old_inputs || unit_has_old_flags(unit);
    return is_behind && unit_currency(status) < CURRENCY_OUTDATED ? UNIT_OUTDATED : status;
}

void unit_status_update(struct step_facts *facts)
{
    struct units *units = facts->units;
    struct survey survey = {.is_in_run = facts->is_in_run};
    const bool awaited_inputs = facts->awaits_inputs;
    facts->awaits_inputs = false;
    for (size_t i = 0; i < units->count; i++)
        survey_unit(facts, &survey, i, awaited_inputs);
    optional_mark(units);
    units->files->has_new_log = false;
    units->depends_on_sources = survey.has_sources || survey.recorded;
    for (size_t i = 0; i < units->count; i++)
        units->items[i]->status = unit_status_of(units, &survey, units->items[i]);
    map_release(&survey.originals);
    map_release(&survey.producers);
}
