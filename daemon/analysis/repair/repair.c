/* The walk gives the order of entries and exits. Here each gets a time: an entry from its span, an exit from
 * the span's end that fits it best, and the rest in proportion to the lines between them. */
#include "analysis/repair/repair.h"

#include <math.h>

enum {
    NO_TIME = -1,
    GRANULARITY_US = 500, /* clang's default. */
    OPEN_LINES = 4,       /* Opening a file takes as long as reading so many lines. */
    /* A header that rightly has no span is mostly macros or skipped text, which is this much quicker. */
    CHEAP_DIVISOR = 16,
};

static const double least_open_us = 15;
static const double most_open_us = 60;
static const double least_us_per_line = 0.15;
static const double most_us_per_line = 50;
/* These are in the units of misfit(). */
static const double swap_misfit = 1.5;
static const double worst_misfit = 6;

/* What is known of a crossing. */
struct moment {
    int64_t time_us;
    int64_t lines, entries; /* Up to and with it. */
    size_t partner;         /* The exit of an entry, and the entry of an exit. */
    bool is_shown;          /* Of an entry: the header may have taken long enough for a span. */
};

struct timing {
    const struct header_spans *spans;
    const struct crossings *crossings;
    struct moment *moments;
    size_t *entries;   /* By span. */
    size_t last_timed; /* The latest crossing that has a time. */
    double us_per_line;
};

static int64_t end_of(const struct span *span)
{
    return span->start_us + span->duration_us;
}

static void index_crossings(struct timing *timing)
{
    struct ids open = {0};
    struct moment sums = {.time_us = NO_TIME};
    for (size_t i = 0; i < timing->crossings->count; i++) {
        const struct crossing *crossing = &timing->crossings->items[i];
        sums.lines += crossing->lines;
        sums.entries += crossing->is_entry;
        timing->moments[i] = sums;
        VECTOR_EXTEND(&open, (size_t)crossing->depth + 1);
        if (!crossing->is_entry) {
            timing->moments[i].partner = open.items[crossing->depth];
            timing->moments[open.items[crossing->depth]].partner = i;
            continue;
        }
        open.items[crossing->depth] = (uint32_t)i;
        if (crossing->span == NO_INDEX)
            continue;
        timing->entries[crossing->span] = i;
        timing->moments[i].time_us = timing->spans->items[crossing->span].start_us;
        for (uint32_t depth = 0; depth <= crossing->depth; depth++)
            timing->moments[open.items[depth]].is_shown = true;
    }
    free(open.items);
}

static double find_us_per_line(const struct timing *timing)
{
    int64_t total_us = 0;
    for (const struct span *span = timing->spans->items; span < VECTOR_END(timing->spans); span++)
        total_us += span->depth ? 0 : span->duration_us;
    const int64_t lines =
        timing->moments[timing->crossings->count - 1].lines - timing->moments[timing->entries[0]].lines;
    return fmin((double)total_us / (double)(lines + 1), most_us_per_line);
}

/* 0 up to a ratio of 1. It has a limit, since a stalled machine or a single line can take any time. */
static double excess(double ratio)
{
    return ratio > 1 ? fmin(log(ratio) * log(ratio), worst_misfit) : 0;
}

/* How unlikely it is that reading from one crossing to another took this long. */
static double misfit(const struct timing *timing, size_t from, size_t to, int64_t time_us)
{
    const double lines = (double)(timing->moments[to].lines - timing->moments[from].lines);
    const double entries = (double)(timing->moments[to].entries - timing->moments[from].entries);
    const double least_us = entries * least_open_us + lines * least_us_per_line;
    const double most_us = (entries + 1) * most_open_us + 2 * lines * timing->us_per_line;
    const double taken_us = (double)max_i64(time_us, 1);
    return excess(taken_us / most_us) + 2 * excess(least_us / taken_us);
}

/* The same for what follows a crossing, up to the entry `next`. After the last span, all that is known is
 * that the remaining headers were too quick to get one. */
static double misfit_after(const struct timing *timing, size_t from, int64_t from_us, size_t next)
{
    if (next < timing->crossings->count)
        return misfit(timing, from, next, timing->moments[next].time_us - from_us);
    const struct moment *last = &timing->moments[next - 1];
    const double usual_us = (double)(last->lines - timing->moments[from].lines) * timing->us_per_line;
    return excess(usual_us / (double)GRANULARITY_US /
                  (double)max_i64(last->entries - timing->moments[from].entries, 1)) /
           2;
}

/* The exit before the entry `next` at which the span most likely ended, or 0. Leaves an exit for each of the
 * `outer_count` spans that end after it. */
static size_t find_exit(const struct timing *timing, uint32_t span, size_t next, size_t outer_count)
{
    const int64_t end_us = end_of(&timing->spans->items[span]);
    const size_t from = timing->last_timed;
    size_t best = 0;
    double best_misfit = INFINITY;
    for (size_t exit = next; exit-- > from + 1;) {
        const struct crossing *crossing = &timing->crossings->items[exit];
        if (crossing->is_entry)
            continue;
        if (outer_count) {
            outer_count--;
            continue;
        }
        const double sum = misfit(timing, from, exit, end_us - timing->moments[from].time_us) +
                           misfit_after(timing, exit, end_us, next) +
                           (crossing->span == span ? 0 : swap_misfit);
        if (sum <= best_misfit) {
            best = exit;
            best_misfit = sum;
        }
    }
    return best;
}

