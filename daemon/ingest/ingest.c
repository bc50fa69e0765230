#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/build_tree.h"
#include "ingest/session.h"

/* While nobody asks, compiles share a commit for this long, since they change mostly the same rows. */
enum { COMMIT_DELAY_US = 3000000, WAKE_MS = 1000 };

static bool load(struct ingest *ingest, const char *directory, struct error *err)
{
    ingest->names = (struct names){.store = ingest->store, .roots = &ingest->layout.roots};
    ingest->versions.names = &ingest->names;
    ingest->totals.store = ingest->store;
    ingest->is_scanning = ingest->is_stirred = true;
    store_begin(ingest->store);
    ingest->layout = store_layout(ingest->store, &ingest->arena);
    ingest->layout.roots.build = arena_string(&ingest->arena, directory);
    units_load(ingest);
    builds_load(ingest);
    usage_load(ingest);
    return store_end(ingest->store, err);
}

static void unload(struct ingest *ingest)
{
    units_release(ingest);
    names_release(&ingest->names);
    versions_release(&ingest->versions);
    totals_release(&ingest->totals);
    compile_commands_release(&ingest->plan);
    ninja_deps_release(&ingest->deps);
    ninja_log_release(&ingest->log);
    link_list_release(&ingest->link_list);
    usage_release(&ingest->usage);
    free(ingest->pending.items);
    map_release(&ingest->pending_by_path);
    arena_release(&ingest->pending_arena);
    free(ingest->files_by_node.items);
    free(ingest->inputs.items);
    free(ingest->steering_files.items);
    ninja_needs_release(&ingest->needs);
    arena_release(&ingest->arena);
}

static bool commit(struct ingest *ingest, struct error *err)
{
    ingest->unsettled_since_us = 0;
    return store_end(ingest->store, err);
}

struct ingest *ingest_open(const char *directory, const char *database, struct ingest_progress *progress,
                           struct error *err)
{
    struct store *store = store_open(database, STORE_WRITER, err);
    if (!store)
        return NULL;
    struct ingest *ingest = memory_zeroed(1, sizeof *ingest);
    ingest->store = store;
    ingest->progress = progress;
    store_cancel_on(store, &progress->is_cancelled);
    store_defer_checkpoints(store, true);
    bool ok = load(ingest, directory, err);
    if (ok && ingest->build.compiles && ingest->build.origin == ORIGIN_WATCHED) {
        /* The last daemon did not see this build end, so only its files can say what it was built from. */
        store_begin(store);
        ingest->build.origin = ORIGIN_SCAN;
        builds_end(ingest);
        ok = commit(ingest, err);
    }
    if (ok)
        return ingest;
    ingest_close(ingest);
    return NULL;
}

void ingest_close(struct ingest *ingest)
{
    if (!ingest)
        return;
    unload(ingest);
    store_close(ingest->store);
    free(ingest);
}

bool ingest_reload(struct ingest *ingest, struct error *err)
{
    struct ingest old = *ingest;
    *ingest = (struct ingest){.store = old.store,
                              .progress = old.progress,
                              .environment = old.environment,
                              .generation = old.generation + 1,
                              .runs = old.runs,
                              .tool = old.tool};
    const bool ok = load(ingest, old.layout.roots.build, err);
    ingest->is_scanning = false;
    unload(&old);
    return ok;
}

void ingest_set_environment(struct ingest *ingest, struct environment environment)
{
    ingest->environment = environment;
    surroundings_retry_ninja(ingest);
}

struct store *ingest_store(const struct ingest *ingest)
{
    return ingest->store;
}

const char *ingest_checkout(const struct ingest *ingest)
{
    return ingest->layout.roots.checkout;
}

int64_t ingest_last_built_us(const struct ingest *ingest)
{
    return ingest->last_built_us;
}

int64_t ingest_generation(const struct ingest *ingest)
{
    return ingest->generation;
}

