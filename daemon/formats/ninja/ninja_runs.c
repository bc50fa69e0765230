/* A line's start and end are relative to the start of its run. Its mtime is the wall clock at the start (or,
 * in version 5, at the end), so subtracting gives the time at which the run began. Restat edges break that
 * rule; but runs never overlap, a run makes each output once, and lines are appended as their commands end.
 */
#include "formats/ninja/ninja_runs.h"

enum {
    CLOCK_SLACK_US = 10000, /* File times come from a coarse clock. */
    EXIT_SLACK_US = 50000,  /* From a command's last write to its end. */
};

/* Where the end time drops, a new run begins, which must be later than the last. Its first line may still
 * look older than the whole log. */
static bool drops_without_new_run(const struct ninja_line *lines, size_t count, size_t i)
{
    const struct ninja_line *line = &lines[i];
    if (line->end_us >= line[-1].end_us ||
        line->began_us >= line[-1].began_us + max_i64(line[-1].end_us / 2, CLOCK_SLACK_US))
        return false;
    const bool leads_later_run = i + 1 < count && line[1].end_us >= line->end_us &&
                                 line[1].began_us > line[-1].began_us + line[-1].end_us;
    return !leads_later_run || line->mtime_us >= lines[0].began_us;
}

/* Ninja rewrites the log with one line per output, in no order, and then appends to it. Returns how many
 * lines may stem from that: all before the first repeated output, if appending cannot explain their order. */
static size_t count_rewritten(const struct ninja_line *lines, size_t count, bool mtime_is_start)
{
    bool is_shuffled = false;
    int64_t reached_us = lines[0].mtime_us - lines[0].end_us; /* Some run so far began no earlier. */
    size_t i = 1;
    for (; i < count && lines[i].output_id == i; i++) {
        const struct ninja_line *line = &lines[i];
        const bool is_of_older_run = (mtime_is_start || line->writes_output) &&
                                     line->mtime_us - line->start_us + CLOCK_SLACK_US < reached_us;
        is_shuffled |= is_of_older_run || drops_without_new_run(lines, count, i);
        reached_us = max_i64(reached_us, line->mtime_us - line->end_us);
    }
    return is_shuffled ? i : 0;
}

static int compare_numbers(const void *left, const void *right)
{
    return compare_i64(*(const int64_t *)left, *(const int64_t *)right);
}

/* How far apart the lines' estimates of their runs' starts lie, if the mtimes are ends or if they are starts.
 */
static int64_t scatter_us(const struct ninja_line *lines, size_t count, bool by_ends)
{
    int64_t *began_us = memory_zeroed(count, sizeof *began_us);
    size_t used = 0;
    for (const struct ninja_line *line = lines; line < lines + count; line++)
        if (line->restat != RESTAT_YES)
            began_us[used++] = line->mtime_us - (by_ends ? line->end_us : line->start_us);
    memory_sort(began_us, used, sizeof *began_us, compare_numbers);
    int64_t sum_us = 0;
    for (size_t i = 1; i < used; i++)
        sum_us += min_i64(began_us[i] - began_us[i - 1], EXIT_SLACK_US);
    free(began_us);
    return sum_us;
}

/* `ninja -t restat` replaces the recorded start times with the outputs' mtimes. This detects that, by whether
 * the lines then agree better. */
static bool mtimes_are_ends(const struct ninja_line *lines, size_t count)
{
    return scatter_us(lines, count, true) < scatter_us(lines, count, false);
}

static int compare_began(const void *left, const void *right)
{
    const struct ninja_line *a = left;
    const struct ninja_line *b = right;
    return a->began_us != b->began_us ? compare_i64(a->began_us, b->began_us)
                                      : compare_i64(a->end_us, b->end_us);
}

/* A command ends some time after it wrote its output, so each line's estimate of its run's start is too
 * early. The latest estimate is the best, and is used for every output that was written after it. */
static void date_by_ends(struct ninja_line *lines, size_t count)
{
    struct ninja_line *sorted = memory_zeroed(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = lines[i];
        sorted[i].began_us = lines[i].mtime_us - lines[i].end_us;
    }
    memory_sort(sorted, count, sizeof *sorted, compare_began);
    int64_t began_us = INT64_MAX;
    for (size_t i = count; i-- > 0;) {
        if (sorted[i].mtime_us <= began_us)
            began_us = sorted[i].began_us;
        lines[sorted[i].position].began_us = began_us;
    }
    free(sorted);
}

