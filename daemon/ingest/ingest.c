#include "ingest/ingest.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/build_tree.h"
#include "ingest/commit/identify.h"
#include "ingest/file_events.h"
#include "ingest/includes/header_repair.h"
#include "ingest/log_import.h"
#include "ingest/ninja_history.h"
#include "ingest/project/generators.h"
#include "ingest/record_import.h"
#include "ingest/step/old_inputs.h"
#include "ingest/step/outputs.h"
#include "ingest/step/project_roots.h"
#include "ingest/step/unit_status.h"
#include "os/process.h"

#include <assert.h>
#include <unistd.h>

/* While nobody asks, compiles share a commit for this long, since they change mostly the same rows. */
enum { COMMIT_DELAY_US = 3000000, WAKE_MS = 1000 };
/* No event tells of a record, so during a run they are looked for this often. */
enum { RUN_WAKE_MS = 100 };
enum { TOOL_SEARCH_PAUSE_US = 300000 };

/* The parts, in the order in which a file passes through them. Only this file sees them all. */
struct ingest {
    struct file_events events;
    struct record_files records;
    struct unrecorded unrecorded;
    struct trace_batch batch, held;
    struct build_files files;
    struct names names;
    struct versions versions;
    struct units units;
    struct step_facts facts;
    struct usage usage;
    struct lifecycle life;
    struct db_writer writer;
    struct configure_inputs configure_inputs;
    struct identifier identifier;
    struct ninja_history ninja_history;

    struct store *store;
    struct ingest_progress *progress;
    bool has_changes;             /* Something has happened that read_changes() has not seen. */
    bool has_new_steps;           /* A build or a run of ninja has ended since the steps were stored. */
    int64_t uncommitted_since_us; /* On the steady clock; 0 when all is committed. */
    bool has_records;             /* The open run has left some. */
    int64_t tool_sought_us;       /* On the steady clock. */
    int64_t generation;
};

static void set_directory(struct ingest *ingest, const char *directory)
{
    ingest->events.progress = ingest->progress;
    ingest->files.layout.roots.build = arena_string(&ingest->files.arena, directory);
    ingest->files.top.folder = "";
}

static bool load(struct ingest *ingest, struct error *err)
{
    struct store *store = ingest->store;
    struct build_files *files = &ingest->files;
    struct units *units = &ingest->units;
    const char *directory = files->layout.roots.build;
    ingest->names = (struct names){.store = store, .roots = &files->layout.roots};
    ingest->versions.names = &ingest->names;
    *units = (struct units){.files = files, .names = &ingest->names};
    ingest->facts = (struct step_facts){.units = units, .versions = &ingest->versions};
    ingest->usage = (struct usage){.store = store, .units = units};
    ingest->writer =
        (struct db_writer){.store = store, .origin = ingest->life.is_scanning ? ORIGIN_SCAN : ORIGIN_WATCHED};
    ingest->configure_inputs = (struct configure_inputs){.units = units, .versions = &ingest->versions};
    ingest->identifier =
        (struct identifier){.store = store, .files = files, .inputs = &ingest->configure_inputs};
    ingest->ninja_history.names.store = store;
    ingest->has_changes = true;
    record_files_open(&ingest->records, store_path(store));

    store_begin(store);
    files->layout = store_layout(store, &files->arena);
    files->layout.roots.build = directory;
    units_load(units);
    ingest->identifier.has_new_builds = db_writer_load(&ingest->writer, units);
    usage_load(&ingest->usage);
    return store_end(store, err);
}

static void unload(struct ingest *ingest)
{
    file_events_release(&ingest->events);
    record_files_release(&ingest->records);
    unrecorded_release(&ingest->unrecorded);
    trace_batch_release(&ingest->batch);
    trace_batch_release(&ingest->held);
    build_files_release(&ingest->files);
    names_release(&ingest->names);
    versions_release(&ingest->versions);
    units_release(&ingest->units);
    step_facts_release(&ingest->facts);
    usage_release(&ingest->usage);
    db_writer_release(&ingest->writer);
    configure_inputs_release(&ingest->configure_inputs);
    identifier_release(&ingest->identifier);
    ninja_history_release(&ingest->ninja_history);
}