static void unsettle(struct ingest *ingest)
{
    store_begin(ingest->store);
    setup_record_content(ingest);
    if (!ingest->unsettled_since_us)
        ingest->unsettled_since_us = clock_steady_us();
}

static void settle(struct ingest *ingest)
{
    if (!ingest->unsettled_since_us)
        return;
    surroundings_refresh(ingest);
    unit_status_settle(ingest);
    builds_store(ingest);
    store_put_layout(ingest->store, &ingest->layout);
}

static bool end_build(struct ingest *ingest, struct error *err)
{
    unsettle(ingest);
    settle(ingest);
    builds_end(ingest);
    return commit(ingest, err);
}

/* Reads the files that the watcher reported. Outputs alone can wait for the next commit. */
static bool take_news(struct ingest *ingest, struct error *err)
{
    if (!ingest->is_stirred)
        return true;
    ingest->is_stirred = false;
    ingest->generation++;
    ingest->last_news_us = clock_steady_us();
    pid_t tool = ingest->tool;
    if (ingest->pending.count && builds_tool_has_changed(ingest, &tool) &&
        builds_should_end(ingest, NEED_STATE) && !end_build(ingest, err))
        return false;
    ingest->tool = tool;
    unsettle(ingest);
    if (ingest->pending.count) {
        surroundings_refresh(ingest);
        reading_run(ingest);
        if (ingest->build.compiles)
            setup_capture(ingest);
    }
    return store_ok(ingest->store, err);
}

/* A commit that changes only build files or a generator's input is known by the run that it sets off. */
static bool is_steered_anew(struct ingest *ingest)
{
    surroundings_refresh(ingest);
    return ingest->is_reconfigured || generators_took_edit(ingest);
}

static bool update(struct ingest *ingest, enum ingest_need need, struct error *err)
{
    if (!take_news(ingest, err))
        return false;
    /* No event tells of a dependency record being appended, or of a source being deleted. */
    if (need != NEED_NOTHING && (ingest->awaits_inputs || ingest->watches_sources || usage_has_news(ingest)))
        unsettle(ingest);
    const bool is_due = need != NEED_NOTHING || ingest->is_scanning ||
                        clock_steady_us() - ingest->unsettled_since_us >= COMMIT_DELAY_US;
    if (ingest->unsettled_since_us && is_due) {
        if (ingest->is_log_closing && !ingest->build.id && is_steered_anew(ingest))
            builds_current(ingest);
        settle(ingest);
        /* A build that compiled nothing ends a little later, when another commit may be checked out. */
        if (ingest->is_log_closing)
            setup_capture(ingest);
        if (builds_should_end(ingest, need))
            builds_end(ingest);
        return commit(ingest, err);
    }
    return !builds_should_end(ingest, need) || end_build(ingest, err);
}

bool ingest_update(struct ingest *ingest, enum ingest_need need, struct error *err)
{
    if (ingest->failure.code) {
        *err = ingest->failure;
        return false;
    }
    bool ok = update(ingest, need, err);
    if (!ingest->build.id && !builds_tool_is_running(ingest)) {
        ingest->tool = 0;
        ingest->has_tool_worked = false;
    }
    ingest->is_scanning = false;
    ingest->progress->total = 0;
    store_defer_checkpoints(ingest->store, false);
    /* git can be slow, so it does not hold up a question about the state. */
    if (ok && (need == NEED_HISTORY ||
               (need == NEED_NOTHING && ingest->has_unidentified_builds && !ingest->unsettled_since_us))) {
        identify_builds(ingest);
        ok = commit(ingest, err);
    }
    return ok;
}

int64_t ingest_wake_in_ms(const struct ingest *ingest)
{
    if (ingest->has_unidentified_builds && !ingest->unsettled_since_us)
        return 0;
    const bool may_end =
        ingest->build.compiles || ingest->has_hits || (ingest->build.units && ingest->has_tool_worked);
    return ingest->unsettled_since_us || (may_end && !ingest->runs) ? WAKE_MS : -1;
}

