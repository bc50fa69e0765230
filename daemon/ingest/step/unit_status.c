#include "ingest/step/unit_status.h"

#include "buildtally/file.h"
#include "ingest/step/cache_hits.h"
#include "ingest/step/optional.h"
#include "ingest/step/outputs.h"

#include <assert.h>

/* What is true of the directory as a whole. */
struct survey {
    bool has_outputs, has_sources;
    struct map originals; /* By fingerprint: of the units with the same trace, the one that counts. */
};

/* Without a compile database, only a source that is gone shows that its unit has left. */
static void check_source(struct units *units, struct unit *unit, struct survey *survey)
{
    unit->has_lost_source = false;
    if (units->files->commands.entries.count || !unit->stored.compile.inputs)
        return;
    struct arena arena = {0};
    const char *path =
        roots_locate(&units->files->layout.roots, names_file_key(units->names, unit->stored.source), &arena);
    unit->has_lost_source = !path || !file_exists(path);
    survey->has_sources |= !unit->has_lost_source;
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

static void survey_unit(struct step_facts *facts, struct survey *survey, size_t index, bool awaited_inputs)
{
    struct units *units = facts->units;
    struct unit *unit = units->items[index];
    struct compile *compile = &unit->stored.compile;
    const bool may_have_new_facts =
        unit->needs_check || units->files->has_new_log || (awaited_inputs && !compile->inputs);
    /* A link's output can have any name, so no event tells when it has changed. */
    if (unit->needs_check || (may_have_new_facts && !unit->output) || compile->kind == COMPILE_LINK)
        unit_check_output(units, unit);
    cache_hits_check(facts, unit);
    survey->has_outputs |= unit->output_ns != 0;
    if (unit->stored.content == CONTENT_COMPILE) {
        unit->is_compile_unsaved |= may_have_new_facts && step_facts_attach(facts, unit, compile);
        const uint32_t original = index_intern(&survey->originals, fingerprint_of(unit), index);
        if (original != index && is_likelier_original(unit, units->items[original]))
            index_put(&survey->originals, fingerprint_of(unit), index);
    }
    check_source(units, unit, survey);
}

static enum unit_status unit_status_of_compile(const struct units *units, const struct survey *survey,
                                               const struct unit *unit)
{
    const uint32_t original = index_get(&survey->originals, fingerprint_of(unit));
    assert(original < units->count);
    if (!unit->command && units->items[original] != unit)
        return UNIT_COPY;
    if (unit->is_dropped || (unit->has_lost_source && survey->has_sources))
        return UNIT_LEFT;
    if (unit->stored.compile.kind == COMPILE_FRONT_ONLY) {
        const bool expects_object =
            unit->command && (text_ends(unit->output, ".o") || text_ends(unit->output, ".obj"));
        if (expects_object || (!unit->output_ns && survey->has_outputs))
            return UNIT_FAILED;
    }
    if (compile_is_failed_link(&unit->stored.compile))
        return UNIT_FAILED;
    return unit_is_stale(units, unit) ? UNIT_STALE : UNIT_FRESH;
}

static enum unit_status unit_status_without_trace(const struct units *units, const struct survey *survey,
                                                  const struct unit *unit)
{
    if (unit->command)
        return unit->output_ns ? UNIT_UNTRACED : unit->is_optional ? UNIT_OPTIONAL : UNIT_UNBUILT;
    const enum unit_status before = unit->stored.status;
    const bool has_left =
        units->files->commands.entries.count || (unit->has_lost_source && survey->has_sources);
    const bool belonged =
        (unit_status_counts(before) || unit_status_is_gap(before)) && unit->stored.compile.id;
    return belonged && !has_left && unit->stored.compile.kind != COMPILE_LINK ? UNIT_VANISHED : UNIT_NONE;
}

static enum unit_status unit_status_of(const struct units *units, const struct survey *survey,
                                       const struct unit *unit)
{
    if (unit->is_restored && !(unit->has_lost_source && survey->has_sources))
        return UNIT_STALE;
    switch (unit->stored.content) {
    case CONTENT_COMPILE:
        return unit_status_of_compile(units, survey, unit);
    case CONTENT_PREPROCESS:
        return UNIT_PREPROCESSED;
    case CONTENT_DAMAGED:
        return UNIT_DAMAGED;
    case CONTENT_PROBE:
        return UNIT_PROBE;
    default:
        return unit_status_without_trace(units, survey, unit);
    }
}

void unit_status_update(struct step_facts *facts)
{
    struct units *units = facts->units;
    struct survey survey = {0};
    const bool awaited_inputs = facts->awaits_inputs;
    facts->awaits_inputs = false;
    for (size_t i = 0; i < units->count; i++)
        survey_unit(facts, &survey, i, awaited_inputs);
    optional_mark(units);
    units->files->has_new_log = false;
    units->depends_on_sources = survey.has_sources;
    for (size_t i = 0; i < units->count; i++)
        units->items[i]->status = unit_status_of(units, &survey, units->items[i]);
    map_release(&survey.originals);
}
