#include "buildtally/file.h"
#include "buildtally/format.h"
#include "ingest/session.h"

#include <unistd.h>

#define ADDED_REPORT_KEY "stat_report"

enum { REPORT_OF_RUN };

/* A line is written after its trace, so one that no trace has claimed for this long is of a failed compile.
 */
#define PATIENCE_US INT64_C(60000000)

/* Read again after a restart, old lines could be taken for those of later compiles that nobody measured. */
static void exchange_position(struct store *store, struct stat_report *report, bool is_saving)
{
    int64_t *const fields[] = {&report->offset, &report->lines, &report->last_length, &report->last_hash};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *key = arena_format(&arena, "position %zu in %s", i, report->path);
        if (is_saving)
            store_set_meta_integer(store, key, *fields[i]);
        else
            *fields[i] = store_meta_integer(store, key);
    }
    arena_release(&arena);
}

void usage_follow(struct ingest *ingest, const char *path)
{
    struct usage *usage = &ingest->usage;
    for (size_t i = 0; i < usage->reports.count; i++)
        if (strcmp(usage->reports.items[i].path, path) == 0)
            return;
    VECTOR_PUSH(&usage->reports, (struct stat_report){.path = arena_string(&ingest->arena, path)});
    exchange_position(ingest->store, &usage->reports.items[usage->reports.count - 1], false);
}

void usage_load(struct ingest *ingest)
{
    const char *added = store_meta_text(ingest->store, ADDED_REPORT_KEY, &ingest->arena);
    usage_follow(ingest, arena_format(&ingest->arena, "%s-usage", store_path(ingest->store)));
    if (added)
        usage_follow(ingest, added);
}

const char *ingest_run_report(const struct ingest *ingest)
{
    return ingest->usage.reports.items[REPORT_OF_RUN].path;
}

bool ingest_follow_report(struct ingest *ingest, const char *path, struct error *err)
{
    store_begin(ingest->store);
    store_set_meta_text(ingest->store, ADDED_REPORT_KEY, path);
    usage_follow(ingest, path);
    ingest->is_stirred = true;
    return ingest_update(ingest, NEED_STATE, err);
}

bool usage_has_news(const struct ingest *ingest)
{
    for (size_t i = 0; i < ingest->usage.reports.count; i++)
        if (stat_report_has_changed(&ingest->usage.reports.items[i]))
            return true;
    return false;
}

/* A line does not say where its compiler ran. */
static void keep_line(void *context, const struct stat_report *report, const struct stat_line *line)
{
    struct usage *usage = context;
    struct arena arena = {0};
    struct waiting_line waiting = {.cpu_us = line->cpu_us,
                                   .peak_bytes = line->peak_bytes,
                                   .written_by_ns = report->written_ns,
                                   .read_us = clock_steady_us(),
                                   .is_link = !strstr(line->tool, "clang")};
    text_replace(&waiting.output, line->output[0] == '/' ? path_resolve(&arena, line->output)
                                                         : path_sure_end(&arena, line->output));
    VECTOR_PUSH(&usage->lines, waiting);
    arena_release(&arena);
}

static void read_reports(struct ingest *ingest)
{
    struct usage *usage = &ingest->usage;
    for (size_t i = 0; i < usage->reports.count; i++) {
        struct stat_report *report = &usage->reports.items[i];
        struct error err = {0};
        const bool has_changed = stat_report_has_changed(report);
        if (has_changed && !stat_report_read(report, keep_line, usage, &err))
            surroundings_note_problem(ingest, &err);
        /* clang makes it anew for its next line. If it cannot be removed, it is only read on. */
        const bool is_removed =
            i == REPORT_OF_RUN && !ingest->runs && report->signature && unlink(report->path) == 0;
        if (is_removed)
            *report = (struct stat_report){.path = report->path};
        if (has_changed || is_removed)
            exchange_position(ingest->store, report, true);
    }
}

/* Lines and units on their way to each other. */
struct matching {
    struct ingest *ingest;
    struct arena arena;
    struct map latest;     /* By output: the position of its last line that is not spent, counted from 1. */
    struct map base_names; /* Of the outputs, to pass over most units quickly. */
};

enum { NO_LINE = INT32_MAX };

static struct digest line_key(const char *output, bool is_link)
{
    return digest_of(output, strlen(output), is_link);
}

static void index_lines(struct matching *matching)
{
    const struct usage *usage = &matching->ingest->usage;
    for (uint32_t position = 1; position <= usage->lines.count; position++) {
        struct waiting_line *line = &usage->lines.items[position - 1];
        const struct digest key = line_key(line->output, line->is_link);
        line->earlier = map_get(&matching->latest, key);
        map_put(&matching->latest, key, position);
        map_put(&matching->base_names, digest_text(path_base(line->output)), position);
    }
}

