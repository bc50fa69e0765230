#include "ingest/db_writer.h"

#include "buildtally/format.h"
#include "ingest/commit/built_content.h"
#include "ingest/project/generators.h"
#include "store/versions.h"

#include <assert.h>
#include <limits.h>
#include <unistd.h>

bool db_writer_load(struct db_writer *writer, const struct units *units)
{
    const struct build latest = store_latest_build(writer->store, BUILD_NOW, &writer->arena);
    writer->build = latest.stage == BUILD_OPEN ? latest : (struct build){0};
    writer->ended = latest.stage == BUILD_ENDED ? latest : (struct build){0};
    writer->totals.store = writer->store;
    for (size_t i = 0; i < units->count; i++) {
        writer->last_unit_id = max_i64(writer->last_unit_id, units->items[i]->stored.id);
        writer->last_built_us = max_i64(writer->last_built_us, units->items[i]->stored.compile.began_us);
    }
    return latest.id && latest.stage != BUILD_IDENTIFIED;
}

void db_writer_release(struct db_writer *writer)
{
    totals_release(&writer->totals);
    arena_release(&writer->arena);
}

struct build_work db_writer_work(const struct db_writer *writer)
{
    const struct build *build = &writer->build;
    if (!build->id)
        return (struct build_work){0};
    return (struct build_work){.is_open = true,
                               .has_compiles = build->compiles > 0,
                               .has_cache_hits = writer->has_cache_hits,
                               .has_units = build->units > 0};
}

static const char *machine_name(struct db_writer *writer)
{
    char name[HOST_NAME_MAX + 1] = "";
    if (!writer->machine)
        writer->machine = gethostname(name, sizeof name - 1) == 0 ? arena_string(&writer->arena, name) : "";
    return writer->machine;
}

int64_t db_writer_open_build(struct db_writer *writer)
{
    assert(!writer->ended.id);
    if (!writer->build.id) {
        const int64_t now_us = clock_epoch_us();
        writer->build =
            (struct build){.began_us = now_us, .ended_us = now_us, .machine = machine_name(writer)};
        store_put_build(writer->store, &writer->build);
    }
    if (writer->origin == ORIGIN_WATCHED)
        writer->build.origin = ORIGIN_WATCHED;
    return writer->build.id;
}

static void count_compile(struct db_writer *writer, const struct compile *compile)
{
    struct build *build = &writer->build;
    assert(build->id == compile->build);
    const bool is_first = !build->compiles && !build->compiled_us;
    const int64_t ended_us = compile->began_us + compile->total_us;
    if (is_first)
        build->setup = 0; /* Configuring may have come since, so its inputs are captured again. */
    build->began_us = is_first ? compile->began_us : min_i64(build->began_us, compile->began_us);
    build->ended_us = is_first ? ended_us : max_i64(build->ended_us, ended_us);
    build->compiles += compile->kind != COMPILE_LINK;
    build->compiled_us += compile->total_us;
    writer->last_built_us = max_i64(writer->last_built_us, compile->began_us);
}

void db_writer_save_unit(struct db_writer *writer, struct unit *unit)
{
    if (!unit->stored.id)
        unit->stored.id = ++writer->last_unit_id;
    store_put_unit(writer->store, &unit->stored);
    unit->is_unsaved = false;
}

void db_writer_add_compile(struct db_writer *writer, struct unit *unit, struct compile *compile,
                           const struct packed *packed)
{
    struct compile same; /* Looked for only now, because a copy may have been packed at the same time. */
    if (!compile_is_failed_link(compile) && store_find_compile(writer->store, compile->fingerprint, 0, &same))
        compile->role = ROLE_REPEAT;
    if (!unit->stored.id)
        unit->stored.id = ++writer->last_unit_id;
    compile->unit = unit->stored.id;
    compile->build = db_writer_open_build(writer);
    store_add_compile(writer->store, compile, packed);
    unit->stored.compile = *compile;
    unit->stored.flags_digest = unit->command ? unit->command->flags_digest : 0;
    unit->has_old_inputs = unit->is_compile_unsaved = false;
    db_writer_save_unit(writer, unit);
    if (compile->role == ROLE_GOOD) {
        count_compile(writer, compile);
        /* It will almost surely be in the state, and adding it now saves reading its spans back. */
        totals_replace(&writer->totals, &unit->counted, compile, packed);
        unit->counted = *compile;
    }
}