/* Shows the headers that followed the span's own while it stayed open. Those inside them got spans as usual.
 */
static void show_swallowed(struct timing *timing, uint32_t span, size_t exit)
{
    timing->moments[timing->moments[exit].partner].is_shown = true;
    for (size_t i = timing->moments[timing->entries[span]].partner + 1; i < exit; i++) {
        if (timing->crossings->items[i].is_entry) {
            timing->moments[i].is_shown = true;
            i = timing->moments[i].partner;
        }
    }
}

static void time_exits(struct timing *timing)
{
    const struct header_spans *spans = timing->spans;
    struct ids open = {0};
    VECTOR_RESERVE(&open, 1);
    for (uint32_t i = 0; i <= spans->count; i++) {
        const size_t next = i < spans->count ? timing->entries[i] : timing->crossings->count;
        const uint32_t depth = i < spans->count ? spans->items[i].depth : 0;
        while (open.count > depth) {
            const uint32_t span = open.items[--open.count];
            const size_t exit = find_exit(timing, span, next, open.count - depth);
            if (!exit)
                continue;
            timing->moments[exit].time_us = end_of(&spans->items[span]);
            timing->last_timed = exit;
            show_swallowed(timing, span, exit);
        }
        timing->last_timed = next;
        VECTOR_PUSH(&open, i);
    }
    free(open.items);
}

/* Counts the lines again, now that it is known which headers were quick. */
static void discount_quick_headers(struct timing *timing)
{
    int64_t lines = 0;
    size_t quick_until = 0;
    for (size_t i = 0; i < timing->crossings->count; i++) {
        const struct crossing *crossing = &timing->crossings->items[i];
        struct moment *moment = &timing->moments[i];
        lines += OPEN_LINES + crossing->lines / (i < quick_until ? CHEAP_DIVISOR : 1);
        moment->lines = lines;
        if (crossing->is_entry && i >= quick_until && !moment->is_shown)
            quick_until = moment->partner + 1;
    }
}

/* No time is known to have been spent before the first timed crossing, or after the last. */
static void time_the_rest(struct timing *timing)
{
    struct moment *moments = timing->moments;
    size_t from = timing->entries[0];
    for (size_t i = 0; i < from; i++)
        moments[i].time_us = moments[from].time_us;
    for (size_t to = from + 1; to < timing->crossings->count; to++) {
        if (moments[to].time_us == NO_TIME)
            continue;
        moments[to].time_us = max_i64(moments[to].time_us, moments[from].time_us);
        const double us_per_line = (double)(moments[to].time_us - moments[from].time_us) /
                                   (double)(moments[to].lines - moments[from].lines);
        for (size_t i = from + 1; i < to; i++)
            moments[i].time_us = moments[from].time_us +
                                 (int64_t)((double)(moments[i].lines - moments[from].lines) * us_per_line);
        from = to;
    }
    for (size_t i = from + 1; i < timing->crossings->count; i++)
        moments[i].time_us = moments[from].time_us;
}

static struct header_spans make_spans(const struct timing *timing, const struct include_graph *graph)
{
    int64_t least_us = GRANULARITY_US;
    for (const struct span *span = timing->spans->items; span < VECTOR_END(timing->spans); span++)
        least_us = min_i64(least_us, span->duration_us);
    struct header_spans spans = {0};
    size_t *exits = memory_zeroed(timing->crossings->count, sizeof *exits); /* Of the open spans. */
    uint32_t depth = 0;
    for (size_t i = 0; i < timing->crossings->count; i++) {
        const struct moment *moment = &timing->moments[i];
        const int64_t duration_us = timing->moments[moment->partner].time_us - moment->time_us;
        if (depth && exits[depth - 1] == i)
            depth--;
        if (!moment->is_shown || duration_us < least_us)
            continue;
        const uint32_t file = graph->nodes.items[timing->crossings->items[i].node].file;
        VECTOR_PUSH(&spans, (struct span){moment->time_us, duration_us, EVENT_SOURCE, file, depth});
        exits[depth++] = moment->partner;
    }
    free(exits);
    return spans;
}

bool repair_header_spans(const struct include_graph *graph, const struct nesting_evidence *evidence,
                         struct header_spans *spans)
{
    struct crossings crossings = {0};
    const bool ok = walk_includes(graph, spans, evidence, &crossings);
    if (ok && spans->count) {
        struct timing timing = {spans, &crossings,
                                .moments = memory_zeroed(crossings.count, sizeof *timing.moments),
                                .entries = memory_zeroed(spans->count, sizeof *timing.entries)};
        index_crossings(&timing);
        timing.us_per_line = find_us_per_line(&timing);
        time_exits(&timing);
        discount_quick_headers(&timing);
        time_the_rest(&timing);
        const struct header_spans repaired = make_spans(&timing, graph);
        free(timing.moments);
        free(timing.entries);
        free(spans->items);
        *spans = repaired;
    }
    free(crossings.items);
    return ok;
}
