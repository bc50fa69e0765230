/* A line's start and end are relative to the start of its run. Its mtime is the wall clock at the start (or,
 * in version 5, at the end), so subtracting gives the time at which the run began. Restat edges break that
 * rule; but runs never overlap, a run makes each output once, and lines are appended as their commands end.
 */
#include "formats/ninja/ninja_runs.h"

enum {
    CLOCK_SLACK_US = 10000, /* File times come from a coarse clock. */
    EXIT_SLACK_US = 50000,  /* From a command's last write to its end. */
    UNRELATED_US = 1000000,
};

/* Where the end time drops, a new run begins, which must be later than the last. Its first line may still
 * look older than the whole log: until version 6, a restat edge that changed nothing has the mtime of its
 * newest input. */
static bool is_out_of_order(const struct ninja_line *lines, size_t count, size_t i)
{
    const struct ninja_line *line = &lines[i];
    if (line->end_us >= line[-1].end_us || line->began_us >= line[-1].began_us + CLOCK_SLACK_US)
        return false;
    const bool leads_later_run = i + 1 < count && line[1].end_us >= line->end_us &&
                                 line[1].began_us > line[-1].began_us + line[-1].end_us;
    return !leads_later_run || line->mtime_us >= lines[0].began_us;
}

/* Ninja rewrites the log with one line per output, in no order, and then appends to it. Returns how many
 * lines may stem from that: all before the first repeated output, if appending cannot explain their order. */
static size_t count_rewritten(const struct ninja_line *lines, size_t count)
{
    bool is_shuffled = false;
    size_t i = 1;
    for (; i < count && lines[i].output_id == i; i++)
        is_shuffled |= is_out_of_order(lines, count, i);
    return is_shuffled ? i : 0;
}

/* `ninja -t restat` replaces the recorded start times with the outputs' mtimes. This detects that, by whether
 * the mtimes follow the steps' ends more closely than their starts.
 */
static bool mtimes_are_ends(const struct ninja_line *lines, size_t count)
{
    int64_t advantage_us = 0;
    for (const struct ninja_line *line = lines + 1; line < lines + count; line++) {
        const int64_t step_us = line->mtime_us - line[-1].mtime_us;
        advantage_us += min_i64(llabs(step_us - (line->start_us - line[-1].start_us)), UNRELATED_US) -
                        min_i64(llabs(step_us - (line->end_us - line[-1].end_us)), UNRELATED_US);
    }
    return advantage_us > 0;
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

/* A restat edge that changed its output has the output's mtime, which makes it look like a later run. */
static bool is_restat_of(const struct ninja_run *run, const struct ninja_line *line,
                         const struct ninja_line *next)
{
    if (next && next->end_us >= line->end_us && llabs(next->began_us - run->began_us) <= CLOCK_SLACK_US)
        return true;
    return line->start_us > CLOCK_SLACK_US && line->start_us <= run->length_us + CLOCK_SLACK_US &&
           llabs(line->mtime_us - line->end_us - run->began_us) <= EXIT_SLACK_US;
}

struct sweep {
    struct ninja_log *log;
    const struct ninja_line *first_appended, *first_dated_by_start, *end;
    uint32_t *runs_by_output; /* The last run to make each, plus one. */
    bool is_dated;            /* False while the last run has only lines whose mtime is too old to be true. */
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
    return is_after(line, run) && !is_restat_of(run, line, line + 1 < sweep->end ? line + 1 : NULL);
}

static void add_line(struct sweep *sweep, struct ninja_line *line)
{
    struct ninja_log *log = sweep->log;
    if (begins_run(sweep, line)) {
        VECTOR_PUSH(&log->runs, (struct ninja_run){0});
        sweep->is_dated = false;
    }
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
    const size_t rewritten = count_rewritten(lines, count);
    const size_t dated_by_end = !mtime_is_start ? count : mtimes_are_ends(lines, rewritten) ? rewritten : 0;
    date_by_ends(lines, dated_by_end);
    memory_sort(lines, rewritten, sizeof *lines, compare_began);

    struct sweep sweep = {log,
                          lines + rewritten,
                          lines + dated_by_end,
                          lines + count,
                          memory_zeroed(count, sizeof *sweep.runs_by_output),
                          false};
    for (size_t i = 0; i < count; i++)
        add_line(&sweep, &lines[i]);
    free(sweep.runs_by_output);
}
