#include "base/log.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "ingest/session.h"

#include <pthread.h>
#include <unistd.h>
#include <uv.h>

enum {
    FILES_PER_THREAD = 4,
    MOST_THREADS = 16,
    READINGS_PER_THREAD = 4,
    COMPILES_PER_COMMIT = 128,
    LARGE_TRACE_BYTES = 16 << 20
};

enum stage { STAGE_FREE, STAGE_PARSED, STAGE_NAMED, STAGE_PACKED };

/* One batch. Threads parse and pack apart, and take turns with the ingest and its database. */
struct batch {
    struct ingest *ingest;
    pthread_mutex_t turn;
    atomic_size_t next;
    int64_t stored;
};

/* One file on its way in. */
struct reading {
    struct batch *batch;
    const char *path;
    enum stage stage;
    bool is_large, is_stat_report;
    struct draft draft;
    struct arena arena;
    enum trace_content content;
    int64_t signature, written_ns;
    struct error problem;
};

void reading_add(struct ingest *ingest, const char *path, enum file_change change)
{
    const uint32_t position =
        map_intern(&ingest->pending_by_path, digest_text(path), (uint32_t)ingest->pending.count + 1);
    if (position > ingest->pending.count) {
        const struct unit *unit = units_find(ingest, path);
        VECTOR_PUSH(&ingest->pending, (struct pending_file){arena_string(&ingest->pending_arena, path),
                                                            unit ? unit->stored.signature : 0});
    }
    ingest->progress->done = 0;
    ingest->progress->total = (int64_t)ingest->pending.count;
    /* Two writes within one tick of the clock can leave the same status. */
    if (change == FILE_CLOSED)
        ingest->pending.items[position - 1].signature = 0;
}

static enum trace_content parse(struct reading *reading, const char *full_path)
{
    struct stat status;
    const int fd = file_open(full_path, &status, &reading->problem);
    if (fd < 0) {
        const bool looks_like_trace =
            text_ends(reading->path, ".json") || text_ends(reading->path, ".time-trace");
        return reading->problem.code != ERROR_MISSING && looks_like_trace ? CONTENT_DAMAGED : CONTENT_NONE;
    }
    const bool ok = trace_read(&reading->draft.trace, fd, &reading->problem);
    reading->is_stat_report = !ok && reading->problem.code == ERROR_NOT_TRACE && stat_report_recognise(fd);
    (void)close(fd);
    if (!ok && reading->problem.code == ERROR_NOT_TRACE)
        return CONTENT_NONE;
    if (build_tree_is_probe(reading->path))
        return CONTENT_PROBE;
    if (!ok)
        return CONTENT_DAMAGED;
    draft_sort(&reading->draft, reading->path);
    return reading->draft.content;
}

static struct unit *note_content(const struct reading *reading)
{
    struct ingest *ingest = reading->batch->ingest;
    struct unit *unit = reading->content == CONTENT_NONE ? units_find(ingest, reading->path)
                                                         : units_add(ingest, reading->path);
    if (!unit)
        return NULL;
    struct stored_unit *stored = &unit->stored;
    if (reading->content != CONTENT_DAMAGED) {
        stored->problem = NULL;
    } else if (!text_same(stored->problem, reading->problem.message)) {
        stored->problem = arena_string(&ingest->arena, reading->problem.message);
        log_line("left out '%s' in '%s': %s", reading->path, ingest->layout.roots.build, stored->problem);
    }
    ingest->has_new_sources |= stored->source && stored->content != reading->content;
    stored->content = reading->content;
    /* A failure such as too many open files says nothing of the file, so the next walk reads it again. */
    const bool is_unread = reading->content == CONTENT_DAMAGED && reading->problem.code == ERROR_SYSTEM;
    stored->signature = is_unread ? 0 : reading->signature;
    stored->written_ns = reading->written_ns;
    unit->is_unsaved = unit->needs_look = true;
    return unit;
}

/* False when the unit has had this very trace before, which is then its latest again. */
static bool name_compile(struct reading *reading, struct unit *unit)
{
    struct ingest *ingest = reading->batch->ingest;
    struct draft *draft = &reading->draft;
    struct compile *compile = &draft->compile;
    struct compile twin;
    if (store_find_compile(ingest->store, compile->fingerprint, unit->stored.id, &twin) &&
        twin.unit == unit->stored.id) {
        unit->stored.compile = twin;
        return false;
    }
    if (!compile->began_us)
        compile->began_us = max_i64(0, reading->written_ns / 1000 - compile->total_us);
    unit->stored.compile = *compile;
    unit_look(ingest, unit);
    const struct place place = attach_find_place(ingest, unit, draft, &reading->arena);
    names_number_draft(&ingest->names, place, draft);
    compile->tool = names_intern(&ingest->names, SPAN_OTHER, draft->tool);
    compile->main_file = draft->main_file ? names_file(&ingest->names, place, slice_of(draft->main_file)) : 0;
    return true;
}

static void store_draft(struct ingest *ingest, struct unit *unit, struct draft *draft)
{
    struct compile *compile = &draft->compile;
    struct compile twin; /* Looked for only now, because a copy may have been packed at the same time. */
    if (!compile_is_failed_link(compile) && store_find_compile(ingest->store, compile->fingerprint, 0, &twin))
        compile->role = ROLE_REPEAT;
    if (!unit->stored.id)
        unit->stored.id = ++ingest->last_unit_id;
    compile->unit = unit->stored.id;
    compile->build = builds_current(ingest)->id;
    attach_known(ingest, unit, compile);
    store_add_compile(ingest->store, compile, &draft->packed);
    unit->stored.compile = *compile;
    unit->stored.flags_digest = unit->plan ? unit->plan->flags_digest : 0;
    unit_save(ingest, unit);
    if (compile->role == ROLE_GOOD) {
        builds_count_compile(ingest, compile);
        /* It will almost surely count, and now its spans need not be read back. */
        totals_replace(&ingest->totals, &unit->counted, compile, &draft->packed);
        unit->counted = *compile;
    }
}

