#include "buildtally/format.h"
#include "ingest/session.h"
#include "os/process.h"

#include <limits.h>
#include <unistd.h>

/* Where no build tool can be seen, a build ends after this long without news. */
#define QUIET_US INT64_C(10000000)

static const char *machine_name(struct ingest *ingest)
{
    char name[HOST_NAME_MAX + 1] = "";
    if (!ingest->machine)
        ingest->machine = gethostname(name, sizeof name - 1) == 0 ? arena_string(&ingest->arena, name) : "";
    return ingest->machine;
}

void builds_load(struct ingest *ingest)
{
    const struct build latest = store_latest_build(ingest->store, BUILD_NOW, &ingest->arena);
    ingest->has_unidentified_builds = latest.id && latest.stage != BUILD_IDENTIFIED;
    ingest->build = latest.stage == BUILD_OPEN ? latest : (struct build){0};
    ingest->ended = latest.stage == BUILD_ENDED ? latest : (struct build){0};
}

struct build *builds_current(struct ingest *ingest)
{
    if (!ingest->build.id) {
        const int64_t now_us = clock_epoch_us();
        ingest->build =
            (struct build){.began_us = now_us, .ended_us = now_us, .machine = machine_name(ingest)};
        store_put_build(ingest->store, &ingest->build);
    }
    if (!ingest->is_scanning)
        ingest->build.origin = ORIGIN_WATCHED;
    return &ingest->build;
}

void builds_count_compile(struct ingest *ingest, const struct compile *compile)
{
    struct build *build = builds_current(ingest);
    const bool is_first = !build->compiles && !build->compiled_us;
    const int64_t ended_us = compile->began_us + compile->total_us;
    if (is_first)
        build->setup = 0; /* The files that count are those that steered the compiles. */
    build->began_us = is_first ? compile->began_us : min_i64(build->began_us, compile->began_us);
    build->ended_us = is_first ? ended_us : max_i64(build->ended_us, ended_us);
    build->compiles += compile->kind != COMPILE_LINK;
    build->compiled_us += compile->total_us;
    ingest->last_built_us = max_i64(ingest->last_built_us, compile->began_us);
}

void builds_store(struct ingest *ingest)
{
    struct build *build = &ingest->build;
    if (!build->id)
        return;
    build->outdated = build->units = build->gaps = build->total_us = build->frontend_us = build->backend_us =
        build->link_us = 0;
    for (size_t i = 0; i < ingest->units.count; i++) {
        const struct unit *unit = ingest->units.items[i];
        const struct compile *compile = &unit->counted;
        build->gaps +=
            unit_status_is_missed(unit->stored.status) && (unit->stored.compile.id || unit->is_owed);
        build->outdated += compile->id && unit->stored.flags_digest && unit->plan &&
                           unit->stored.flags_digest != unit->plan->flags_digest;
        build_count_in_state(build, compile);
    }
    store_put_build(ingest->store, build);
}

void ingest_check_tool(struct ingest *ingest)
{
    ingest->ended_tool = ingest->tool && !process_is_running(ingest->tool) ? ingest->tool : 0;
}

bool builds_tool_is_running(const struct ingest *ingest)
{
    return ingest->tool && ingest->tool != ingest->ended_tool;
}

bool builds_tool_has_changed(struct ingest *ingest, pid_t *new_tool)
{
    *new_tool = ingest->tool && process_is_running(ingest->tool)
                    ? ingest->tool
                    : process_find_build_tool(ingest->layout.roots.build);
    if (!*new_tool) {
        *new_tool = ingest->tool;
        return false;
    }
    /* ninja's end arrives in order with its traces, so until then they are its own. */
    const bool ends_in_order = ingest->deps.version && ingest->build.compiles;
    return ingest->tool && *new_tool != ingest->tool && !ends_in_order;
}

bool builds_should_end(const struct ingest *ingest, enum ingest_need need)
{
    const struct build *build = &ingest->build;
    if (!build->id || ingest->runs)
        return false;
    /* ninja also closes its log to let CMake regenerate, but that is before it compiles anything. */
    if (build->compiles && ingest->is_log_closing)
        return true;
    if (builds_tool_is_running(ingest))
        return false;
    if (!build->compiles && build->units && (ingest->has_tool_worked || ingest->is_scanning))
        return true;
    /* Units that only left, as when the directory is emptied, join the next build. */
    if (!build->compiles && !ingest->has_hits)
        return false;
    return ingest->tool || ingest->is_scanning || need == NEED_HISTORY ||
           clock_steady_us() - ingest->last_news_us > QUIET_US;
}

void builds_end(struct ingest *ingest)
{
    struct build *build = &ingest->build;
    if (build->id) {
        setup_capture(ingest);
        /* Traces from a clock that runs ahead must not put it after the commits that follow it. */
        build->ended_us = min_i64(max_i64(build->ended_us, ingest->log_written_us), clock_epoch_us());
        build->began_us = min_i64(build->began_us, build->ended_us);
        build->stage = BUILD_ENDED;
        store_put_build(ingest->store, build);
        ingest->ended = *build;
        ingest->has_unidentified_builds = true;
        ingest->generation++;
    }
    *build = (struct build){0};
    ingest->tool = 0;
    ingest->has_hits = ingest->has_tool_worked = ingest->is_reconfigured = false;
    ingest->files_by_node.count = 0;
    names_forget_paths(&ingest->names);
    versions_next_build(&ingest->versions);
}
