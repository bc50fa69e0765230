#include "formats/ninja/ninja_log.h"

#include "base/index.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/ninja/ninja_runs.h"

enum { OLDEST_VERSION = 5, NEWEST_VERSION = 7, MOST_DIGITS = 19 };

static const char signature[] = "# ninja log v";

struct lines {
    struct ninja_line *items;
    size_t count, capacity;
};

/* Takes a number and the tab after it. */
static bool take_field(char **at, uint64_t largest, int64_t *field)
{
    uint64_t number = 0;
    char *end = *at;
    for (; *end >= '0' && *end <= '9' && end - *at < MOST_DIGITS; end++)
        number = number * 10 + (uint64_t)(*end - '0');
    if (end == *at || *end != '\t' || number > largest)
        return false;
    *field = (int64_t)number;
    *at = end + 1;
    return true;
}

static bool parse_line(char *at, struct ninja_line *line)
{
    int64_t start_ms = 0;
    int64_t end_ms = 0;
    int64_t mtime_ns = 0;
    if (!take_field(&at, INT32_MAX, &start_ms) || !take_field(&at, INT32_MAX, &end_ms) ||
        !take_field(&at, INT64_MAX, &mtime_ns) || end_ms < start_ms)
        return false;
    char *hash = strrchr(at, '\t');
    if (!hash || hash == at)
        return false;
    *hash++ = '\0';
    *line = (struct ninja_line){.output = at,
                                .start_us = start_ms * 1000,
                                .end_us = end_ms * 1000,
                                .mtime_us = mtime_ns / 1000,
                                .command_hash = digest_text(hash).low};
    return true;
}

/* A compiler always writes its object, so that is no restat edge unless the graph says so. */
static void describe_edge(struct ninja_line *line, const struct ninja_graph *graph)
{
    const uint32_t number = ninja_graph_find(graph, line->output);
    if (number && number < graph->edges.count) {
        const struct ninja_edge *edge = &graph->edges.items[number];
        line->restat = edge->is_restat ? RESTAT_YES : RESTAT_NO;
        line->writes_output = !edge->is_restat && ninja_step_kind(edge->output, edge->rule) != STEP_OTHER;
    } else if (build_tree_is_object(line->output)) {
        line->restat = RESTAT_NO;
        line->writes_output = true;
    }
}

/* Like ninja, passes over a line that makes no sense, such as one that a crash left half written. */
static void parse_lines(char *text, const struct ninja_graph *graph, struct lines *lines,
                        struct map *ids_by_output)
{
    for (char *row = NULL; (row = text_next_line(&text));) {
        struct ninja_line line;
        if (!parse_line(row, &line))
            continue;
        line.output_id =
            map_intern(ids_by_output, digest_text(line.output), (uint32_t)ids_by_output->count + 1) - 1;
        describe_edge(&line, graph);
        line.position = (uint32_t)lines->count;
        VECTOR_PUSH(lines, line);
    }
}

/* 0 for the lines of one edge. */
static int compare_edges(const struct ninja_line *a, const struct ninja_line *b)
{
    if (a->run != b->run)
        return compare_i64(a->run, b->run);
    if (a->start_us != b->start_us)
        return compare_i64(a->start_us, b->start_us);
    if (a->end_us != b->end_us)
        return compare_i64(a->end_us, b->end_us);
    return compare_i64((int64_t)a->command_hash, (int64_t)b->command_hash);
}

static int compare_lines(const void *left, const void *right)
{
    const struct ninja_line *a = left;
    const struct ninja_line *b = right;
    const int order = compare_edges(a, b);
    return order ? order : compare_i64(a->position, b->position);
}

static void add_steps(struct ninja_log *log, struct lines *lines)
{
    VECTOR_SORT(lines, compare_lines);
    for (size_t i = 0; i < lines->count; i++) {
        const struct ninja_line *line = &lines->items[i];
        if (i == 0 || compare_edges(line - 1, line) != 0) {
            struct ninja_run *run = &log->runs.items[line->run];
            if (run->step_count++ == 0)
                run->first_step = log->steps.count;
            const char *output = arena_string(&log->arena, line->output);
            VECTOR_PUSH(&log->steps, (struct ninja_step){output, line->start_us, line->end_us, 0, line->run,
                                                         line->mtime_us});
        }
        index_put(&log->latest_by_output, digest_text(line->output), log->steps.count - 1);
    }
}

static void share_wall_time(struct ninja_step *logged, size_t count)
{
    struct step *steps = memory_zeroed(count, sizeof *steps);
    for (size_t i = 0; i < count; i++)
        steps[i] = (struct step){.start_us = logged[i].start_us, .end_us = logged[i].end_us};
    steps_share_wall_time(steps, count);
    for (size_t i = 0; i < count; i++)
        logged[i].wall_us = steps[i].wall_us;
    free(steps);
}

static bool parse_version(const char *header, long *version, struct error *err)
{
    if (!text_starts(header, signature))
        return error_set(err, ERROR_BAD_INPUT, "the first line is not that of a ninja log");
    *version = strtol(header + strlen(signature), NULL, 10);
    return (*version >= OLDEST_VERSION && *version <= NEWEST_VERSION) ||
           error_set(err, ERROR_BAD_INPUT, "the ninja log has version %ld; versions %d to %d can be read",
                     *version, OLDEST_VERSION, NEWEST_VERSION);
}

bool ninja_log_parse_with(struct ninja_log *log, char *text, const struct ninja_graph *graph,
                          struct error *err)
{
    ninja_log_release(log);
    char *last_newline = strrchr(text, '\n');
    if (!last_newline)
        return true;
    last_newline[1] = '\0';
    if (!parse_version(text_skip_bom(text_next_line(&text)), &log->version, err))
        return false;

