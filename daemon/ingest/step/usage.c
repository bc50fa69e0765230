#include "ingest/step/usage.h"

#include "buildtally/file.h"
#include "buildtally/format.h"

#define ADDED_REPORT_KEY "stat_report"

/* A line is written after its trace, so one that no trace has claimed for this long is of a failed compile.
 */
#define LINE_LIFETIME_US INT64_C(60000000)

/* The position survives a restart, or old lines would be read again and given to newer compiles. */
static void load_or_save_position(struct store *store, struct stat_report *report, bool is_saving)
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

void usage_follow(struct usage *usage, const char *path)
{
    for (size_t i = 0; i < usage->reports.count; i++)
        if (strcmp(usage->reports.items[i].path, path) == 0)
            return;
    VECTOR_PUSH(&usage->reports, (struct stat_report){.path = arena_string(&usage->arena, path)});
    load_or_save_position(usage->store, &usage->reports.items[usage->reports.count - 1], false);
}

void usage_load(struct usage *usage)
{
    const char *added = store_meta_text(usage->store, ADDED_REPORT_KEY, &usage->arena);
    if (added)
        usage_follow(usage, added);
}

void usage_follow_always(struct usage *usage, const char *path)
{
    store_set_meta_text(usage->store, ADDED_REPORT_KEY, path);
    usage_follow(usage, path);
}

bool usage_has_changed(const struct usage *usage)
{
    for (size_t i = 0; i < usage->reports.count; i++)
        if (stat_report_has_changed(&usage->reports.items[i]))
            return true;
    return false;
}

/* A line does not name its compiler's working directory, so only the end of a relative path is certain. */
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

static void read_reports(struct usage *usage)
{
    for (size_t i = 0; i < usage->reports.count; i++) {
        struct stat_report *report = &usage->reports.items[i];
        struct error err = {0};
        const bool has_changed = stat_report_has_changed(report);
        if (has_changed && !stat_report_read(report, keep_line, usage, &err))
            build_files_note_problem(usage->units->files, &err);
        if (has_changed)
            load_or_save_position(usage->store, report, true);
    }
}

/* An index of the waiting lines, for one pass over the units. */
struct matching {
    struct usage *usage;
    struct arena arena;
    struct map latest;     /* By output: its last unused line, or ALL_USED. */
    struct map base_names; /* Of the outputs, to pass over most units quickly. */
};

enum { ALL_USED = INT32_MAX };

static struct digest line_key(const char *output, bool is_link)
{
    return digest_of(output, strlen(output), is_link);
}

static void index_lines(struct matching *matching)
{
    const struct usage *usage = matching->usage;
    for (uint32_t index = 0; index < usage->lines.count; index++) {
        struct waiting_line *line = &usage->lines.items[index];
        const struct digest key = line_key(line->output, line->is_link);
        line->earlier = index_get(&matching->latest, key);
        index_put(&matching->latest, key, index);
        map_put(&matching->base_names, digest_text(path_base(line->output)), 1);
    }
}

/* Where a compiler's working directory is not known, as in a recursive make, any end of the output's path may
 * be its spelling. Such a guess never replaces figures. */
static struct waiting_line *find_line(struct matching *matching, const struct unit *unit)
{
    const struct usage *usage = matching->usage;
    const struct compile *compile = &unit->stored.compile;
    const char *path =
        path_join(&matching->arena, usage->units->files->layout.roots.origin, unit->stored.output);
    const char *likeliest =
        unit->command
            ? path_sure_end(&matching->arena, path_relative(&matching->arena, unit->command->directory, path))
            : unit->stored.output;
    const bool may_guess = !unit->command && compile->peak_bytes == FIGURE_UNKNOWN;
    for (const char *end = path; *end; end = strchrnul(end, '/'), end += *end == '/') {
        const uint32_t index = index_get(&matching->latest, line_key(end, compile->kind == COMPILE_LINK));
        if (index != NO_INDEX && index != ALL_USED &&
            (may_guess || end == path || strcmp(end, likeliest) == 0))
            return &usage->lines.items[index];
    }
    return NULL;
}

/* A line can be read before the event for its trace has arrived. */
static bool is_trace_read(struct matching *matching, const struct unit *unit)
{
    struct stat status;
    const char *path =
        path_join(&matching->arena, matching->usage->units->files->layout.roots.build, unit->stored.trace);
    return file_signature(path, &status) == unit->stored.signature;
}

static void match_unit(struct matching *matching, struct unit *unit)
{
    struct usage *usage = matching->usage;
    struct waiting_line *line = find_line(matching, unit);
    if (!line || line->written_by_ns < unit->stored.written_ns || !is_trace_read(matching, unit))
        return;
    index_put(&matching->latest, line_key(line->output, line->is_link),
              line->earlier != NO_INDEX ? line->earlier : ALL_USED);
    line->is_used = true;
    struct compile *compile = &unit->stored.compile;
    if (compile->is_recorded && compile->peak_bytes != FIGURE_UNKNOWN)
        return;
    /* If the object is newer, the line is of a later process that left no trace. */
    if (unit_is_stale(usage->units, unit) && compile->peak_bytes != FIGURE_UNKNOWN)
        return;
    compile->cpu_us = line->cpu_us;
    compile->peak_bytes = line->peak_bytes;
    unit->is_compile_unsaved = true;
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
    const struct usage *usage = matching->usage;
    VECTOR(struct unit *) units = {0};
    for (size_t i = 0; i < usage->units->count; i++) {
        struct unit *unit = usage->units->items[i];
        if (unit->stored.output && unit->stored.content == CONTENT_COMPILE &&
            map_get(&matching->base_names, digest_text(path_base(unit->stored.output))))
            VECTOR_PUSH(&units, unit);
    }
    VECTOR_SORT(&units, compare_newest_first);
    for (size_t i = 0; i < units.count; i++)
        match_unit(matching, units.items[i]);
    free(units.items);
}

/* Lines before a used one with the same output are of compiles that have been replaced. */
static void drop_old_lines(struct usage *usage)
{
    const int64_t oldest_us = clock_steady_us() - LINE_LIFETIME_US;
    size_t kept = 0;
    for (size_t i = usage->lines.count; i-- > 0;)
        if (usage->lines.items[i].is_used && usage->lines.items[i].earlier != NO_INDEX)
            usage->lines.items[usage->lines.items[i].earlier].is_used = true;
    for (size_t i = 0; i < usage->lines.count; i++) {
        if (usage->lines.items[i].is_used || usage->lines.items[i].read_us < oldest_us)
            free(usage->lines.items[i].output);
        else
            usage->lines.items[kept++] = usage->lines.items[i];
    }
    usage->lines.count = kept;
}

void usage_attach(struct usage *usage)
{
    read_reports(usage);
    if (!usage->lines.count)
        return;
    struct matching matching = {.usage = usage};
    index_lines(&matching);
    match_units(&matching);
    drop_old_lines(usage);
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
    arena_release(&usage->arena);
    *usage = (struct usage){0};
}