/* ninja closes its log as it exits. Ending the build here, in the order of events, keeps it apart from one
 * that starts at once. */
static void hear_log_close(struct ingest *ingest)
{
    if (ingest->failure.code || !take_news(ingest, &ingest->failure))
        return;
    pid_t tool = 0;
    if (!ingest->build.compiles && !builds_tool_has_changed(ingest, &tool))
        ingest->tool = tool;
    ingest->is_log_closing = ingest->has_tool_worked = true;
    update(ingest, NEED_STATE, &ingest->failure);
    ingest->is_log_closing = false;
}

static void hear_file(void *context, const char *path, enum file_change change)
{
    /* A trace may have any name but these and those of objects, which are many. */
    static const char *const others[] = {
        ".d",   ".a",         ".so",         ".tmp",        ".h",    ".hpp",    ".inc",    ".c",
        ".cc",  ".cpp",       ".cxx",        ".cmake",      ".make", ".ninja",  ".dwo",    ".bc",
        ".rsp", ".ninja_log", ".ninja_deps", ".ninja_lock", ".db",   ".db-wal", ".db-shm", NULL};
    struct ingest *ingest = context;
    const char *extension = path + path_stem(path).length;
    ingest->is_stirred = true;
    if (build_tree_is_object(path)) {
        ingest->layout.objects = true;
        units_note_output(ingest, path);
    } else if (change == FILE_CLOSED && strcmp(path, NINJA_LOG) == 0) {
        hear_log_close(ingest);
    } else if (strcmp(extension, ".d") == 0) {
        ingest->awaits_inputs = true;
    } else if (!text_is_any(extension, others)) {
        reading_add(ingest, path, change);
    }
}

static void hear_tree(void *context, const char *path)
{
    struct ingest *ingest = context;
    ingest->is_stirred = true;
    ingest->layout.objects = ingest->layout.objects && *path;
    for (size_t i = 0; i < ingest->units.count; i++) {
        struct unit *unit = ingest->units.items[i];
        if (*path && !path_below(path, unit->stored.trace))
            continue;
        unit->needs_look = true;
        if (unit->stored.content != CONTENT_NONE)
            reading_add(ingest, unit->stored.trace, FILE_TOUCHED);
    }
}

struct watch_listener ingest_listener(struct ingest *ingest)
{
    return (struct watch_listener){hear_file, hear_tree, ingest};
}

bool ingest_choose_source_root(struct ingest *ingest, const char *root, struct error *err)
{
    const char *source = ingest->layout.roots.source;
    if (text_same(root, ingest->layout.chosen_root))
        return true;
    if (!file_is_directory(root))
        return error_set(err, ERROR_MISSING, "the source root '%s' is not a directory", root);
    /* Only sources that are not where they were can be just anywhere. */
    if (source && file_is_directory(source) && !path_below(source, root) && !path_below(root, source))
        return error_set(err, ERROR_USAGE, "'%s' is neither above nor inside the source root '%s'", root,
                         source);
    ingest->layout.chosen_root = arena_string(&ingest->arena, root);
    ingest->plan_signature++; /* The roots are chosen as the plan is read. */
    ingest->is_stirred = true;
    return true;
}

bool ingest_end_build(struct ingest *ingest, struct error *err)
{
    return (!ingest->build.id || end_build(ingest, err)) && ingest_update(ingest, NEED_HISTORY, err);
}

bool ingest_begin_run(struct ingest *ingest, struct error *err)
{
    return ingest->runs++ > 0 || !ingest->build.compiles || end_build(ingest, err);
}

bool ingest_end_run(struct ingest *ingest, bool is_abandoned, struct error *err)
{
    ingest->runs -= ingest->runs > 0;
    if (ingest->runs > 0)
        return true;
    unsettle(ingest);
    if (!is_abandoned)
        builds_current(ingest);
    return ingest_end_build(ingest, err);
}