    struct lines lines = {0};
    /* The map first numbers the outputs; add_steps() then overwrites every value. */
    parse_lines(text, graph, &lines, &log->latest_by_output);
    if (lines.count)
        ninja_runs_assign(log, lines.items, lines.count, log->version > OLDEST_VERSION);
    add_steps(log, &lines);
    free(lines.items);
    for (size_t i = 0; i < log->runs.count; i++)
        share_wall_time(log->steps.items + log->runs.items[i].first_step, log->runs.items[i].step_count);
    return true;
}

/* Appends the file from the position's tail on; or all of it, if that is no longer there. */
static bool read_from(const char *path, struct ninja_log_position *position, struct buffer *bytes,
                      struct error *err)
{
    if (position->offset &&
        file_read(path, (int64_t)(position->offset - position->tail_length), bytes, err) &&
        bytes->count >= position->tail_length &&
        memcmp(bytes->items, position->tail, position->tail_length) == 0)
        return true;
    *position = (struct ninja_log_position){0};
    bytes->count = 0;
    return file_read(path, 0, bytes, err);
}

/* To the end of the last whole line. `bytes` begin with the position's tail. */
static void advance(struct ninja_log_position *position, struct slice bytes)
{
    const char *newline = memrchr(bytes.bytes, '\n', bytes.length);
    const size_t length = newline ? (size_t)(newline + 1 - bytes.bytes) : 0;
    position->offset = position->offset - position->tail_length + length;
    position->tail_length = length < sizeof position->tail ? length : sizeof position->tail;
    memcpy(position->tail, bytes.bytes + length - position->tail_length, position->tail_length);
}

static bool read_after(struct ninja_log *log, const char *path, const struct ninja_graph *graph,
                       struct ninja_log_position *position, struct error *err)
{
    struct buffer bytes = {0};
    struct buffer appended = {0};
    bool ok = read_from(path, position, &bytes, err);
    const bool is_part = ok && position->offset;
    if (is_part)
        buffer_format(&appended, "%s%ld\n%s", signature, position->version,
                      buffer_text(&bytes) + position->tail_length);
    if (ok) {
        advance(position, buffer_slice(&bytes));
        ok = ninja_log_parse_with(log, buffer_text(appended.count ? &appended : &bytes), graph, err) ||
             error_wrap(err, "cannot read '%s'", path);
    }
    *position = ok ? *position : (struct ninja_log_position){0};
    position->version = log->version;
    log->is_part = is_part;
    free(bytes.items);
    free(appended.items);
    return ok;
}

/* A step has the time of some moment before its end, so its run began no earlier than that less its end. */
static bool may_continue_run(const struct ninja_log *part, int64_t ended_us)
{
    const struct ninja_step *first = part->steps.items;
    return part->steps.count && first->mtime_us - first->end_us < ended_us;
}

bool ninja_log_read_on(struct ninja_log *log, const char *path, const struct ninja_graph *graph,
                       struct ninja_log_position *position, struct error *err)
{
    bool ok = read_after(log, path, graph, position, err);
    if (ok && log->is_part && may_continue_run(log, position->ended_us)) {
        *position = (struct ninja_log_position){0};
        ok = read_after(log, path, graph, position, err);
    }
    const struct ninja_run *last = log->runs.count ? &log->runs.items[log->runs.count - 1] : NULL;
    position->ended_us = last ? last->began_us + last->length_us : position->ended_us;
    return ok;
}

static void append_part(struct ninja_log *log, const struct ninja_log *part)
{
    const struct map *outputs = &part->latest_by_output;
    for (const struct map_slot *slot = outputs->slots; slot < outputs->slots + outputs->capacity; slot++)
        if (slot->value)
            map_put(&log->latest_by_output, (struct digest){slot->low, slot->high},
                    slot->value + (uint32_t)log->steps.count);
    const size_t first_step = log->steps.count;
    for (size_t i = 0; i < part->steps.count; i++) {
        struct ninja_step step = part->steps.items[i];
        step.output = arena_string(&log->arena, step.output);
        step.run += (uint32_t)log->runs.count;
        VECTOR_PUSH(&log->steps, step);
    }
    for (size_t i = 0; i < part->runs.count; i++) {
        struct ninja_run run = part->runs.items[i];
        run.first_step += first_step;
        VECTOR_PUSH(&log->runs, run);
    }
}

bool ninja_log_update(struct ninja_log *log, const char *path, struct ninja_log_position *position,
                      struct error *err)
{
    struct ninja_log part = {0};
    const bool ok = ninja_log_read_on(&part, path, &(struct ninja_graph){0}, position, err);
    if (ok && part.is_part) {
        if (part.steps.count)
            append_part(log, &part);
        ninja_log_release(&part);
    } else {
        ninja_log_release(log);
        *log = part;
    }
    return ok;
}

bool ninja_log_parse(struct ninja_log *log, char *text, struct error *err)
{
    return ninja_log_parse_with(log, text, &(struct ninja_graph){0}, err);
}

bool ninja_log_read(struct ninja_log *log, const char *path, struct error *err)
{
    return ninja_log_update(log, path, &(struct ninja_log_position){0}, err);
}

const struct ninja_step *ninja_log_find(const struct ninja_log *log, const char *output)
{
    const uint32_t index = index_get(&log->latest_by_output, digest_text(output));
    return index == NO_INDEX ? NULL : &log->steps.items[index];
}

void ninja_log_release(struct ninja_log *log)
{
    arena_release(&log->arena);
    free(log->runs.items);
    free(log->steps.items);
    map_release(&log->latest_by_output);
    *log = (struct ninja_log){0};
}