static void begin_change(struct ingest *ingest)
{
    store_begin(ingest->store);
    db_writer_record_content(&ingest->writer, &ingest->units, &ingest->versions);
    if (!ingest->uncommitted_since_us)
        ingest->uncommitted_since_us = clock_steady_us();
}

static bool commit(struct ingest *ingest, struct error *err)
{
    ingest->uncommitted_since_us = 0;
    if (!store_end(ingest->store, err))
        return false;
    record_files_delete_taken(&ingest->records);
    return true;
}

static void refresh_build_files(struct ingest *ingest, enum tool_state tool)
{
    struct build_files *files = &ingest->files;
    step_facts_begin_pass(&ingest->facts, tool);
    versions_follow_tool(&ingest->versions, ingest->life.tool_state == TOOL_WORKING ? ingest->life.tool : 0);
    ingest->facts.is_in_run = ingest->life.runs > 0;
    if (build_files_refresh_commands(files)) {
        files->is_reconfigured &= !ingest->life.is_scanning;
        units_take_commands(&ingest->units);
        for (size_t i = 0; i < files->commands.stat_reports.count; i++)
            usage_follow(&ingest->usage, files->commands.stat_reports.items[i]);
        project_roots_update(&ingest->units);
    }
    build_files_refresh_deps(files);
    /* Without traces, only the log tells of a compile. */
    if (tool != TOOL_WORKING || (!files->commands.with_flag && !ingest->life.runs))
        build_files_refresh_log(files);
}

static void update_state(struct ingest *ingest, enum tool_state tool)
{
    assert(ingest->uncommitted_since_us);
    refresh_build_files(ingest, tool);
    if (!ingest->life.runs)
        log_import(&ingest->facts, &ingest->writer);
    unit_status_update(&ingest->facts);
    usage_attach(&ingest->usage);
    if (ingest->units.has_new_sources && !ingest->files.top.listed_us)
        project_roots_update(&ingest->units);
    header_repair_run(&ingest->units, &ingest->writer.totals, ingest->facts.awaits_inputs);
    db_writer_put_state(&ingest->writer, &ingest->units);
}

/* The files that a scan finds may have changed since the build. */
static void capture_configure_inputs(struct ingest *ingest)
{
    if (!ingest->life.is_scanning)
        configure_inputs_capture(&ingest->configure_inputs, &ingest->writer.build);
}

/* The compiles that a scan finds may be of many builds, of which the last one counts. */
static void mark_outdated(struct ingest *ingest)
{
    struct db_writer *writer = &ingest->writer;
    const int64_t began_us =
        writer->build.origin == ORIGIN_SCAN ? writer->last_built_us : writer->build.began_us;
    if (old_inputs_mark(&ingest->facts, totals_version_uses(&writer->totals), began_us)) {
        unit_status_update(&ingest->facts);
        db_writer_put_state(&ingest->writer, &ingest->units);
    }
}

/* The stored state must be up to date. */
static void close_build(struct ingest *ingest)
{
    capture_configure_inputs(ingest);
    db_writer_end_build(&ingest->writer, ingest->files.log_written_us);
    ingest->identifier.has_new_builds = ingest->has_new_steps = true;
    ingest->generation++;
    ingest->files.is_reconfigured = false;
    step_facts_forget_paths(&ingest->facts);
    names_forget_paths(&ingest->names);
    versions_next_build(&ingest->versions);
}

static void end_build(struct ingest *ingest)
{
    mark_outdated(ingest);
    close_build(ingest);
}