/* Where a compiler's working directory is not known, as in a recursive make, any end of the output's path may
 * be its spelling. Such a guess never replaces figures. */
static struct waiting_line *find_line(struct matching *matching, const struct unit *unit)
{
    const struct ingest *ingest = matching->ingest;
    const struct compile *compile = &unit->stored.compile;
    const char *path = path_join(&matching->arena, ingest->layout.roots.origin, unit->output);
    const char *likeliest =
        unit->plan
            ? path_sure_end(&matching->arena, path_relative(&matching->arena, unit->plan->directory, path))
            : unit->output;
    const bool may_guess = !unit->plan && compile->peak_bytes == FIGURE_UNKNOWN;
    for (const char *end = path; *end; end = strchrnul(end, '/'), end += *end == '/') {
        const uint32_t position = map_get(&matching->latest, line_key(end, compile->kind == COMPILE_LINK));
        if (position && position != NO_LINE && (may_guess || end == path || strcmp(end, likeliest) == 0))
            return &ingest->usage.lines.items[position - 1];
    }
    return NULL;
}

/* A line can be read before the news of its trace has been. */
static bool is_trace_read(struct matching *matching, const struct unit *unit)
{
    struct stat status;
    const char *path = path_join(&matching->arena, matching->ingest->layout.roots.build, unit->stored.trace);
    return file_signature(path, &status) == unit->stored.signature;
}

static void match_unit(struct matching *matching, struct unit *unit)
{
    struct ingest *ingest = matching->ingest;
    struct waiting_line *line = find_line(matching, unit);
    if (!line || line->written_by_ns < unit->stored.written_ns || !is_trace_read(matching, unit))
        return;
    map_put(&matching->latest, line_key(line->output, line->is_link),
            line->earlier ? line->earlier : NO_LINE);
    line->is_spent = true;
    struct compile *compile = &unit->stored.compile;
    /* A newer object is the work of a process that left no trace, and then the line is that one's. */
    if (unit_is_stale(ingest, unit) && compile->peak_bytes != FIGURE_UNKNOWN)
        return;
    compile->cpu_us = line->cpu_us;
    compile->peak_bytes = line->peak_bytes;
    store_update_compile(ingest->store, compile);
}

static int compare_newest_first(const void *a, const void *b)
{
    const struct compile *left = &(*(struct unit *const *)a)->stored.compile;
    const struct compile *right = &(*(struct unit *const *)b)->stored.compile;
    return compare_i64(right->began_us + right->total_us, left->began_us + left->total_us);
}

/* Units whose outputs are spelled alike take their lines in the order in which they ended. */
static void match_units(struct matching *matching)
{
    const struct ingest *ingest = matching->ingest;
    VECTOR(struct unit *) units = {0};
    for (size_t i = 0; i < ingest->units.count; i++) {
        struct unit *unit = ingest->units.items[i];
        if (unit->output && unit->stored.content == CONTENT_COMPILE &&
            map_get(&matching->base_names, digest_text(path_base(unit->output))))
            VECTOR_PUSH(&units, unit);
    }
    VECTOR_SORT(&units, compare_newest_first);
    for (size_t i = 0; i < units.count; i++)
        match_unit(matching, units.items[i]);
    free(units.items);
}

/* What is left before a spent line is of compiles that have been replaced. */
static void drop_old_lines(struct usage *usage)
{
    const int64_t oldest_us = clock_steady_us() - PATIENCE_US;
    size_t kept = 0;
    for (size_t i = usage->lines.count; i-- > 0;)
        if (usage->lines.items[i].is_spent && usage->lines.items[i].earlier)
            usage->lines.items[usage->lines.items[i].earlier - 1].is_spent = true;
    for (size_t i = 0; i < usage->lines.count; i++) {
        if (usage->lines.items[i].is_spent || usage->lines.items[i].read_us < oldest_us)
            free(usage->lines.items[i].output);
        else
            usage->lines.items[kept++] = usage->lines.items[i];
    }
    usage->lines.count = kept;
}

void usage_attach(struct ingest *ingest)
{
    read_reports(ingest);
    if (!ingest->usage.lines.count)
        return;
    struct matching matching = {.ingest = ingest};
    index_lines(&matching);
    match_units(&matching);
    drop_old_lines(&ingest->usage);
    map_release(&matching.latest);
    map_release(&matching.base_names);
    arena_release(&matching.arena);
}

void usage_release(struct usage *usage)
{
    for (size_t i = 0; i < usage->lines.count; i++)
        free(usage->lines.items[i].output);
    free(usage->lines.items);
    free(usage->reports.items);
    *usage = (struct usage){0};
}
