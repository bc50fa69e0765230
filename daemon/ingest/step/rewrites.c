#include "ingest/step/rewrites.h"

#include "buildtally/file.h"
#include "store/versions.h"

#define MOST_DELAY_NS INT64_C(5000000000)

static bool was_written_since(const struct units *units, uint32_t file, int64_t when_us)
{
    struct arena arena = {0};
    struct stat status;
    const char *path = roots_locate(&units->files->layout.roots, names_file_key(units->names, file), &arena);
    const bool was_written = path && file_signature(path, &status) && file_mtime_ns(&status) / 1000 > when_us;
    arena_release(&arena);
    return was_written;
}

static bool has_reason_to_rebuild(const struct units *units, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    struct store *store = units->names->store;
    struct ids versions = {0};
    bool has_reason = unit_has_old_flags(unit) ||
                      (stored->source && was_written_since(units, stored->source, stored->compile.began_us));
    store_set(store, stored->compile.inputs, &versions);
    for (size_t i = 0; !has_reason && i < versions.count; i++)
        has_reason =
            was_written_since(units, store_version_file(store, versions.items[i]), stored->compile.began_us);
    free(versions.items);
    return has_reason;
}

/* ninja's log tells whether one step wrote both. Without it, a rewrite comes soon, and no cache or edit
 * explains it. */
static bool is_rewritten(const struct step_facts *facts, const struct unit *unit)
{
    const struct units *units = facts->units;
    const struct stored_unit *stored = &unit->stored;
    const struct tree_files *tree = build_files_tree_of(units->files, stored->output);
    int64_t began_us = 0;
    const struct ninja_step *step = tree_files_find_step(tree, stored->output, &began_us);
    if (step)
        return began_us < stored->written_ns / 1000 &&
               began_us + step->end_us - step->start_us + STALE_AFTER_NS / 1000 >= unit->output_ns / 1000;
    return !tree->deps.version && !units->files->commands.launcher &&
           unit->output_ns - stored->written_ns < MOST_DELAY_NS && !has_reason_to_rebuild(units, unit);
}

void rewrites_check(struct step_facts *facts, struct unit *unit)
{
    if (unit->stored.last_step == LAST_STEP_IN_TRACE && unit->stored.content == CONTENT_COMPILE &&
        unit_is_stale(facts->units, unit) && is_rewritten(facts, unit))
        unit_accept_output(unit);
}