/* Returns true if the event ends the open build. */
static bool apply(struct ingest *ingest, enum build_event_kind kind, pid_t tool)
{
    const struct build_files *files = &ingest->files;
    const struct build_event event = {.kind = kind,
                                      .now_us = clock_steady_us(),
                                      .work = db_writer_work(&ingest->writer),
                                      .tool = tool,
                                      .uses_ninja = files->top.deps.version != 0,
                                      .may_be_regeneration = files->is_reconfigured};
    return lifecycle_apply(&ingest->life, event);
}

/* If the event ends the open build, this stores and commits the state that the build leaves. */
static bool notify(struct ingest *ingest, enum build_event_kind kind, pid_t tool, struct error *err)
{
    const enum tool_state tool_before = ingest->life.tool_state;
    if (!apply(ingest, kind, tool))
        return true;
    begin_change(ingest);
    update_state(ingest, tool_before);
    end_build(ingest);
    return commit(ingest, err);
}

/* A tool that only waits, as `make serve` does, has done its build once another one starts. */
static pid_t find_tool(struct ingest *ingest)
{
    const pid_t known = ingest->life.tool && process_is_running(ingest->life.tool) ? ingest->life.tool : 0;
    if (known && clock_steady_us() - ingest->tool_sought_us < TOOL_SEARCH_PAUSE_US)
        return known;
    ingest->tool_sought_us = clock_steady_us();
    const pid_t found = process_find_build_tool(ingest->files.layout.roots.build, known);
    if (known && found != known)
        apply(ingest, BUILD_EVENT_TOOL_EXITED, 0);
    return found;
}

static struct importer importer_of(struct ingest *ingest)
{
    return (struct importer){&ingest->batch, &ingest->facts, &ingest->usage, &ingest->writer,
                             ingest->progress};
}

static bool import_steps(struct ingest *ingest, struct step_records records, enum ingest_need need,
                         struct error *err)
{
    const struct importer importer = importer_of(ingest);
    /* Ending a build commits, which would delete the records. A first tool ends none. */
    if (!records.count && !notify(ingest, BUILD_EVENT_TOOL_SEEN, find_tool(ingest), err))
        return false;
    if (records.count && ingest->life.tool_state == TOOL_ABSENT)
        apply(ingest, BUILD_EVENT_TOOL_SEEN, find_tool(ingest));
    begin_change(ingest);
    refresh_build_files(ingest, ingest->life.tool_state);
    if (ingest->life.is_scanning && !ingest->writer.last_built_us)
        step_facts_read_ahead(&ingest->facts);
    ingest->has_records |= records.count && ingest->life.runs;
    if (ingest->life.runs && (ingest->has_records || need == NEED_NOTHING))
        record_import_hold(&importer, &ingest->held);
    record_import(&importer, &ingest->records, records, &ingest->unrecorded);
    if (records.count && ingest->progress->is_cancelled)
        return error_set(err, ERROR_CANCELLED, "the scan was cancelled");
    if (ingest->writer.build.compiles)
        capture_configure_inputs(ingest);
    return true;
}

/* Where no trace is expected, new objects show that a tool is at work. */
static void follow_untraced_build(struct ingest *ingest)
{
    struct build_files *files = &ingest->files;
    if (files->has_new_objects && !files->commands.with_flag && !ingest->life.runs &&
        ingest->life.tool_state == TOOL_ABSENT)
        apply(ingest, BUILD_EVENT_TOOL_SEEN, find_tool(ingest));
    files->has_new_objects = false;
}

/* Reads the new records and traces. Other changes can wait for the next commit. */
static bool read_changes(struct ingest *ingest, enum ingest_need need, struct error *err)
{
    struct arena arena = {0};
    const struct importer importer = importer_of(ingest);
    record_import_let_go(&importer, &ingest->held);
    const struct step_records records = record_files_take(&ingest->records, &arena);
    const bool has_steps = records.count || ingest->batch.files.count;
    bool ok = true;
    if (has_steps || ingest->has_changes ||
        (ingest->records.taken.texts.count && !ingest->uncommitted_since_us)) {
        ingest->has_changes = false;
        ingest->generation++;
        apply(ingest, BUILD_EVENT_FILES_CHANGED, 0);
        ok = !has_steps || import_steps(ingest, records, need, err);
        follow_untraced_build(ingest);
        if (ok)
            begin_change(ingest);
    }
    arena_release(&arena);
    return ok && store_ok(ingest->store, err);
}

