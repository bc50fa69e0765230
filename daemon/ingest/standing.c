#include "buildtally/file.h"
#include "ingest/session.h"

/* What is true of the directory as a whole. */
struct survey {
    bool has_outputs, has_sources;
    struct map keepers; /* For each fingerprint, the position of the unit whose copy counts. */
};

/* Without a compile database, only a source that is gone shows that its unit has left. */
static void check_source(struct ingest *ingest, struct unit *unit, struct survey *survey)
{
    unit->has_lost_source = false;
    if (ingest->plan.entries.count || !unit->stored.compile.inputs)
        return;
    struct arena arena = {0};
    const char *path =
        roots_locate(&ingest->layout.roots, names_file_key(&ingest->names, unit->stored.source), &arena);
    unit->has_lost_source = !path || !file_exists(path);
    survey->has_sources |= !unit->has_lost_source;
    arena_release(&arena);
}

static bool is_better_keeper(const struct unit *unit, const struct unit *other)
{
    const int64_t ranks[][2] = {{!!unit->plan, !!other->plan},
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

static void survey_unit(struct ingest *ingest, struct survey *survey, uint32_t position, bool awaited_inputs)
{
    struct unit *unit = ingest->units.items[position - 1];
    struct compile *compile = &unit->stored.compile;
    const bool may_learn = unit->needs_look || ingest->has_new_log || (awaited_inputs && !compile->inputs);
    /* A link's output can have any name, so nothing tells when it has changed. */
    if (unit->needs_look || (may_learn && !unit->output) || compile->kind == COMPILE_LINK)
        unit_look(ingest, unit);
    cache_hits_look(ingest, unit);
    survey->has_outputs |= unit->output_ns != 0;
    if (unit->stored.content == CONTENT_COMPILE) {
        if (may_learn && attach_known(ingest, unit, compile))
            store_update_compile(ingest->store, compile);
        const uint32_t keeper = map_intern(&survey->keepers, fingerprint_of(unit), position);
        if (keeper != position && is_better_keeper(unit, ingest->units.items[keeper - 1]))
            map_put(&survey->keepers, fingerprint_of(unit), position);
    }
    check_source(ingest, unit, survey);
}

static enum unit_status unit_status_of_compile(const struct ingest *ingest, const struct survey *survey,
                                               const struct unit *unit)
{
    if (!unit->plan && ingest->units.items[map_get(&survey->keepers, fingerprint_of(unit)) - 1] != unit)
        return UNIT_COPY;
    if (unit->is_dropped || (unit->has_lost_source && survey->has_sources))
        return UNIT_LEFT;
    if (unit->stored.compile.kind == COMPILE_FRONT_ONLY) {
        const bool owes_object =
            unit->plan && (text_ends(unit->output, ".o") || text_ends(unit->output, ".obj"));
        if (owes_object || (!unit->output_ns && survey->has_outputs))
            return UNIT_FAILED;
    }
    if (compile_is_failed_link(&unit->stored.compile))
        return UNIT_FAILED;
    return unit_is_stale(ingest, unit) ? UNIT_STALE : UNIT_FRESH;
}

static enum unit_status unit_status_without_trace(const struct ingest *ingest, const struct survey *survey,
                                                  const struct unit *unit)
{
    if (unit->plan)
        return unit->output_ns ? UNIT_UNTRACED : unit->is_optional ? UNIT_OPTIONAL : UNIT_UNBUILT;
    const enum unit_status before = unit->stored.status;
    const bool has_left = ingest->plan.entries.count || (unit->has_lost_source && survey->has_sources);
    const bool belonged =
        (unit_status_counts(before) || unit_status_is_gap(before)) && unit->stored.compile.id;
    return belonged && !has_left && unit->stored.compile.kind != COMPILE_LINK ? UNIT_VANISHED : UNIT_NONE;
}

static enum unit_status unit_status_of(const struct ingest *ingest, const struct survey *survey,
                                       const struct unit *unit)
{
    if (unit->is_restored && !(unit->has_lost_source && survey->has_sources))
        return UNIT_STALE;
    switch (unit->stored.content) {
    case CONTENT_COMPILE:
        return unit_status_of_compile(ingest, survey, unit);
    case CONTENT_PREPROCESS:
        return UNIT_PREPROCESSED;
    case CONTENT_DAMAGED:
        return UNIT_DAMAGED;
    case CONTENT_PROBE:
        return UNIT_PROBE;
    default:
        return unit_status_without_trace(ingest, survey, unit);
    }
}

static void apply_unit_status(struct ingest *ingest, struct unit *unit, enum unit_status status)
{
    struct stored_unit *stored = &unit->stored;
    if (unit_status_counts(status) && stored->compile.role == ROLE_DOUBTFUL) {
        stored->compile.role = ROLE_GOOD;
        stored->compile.build = builds_current(ingest)->id;
        store_update_compile(ingest->store, &stored->compile);
        builds_count_compile(ingest, &stored->compile);
    }
    const struct compile wanted = unit_status_counts(status) ? stored->compile : (struct compile){0};
    totals_replace(&ingest->totals, &unit->counted, &wanted, NULL);
    unit->counted = wanted;
    if (stored->id ? unit->is_unsaved : status != UNIT_NONE)
        unit_save(ingest, unit);
    if (status != stored->status || wanted.id != stored->counted_compile) {
        ingest->has_hits |= status == UNIT_STALE && wanted.id != stored->counted_compile;
        store_set_unit_status(ingest->store, stored->id, builds_current(ingest)->id, status, wanted.id);
        stored->status = status;
        stored->counted_compile = wanted.id;
    }
}

void unit_status_settle(struct ingest *ingest)
{
    struct survey survey = {0};
    const bool awaited_inputs = ingest->awaits_inputs;
    ingest->awaits_inputs = false;
    for (uint32_t position = 1; position <= ingest->units.count; position++)
        survey_unit(ingest, &survey, position, awaited_inputs);
    optional_mark(ingest);
    usage_attach(ingest);
    ingest->has_new_log = false;
    ingest->watches_sources = survey.has_sources;
    if (ingest->has_new_sources && !ingest->plan.entries.count)
        surroundings_settle_roots(ingest);
    for (size_t i = 0; i < ingest->units.count; i++)
        apply_unit_status(ingest, ingest->units.items[i],
                          unit_status_of(ingest, &survey, ingest->units.items[i]));
    map_release(&survey.keepers);
    totals_store(&ingest->totals);
}