/* False when no file is left. */
static bool parse_next(struct reading *reading)
{
    const struct ingest *ingest = reading->batch->ingest;
    const size_t position = atomic_fetch_add(&reading->batch->next, 1);
    if (position >= ingest->pending.count || ingest->progress->is_cancelled)
        return false;
    const struct pending_file *file = &ingest->pending.items[position];
    arena_release(&reading->arena);
    const char *full_path = path_join(&reading->arena, ingest->layout.roots.build, file->path);
    struct stat status = {0};
    reading->path = file->path;
    reading->is_stat_report = false;
    reading->signature = file_signature(full_path, &status);
    reading->written_ns = file_mtime_ns(&status);
    reading->is_large = status.st_size > LARGE_TRACE_BYTES;
    if (!reading->signature || reading->signature != file->signature) {
        reading->content =
            reading->signature && !S_ISDIR(status.st_mode) ? parse(reading, full_path) : CONTENT_NONE;
        reading->stage = STAGE_PARSED;
    }
    ingest->progress->done++;
    return true;
}

/* A transaction that outgrows SQLite's cache is read back and checksummed again as it commits. The state and
 * its totals are stored only at the end, so a scan that is cut short leaves the old state, and goes on from
 * here. */
static void commit_part_of_scan(struct ingest *ingest)
{
    store_put_layout(ingest->store, &ingest->layout);
    store_put_build(ingest->store, &ingest->build);
    store_commit_and_go_on(ingest->store);
}

static void advance_in_turn(struct reading *reading)
{
    struct ingest *ingest = reading->batch->ingest;
    if (reading->stage == STAGE_PARSED) {
        struct unit *unit = note_content(reading);
        if (reading->is_stat_report)
            usage_follow(ingest, path_join(&reading->arena, ingest->layout.roots.build, reading->path));
        reading->stage =
            reading->content == CONTENT_COMPILE && name_compile(reading, unit) ? STAGE_NAMED : STAGE_FREE;
    } else if (reading->stage == STAGE_PACKED) {
        store_draft(ingest, units_find(ingest, reading->path), &reading->draft);
        if (++reading->batch->stored % COMPILES_PER_COMMIT == 0 && ingest->is_scanning)
            commit_part_of_scan(ingest);
        reading->stage = STAGE_FREE;
    }
    if (store_failed(ingest->store))
        atomic_store(&reading->batch->next, ingest->pending.count);
}

static void pack(struct reading *reading)
{
    draft_pack(&reading->draft);
    if (reading->is_large)
        draft_shed(&reading->draft);
    reading->stage = STAGE_PACKED;
}

/* NULL when all are in use, or one holds so much memory that no other should join it. */
static struct reading *find_spare(struct reading readings[READINGS_PER_THREAD])
{
    struct reading *spare = NULL;
    for (size_t i = READINGS_PER_THREAD; i-- > 0;) {
        if (readings[i].stage == STAGE_FREE)
            spare = &readings[i];
        else if (readings[i].is_large)
            return NULL;
    }
    return spare;
}

/* Waiting for a turn would leave a core idle, so a thread that cannot have one parses another file first. */
static void *work(void *context)
{
    struct batch *batch = context;
    struct reading readings[READINGS_PER_THREAD];
    struct reading *const end = readings + READINGS_PER_THREAD;
    for (struct reading *reading = readings; reading < end; reading++)
        *reading = (struct reading){.batch = batch};
    for (bool has_files = true, is_holding = false; has_files || is_holding;) {
        struct reading *spare = find_spare(readings);
        has_files = has_files && (!spare || parse_next(spare));
        if ((has_files && find_spare(readings) ? pthread_mutex_trylock(&batch->turn)
                                               : pthread_mutex_lock(&batch->turn)) != 0)
            continue;
        for (struct reading *reading = readings; reading < end; reading++)
            advance_in_turn(reading);
        pthread_mutex_unlock(&batch->turn);
        is_holding = false;
        for (struct reading *reading = readings; reading < end; reading++) {
            if (reading->stage == STAGE_NAMED)
                pack(reading);
            is_holding |= reading->stage != STAGE_FREE;
        }
    }
    for (struct reading *reading = readings; reading < end; reading++) {
        draft_release(&reading->draft);
        arena_release(&reading->arena);
    }
    return NULL;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct pending_file *)a)->path, ((const struct pending_file *)b)->path);
}

void reading_run(struct ingest *ingest)
{
    /* Neighbours share most of their names, which then get close numbers and pack smaller. */
    VECTOR_SORT(&ingest->pending, compare_paths);

    struct batch batch = {.ingest = ingest, .turn = PTHREAD_MUTEX_INITIALIZER};
    pthread_t helpers[MOST_THREADS];

    int64_t wanted = min_i64((int64_t)ingest->pending.count / FILES_PER_THREAD, MOST_THREADS);
    wanted = wanted ? min_i64(wanted, uv_available_parallelism() - 1) : 0;
    int64_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, work, &batch) == 0)
        started++;
    work(&batch);
    while (started > 0)
        pthread_join(helpers[--started], NULL);

    ingest->pending.count = 0;
    map_release(&ingest->pending_by_path);
    arena_release(&ingest->pending_arena);
}