/* A commit that changes only build files or a generator's input compiles nothing, and still gets a build. */
static bool has_reconfigured_or_generated(struct ingest *ingest)
{
    struct arena arena = {0};
    const struct build latest = store_latest_build(ingest->store, BUILD_NOW, &arena);
    arena_release(&arena);
    refresh_build_files(ingest, TOOL_FINISHED);
    return ingest->files.is_reconfigured ||
           (latest.id && generators_took_edit(&ingest->files, latest.ended_us));
}

/* Ending the build here, before any later event, keeps it apart from one that starts at once. */
static bool handle_log_closed(struct ingest *ingest, struct error *err)
{
    if (!read_changes(ingest, NEED_NOTHING, err))
        return false;
    const pid_t tool = ingest->life.tool || ingest->writer.build.compiles ? 0 : find_tool(ingest);
    if (!ingest->writer.build.id && has_reconfigured_or_generated(ingest))
        db_writer_open_build(&ingest->writer);
    update_state(ingest, TOOL_FINISHED);
    /* A build that compiled nothing ends a little later, when another commit may be checked out. */
    capture_configure_inputs(ingest);
    if (apply(ingest, BUILD_EVENT_LOG_CLOSED, tool))
        end_build(ingest);
    return commit(ingest, err);
}

/* Another log is that of a build within the build. */
static bool closes_own_log(const struct ingest *ingest, const struct file_event *event)
{
    const char *log = ingest->files.top.log_path ? ingest->files.top.log_path : NINJA_LOG;
    return event->kind == FILE_EVENT_LOG_CLOSED && text_same(event->path, log);
}

static bool handle_events(struct ingest *ingest, enum ingest_need need, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < ingest->events.count; i++) {
        const struct file_event *event = &ingest->events.items[i];
        ingest->has_changes = true;
        file_event_mark(event, &ingest->facts, &ingest->batch);
        if (event->kind == FILE_EVENT_OBJECT && ingest->life.runs)
            unrecorded_note_object(&ingest->unrecorded, event->path);
        if (event->kind == FILE_EVENT_LOG_SEEN || event->kind == FILE_EVENT_LOG_CLOSED)
            ninja_history_add_log(&ingest->ninja_history, ingest->files.layout.roots.build, event->path);
        ingest->has_new_steps |= event->kind == FILE_EVENT_LOG_CLOSED;
        ok = !closes_own_log(ingest, event) || handle_log_closed(ingest, err);
    }
    file_events_release(&ingest->events);
    return ok && read_changes(ingest, need, err);
}

static bool commit_if_due(struct ingest *ingest, enum ingest_need need, struct error *err)
{
    /* No event tells of a dependency record being appended, or of a source being deleted. */
    if (need != NEED_NOTHING && (ingest->facts.awaits_inputs || ingest->units.depends_on_sources ||
                                 usage_has_changed(&ingest->usage)))
        begin_change(ingest);
    const enum build_event_kind tick = need == NEED_HISTORY ? BUILD_EVENT_HISTORY_WANTED
                                       : need == NEED_STATE ? BUILD_EVENT_STATE_WANTED
                                                            : BUILD_EVENT_TICK;
    const bool is_due = need != NEED_NOTHING || ingest->life.is_scanning ||
                        clock_steady_us() - ingest->uncommitted_since_us >= COMMIT_DELAY_US;
    if (!ingest->uncommitted_since_us || !is_due)
        return notify(ingest, tick, 0, err);
    update_state(ingest, ingest->life.tool_state);
    if (apply(ingest, tick, 0))
        end_build(ingest);
    return commit(ingest, err);
}