static bool is_after(const struct ninja_line *line, const struct ninja_run *run)
{
    return line->began_us > run->began_us + max_i64(run->length_us - CLOCK_SLACK_US, CLOCK_SLACK_US);
}

static bool agrees(const struct ninja_line *line, int64_t began_us)
{
    return llabs(line->began_us - began_us) <= CLOCK_SLACK_US;
}

/* A restat edge that changed its output has the output's mtime, which may be any moment of its command, and
 * so looks like a later run. */
static bool is_restat_of(const struct ninja_run *run, const struct ninja_line *line,
                         const struct ninja_line *next)
{
    if (next && next->end_us >= line->end_us && agrees(next, run->began_us))
        return true;
    const int64_t earliest_us = line->mtime_us - line->end_us;
    if (line->restat == RESTAT_NO || earliest_us > run->began_us + EXIT_SLACK_US)
        return false;
    if (next && next->restat == RESTAT_NO && next->began_us > run->began_us + CLOCK_SLACK_US &&
        next->began_us <= line->began_us + CLOCK_SLACK_US)
        return false; /* It fits the run of the next line too. */
    return line->restat == RESTAT_YES ||
           (line->start_us > CLOCK_SLACK_US && line->start_us <= run->length_us + EXIT_SLACK_US);
}

struct sweep {
    struct ninja_log *log;
    const struct ninja_line *first_appended, *first_dated_by_start, *end;
    uint32_t *runs_by_output; /* The last run to make each, plus one. */
    bool is_dated;            /* False while the last run has only lines whose mtime is too old to be true. */
    bool has_only_restats;    /* Then the last run may have begun, and so ended, earlier than it seems. */
};

static bool begins_run(const struct sweep *sweep, const struct ninja_line *line)
{
    const size_t run_count = sweep->log->runs.count;
    if (sweep->runs_by_output[line->output_id] == run_count || !run_count)
        return true;
    const struct ninja_run *run = &sweep->log->runs.items[run_count - 1];
    if (line > sweep->first_appended && line->end_us < line[-1].end_us)
        return true;
    if (line > sweep->first_appended && !sweep->is_dated)
        return false;
    if (sweep->has_only_restats && line >= sweep->first_dated_by_start && line->restat == RESTAT_NO)
        return line->began_us > run->began_us + EXIT_SLACK_US;
    return is_after(line, run) && !is_restat_of(run, line, line + 1 < sweep->end ? line + 1 : NULL);
}

static void add_line(struct sweep *sweep, struct ninja_line *line)
{
    struct ninja_log *log = sweep->log;
    if (begins_run(sweep, line)) {
        VECTOR_PUSH(&log->runs, (struct ninja_run){0});
        sweep->is_dated = false;
        sweep->has_only_restats = true;
    }
    sweep->has_only_restats &= line->restat == RESTAT_YES;
    struct ninja_run *run = &log->runs.items[log->runs.count - 1];
    const int64_t earliest_us = log->runs.count > 1 ? run[-1].began_us : 0;
    if (!sweep->is_dated) {
        run->began_us = max_i64(line->began_us, earliest_us);
        sweep->is_dated = line->began_us > earliest_us;
    } else if (line >= sweep->first_dated_by_start && line->began_us > earliest_us) {
        run->began_us = min_i64(run->began_us, line->began_us); /* These estimates are never too early. */
    }
    run->length_us = max_i64(run->length_us, line->end_us);
    line->run = (uint32_t)log->runs.count - 1;
    sweep->runs_by_output[line->output_id] = line->run + 1;
}

void ninja_runs_assign(struct ninja_log *log, struct ninja_line *lines, size_t count, bool mtime_is_start)
{
    for (size_t i = 0; i < count; i++)
        lines[i].began_us = lines[i].mtime_us - (mtime_is_start ? lines[i].start_us : lines[i].end_us);
    const size_t rewritten = count_rewritten(lines, count, mtime_is_start);
    const size_t dated_by_end = !mtime_is_start ? count : mtimes_are_ends(lines, rewritten) ? rewritten : 0;
    date_by_ends(lines, dated_by_end);
    memory_sort(lines, rewritten, sizeof *lines, compare_began);

    struct sweep sweep = {log,
                          lines + rewritten,
                          lines + dated_by_end,
                          lines + count,
                          memory_zeroed(count, sizeof *sweep.runs_by_output),
                          .is_dated = false};
    for (size_t i = 0; i < count; i++)
        add_line(&sweep, &lines[i]);
    free(sweep.runs_by_output);
}