static void put_unit(struct db_writer *writer, struct unit *unit)
{
    const enum unit_status status = unit->status;
    struct stored_unit *stored = &unit->stored;
    if (unit_status_counts(status) && stored->compile.role == ROLE_DOUBTFUL) {
        stored->compile.role = ROLE_GOOD;
        stored->compile.build = db_writer_open_build(writer);
        unit->is_compile_unsaved = true;
        count_compile(writer, &stored->compile);
    }
    if (unit->is_compile_unsaved)
        store_update_compile(writer->store, &stored->compile);
    unit->is_compile_unsaved = false;
    const struct compile wanted = unit_status_counts(status) ? stored->compile : (struct compile){0};
    totals_replace(&writer->totals, &unit->counted, &wanted, NULL);
    unit->counted = wanted;
    if (stored->id ? unit->is_unsaved : status != UNIT_NONE || stored->content == CONTENT_PART)
        db_writer_save_unit(writer, unit);
    if (status != stored->status || wanted.id != stored->counted_compile) {
        writer->has_cache_hits |=
            status == UNIT_REBUILT ||
            ((status == UNIT_STALE || status == UNIT_RESTORED) && wanted.id != stored->counted_compile);
        store_set_unit_status(writer->store, stored->id, db_writer_open_build(writer), status, wanted.id);
        stored->status = status;
        stored->counted_compile = wanted.id;
    }
}

static void put_build_sums(struct db_writer *writer, const struct units *units)
{
    struct build *build = &writer->build;
    if (!build->id)
        return;
    build->outdated = build->units = build->gaps = build->total_us = build->frontend_us = build->backend_us =
        build->link_us = 0;
    for (size_t i = 0; i < units->count; i++) {
        const struct unit *unit = units->items[i];
        const struct compile *compile = &unit->counted;
        build->gaps +=
            unit_status_is_missed(unit->stored.status) && (unit->stored.compile.id || unit->is_missing);
        build->outdated += unit_currency(unit->stored.status) == CURRENCY_OUTDATED;
        build_count_in_state(build, compile);
    }
    store_put_build(writer->store, build);
}

void db_writer_put_state(struct db_writer *writer, struct units *units)
{
    assert(!writer->ended.id);
    units->files->layout.untraced = 0;
    for (size_t i = 0; i < units->count; i++) {
        put_unit(writer, units->items[i]);
        units->files->layout.untraced += compile_is_untraced(&units->items[i]->counted);
    }
    totals_store(&writer->totals);
    put_build_sums(writer, units);
    store_put_layout(writer->store, &units->files->layout);
}

void db_writer_commit_compiles(struct db_writer *writer, const struct layout *layout)
{
    store_put_layout(writer->store, layout);
    store_put_build(writer->store, &writer->build);
    store_commit_and_go_on(writer->store);
}

void db_writer_end_build(struct db_writer *writer, int64_t log_written_us)
{
    struct build *build = &writer->build;
    assert(build->id);
    /* Traces from a clock that runs ahead must not date the build after the commits that follow it. */
    build->ended_us = min_i64(max_i64(build->ended_us, log_written_us), clock_epoch_us());
    build->began_us = min_i64(build->began_us, build->ended_us);
    build->stage = BUILD_ENDED;
    store_put_build(writer->store, build);
    writer->ended = *build;
    *build = (struct build){0};
    writer->has_cache_hits = false;
}

void db_writer_record_content(struct db_writer *writer, const struct units *units, struct versions *versions)
{
    struct build *build = &writer->ended;
    if (!build->id)
        return;
    build->content = built_content_store(units, versions, totals_version_uses(&writer->totals));
    if (!build->outdated)
        build->outdated = generators_missed_edit(units->files, build->began_us);
    build->stage = BUILD_RECORDED;
    store_put_build(writer->store, build);
    *build = (struct build){0};
}