static bool can_identify(const struct ingest *ingest)
{
    return ingest->identifier.has_new_builds && !ingest->uncommitted_since_us;
}

static bool can_store_steps(const struct ingest *ingest)
{
    return ingest->has_new_steps && !ingest->uncommitted_since_us;
}

bool ingest_store_steps(struct ingest *ingest, struct error *err)
{
    ingest->has_new_steps = false;
    store_begin(ingest->store);
    ninja_history_update(&ingest->ninja_history, ingest->files.layout.roots.build);
    return commit(ingest, err);
}

bool ingest_update(struct ingest *ingest, enum ingest_need need, struct error *err)
{
    /* Storing steps holds up neither the answer that waits for a scan, nor a question about the state. */
    const bool has_time = !ingest->life.is_scanning && need != NEED_STATE;
    const bool ok = handle_events(ingest, need, err) && commit_if_due(ingest, need, err) &&
                    (!has_time || !can_store_steps(ingest) || ingest_store_steps(ingest, err));
    apply(ingest, BUILD_EVENT_UPDATE_DONE, 0);
    ingest->writer.origin = ORIGIN_WATCHED;
    ingest->progress->total = 0;
    store_defer_checkpoints(ingest->store, false);
    /* git can be slow, so it does not hold up a question about the state. */
    if (!ok || !(need == NEED_HISTORY || (need == NEED_NOTHING && can_identify(ingest))))
        return ok;
    if (ingest->writer.ended.id)
        begin_change(ingest);
    identify_builds(&ingest->identifier);
    return commit(ingest, err);
}

int64_t ingest_wake_in_ms(const struct ingest *ingest)
{
    if (can_identify(ingest) || can_store_steps(ingest) || ingest->life.is_tick_owed)
        return 0;
    if (ingest->life.runs)
        return RUN_WAKE_MS;
    return ingest->uncommitted_since_us ||
                   lifecycle_needs_ticks(&ingest->life, db_writer_work(&ingest->writer))
               ? WAKE_MS
               : -1;
}

void ingest_check_tool(struct ingest *ingest)
{
    if (ingest->life.tool && !process_is_running(ingest->life.tool))
        apply(ingest, BUILD_EVENT_TOOL_EXITED, 0);
}

bool ingest_end_build(struct ingest *ingest, struct error *err)
{
    return notify(ingest, BUILD_EVENT_END_REQUESTED, 0, err) && ingest_update(ingest, NEED_HISTORY, err);
}

bool ingest_begin_run(struct ingest *ingest, struct error *err)
{
    if (!ingest->life.runs) {
        record_files_forget_notes(&ingest->records);
        ingest->unrecorded.began_us = clock_epoch_us();
    }
    return file_make_directories(ingest->records.directory, err) &&
           notify(ingest, BUILD_EVENT_RUN_BEGAN, 0, err);
}

static void note_unrecorded_objects(struct ingest *ingest)
{
    struct arena arena = {0};
    record_files_add_note(&ingest->records, unrecorded_describe(&ingest->unrecorded, &ingest->units, &arena));
    unrecorded_release(&ingest->unrecorded);
    arena_release(&arena);
}

bool ingest_end_run(struct ingest *ingest, bool is_abandoned, struct error *err)
{
    apply(ingest, BUILD_EVENT_RUN_ENDED, 0);
    if (ingest->life.runs > 0)
        return true;
    ingest->has_records = false;
    if (!read_changes(ingest, NEED_STATE, err))
        return false;
    begin_change(ingest);
    note_unrecorded_objects(ingest);
    units_settle_outputs(&ingest->units);
    ingest->files.has_new_log = true; /* For the steps that the recorder could not see. */
    if (!is_abandoned)
        db_writer_open_build(&ingest->writer);
    const bool ok = ingest_end_build(ingest, err);
    /* The build of an abandoned run may go on. A directory that is not empty stays. */
    if (!is_abandoned)
        (void)rmdir(ingest->records.directory);
    return ok;
}

const char *ingest_steps_directory(const struct ingest *ingest)
{
    return ingest->records.directory;
}

struct strings ingest_take_notes(struct ingest *ingest, struct arena *arena)
{
    return record_files_take_notes(&ingest->records, arena);
}

bool ingest_follow_report(struct ingest *ingest, const char *path, struct error *err)
{
    store_begin(ingest->store);
    usage_follow_always(&ingest->usage, path);
    ingest->has_changes = true;
    return ingest_update(ingest, NEED_STATE, err);
}

struct ingest *ingest_create(const char *directory, struct ingest_progress *progress)
{
    struct ingest *ingest = memory_zeroed(1, sizeof *ingest);
    ingest->progress = progress;
    ingest->life.is_scanning = true;
    set_directory(ingest, directory);
    return ingest;
}

void ingest_read_ahead(struct ingest *ingest)
{
    for (const struct file_event *event = ingest->events.items; event < VECTOR_END(&ingest->events); event++)
        if (event->path)
            build_files_note_file(&ingest->files, event->path);
    build_files_read_commands(&ingest->files);
}

bool ingest_load(struct ingest *ingest, struct store *store, struct error *err)
{
    ingest->store = store;
    store_cancel_on(store, &ingest->progress->is_cancelled);
    store_defer_checkpoints(store, true);
    if (!load(ingest, err))
        return false;
    if (!ingest->writer.build.compiles || ingest->writer.build.origin != ORIGIN_WATCHED)
        return true;
    /* The last daemon did not see this build end, so only its files can say what it was built from. */
    store_begin(store);
    ingest->writer.build.origin = ORIGIN_SCAN;
    close_build(ingest);
    return commit(ingest, err);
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
    *ingest = (struct ingest){
        .store = old.store,
        .progress = old.progress,
        .files.environment = old.files.environment,
        .ninja_history.paths = old.ninja_history.paths,
        .generation = old.generation + 1,
        .life = {.runs = old.life.runs, .tool = old.life.tool, .tool_state = old.life.tool_state}};
    set_directory(ingest, old.files.layout.roots.build);
    const bool ok = load(ingest, err);
    old.ninja_history.paths = (struct strings){0};
    build_files_take_trees(&ingest->files, &old.files);
    ingest->units.has_device_traces = old.units.has_device_traces;
    unload(&old);
    return ok;
}

void ingest_set_environment(struct ingest *ingest, struct environment environment)
{
    ingest->has_changes |= build_files_set_environment(&ingest->files, environment);
}

struct store *ingest_store(const struct ingest *ingest)
{
    return ingest->store;
}

const char *ingest_checkout(const struct ingest *ingest)
{
    return ingest->files.layout.roots.checkout;
}

int64_t ingest_last_built_us(const struct ingest *ingest)
{
    return ingest->writer.last_built_us;
}

int64_t ingest_generation(const struct ingest *ingest)
{
    return ingest->generation;
}

struct watch_listener ingest_listener(struct ingest *ingest)
{
    return file_events_listener(&ingest->events);
}

bool ingest_choose_source_root(struct ingest *ingest, const char *root, struct error *err)
{
    const char *source = ingest->files.layout.roots.source;
    if (text_same(root, ingest->files.layout.chosen_root))
        return true;
    if (!file_is_directory(root))
        return error_set(err, ERROR_MISSING, "the source root '%s' is not a directory", root);
    /* Any root is allowed only if the sources have moved away. */
    if (source && file_is_directory(source) && !path_below(source, root) && !path_below(root, source))
        return error_set(err, ERROR_USAGE, "'%s' is neither above nor inside the source root '%s'", root,
                         source);
    build_files_set_text(&ingest->files, &ingest->files.layout.chosen_root, root);
    ingest->files.commands_signature++; /* The roots are chosen as the commands are read. */
    ingest->has_changes = true;
    return true;
}
