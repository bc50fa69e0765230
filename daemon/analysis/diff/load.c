#include "analysis/diff/load.h"

#include <math.h>

/* The control is the work that both compiles did, cut into samples in about the order in which it ran. */
struct control {
    VECTOR(double) ratios; /* The logarithm of each sample's new time over its old. */
    int64_t open_us[SIDE_COUNT];
};

static bool is_control(const struct changes *changes, enum span_kind kind, uint32_t number)
{
    const struct item *item = pair_item(changes->pair, kind, number);
    const bool is_timed_twice = item->time_us[OLD] && item->time_us[NEW];
    if (kind != SPAN_HEADER) /* An instantiation in a header is already in that header's time. */
        return is_timed_twice && !item->within[NEW] && !(kind == SPAN_FUNCTION && changes->has_other_flags);
    /* Load gives short headers a span, and so takes their time out of their includer's: they must count. But
     * a header may also lack a span because it was precompiled, or because this is another unit. */
    const enum file_state state = changes_file_state(changes, number);
    if (is_timed_twice)
        return state == FILE_SAME || state == FILE_UNKNOWN;
    return state == FILE_SAME && !changes->uses_pch[OLD] && !changes->uses_pch[NEW];
}

static void add_to_control(struct control *control, const int64_t time_us[SIDE_COUNT])
{
    int64_t *open_us = control->open_us;
    open_us[OLD] += time_us[OLD];
    open_us[NEW] += time_us[NEW];
    if (min_i64(open_us[OLD], open_us[NEW]) < SAMPLE_US)
        return;
    VECTOR_PUSH(&control->ratios, log((double)open_us[NEW] / (double)open_us[OLD]));
    open_us[OLD] = open_us[NEW] = 0;
}

static int compare_ratios(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The factor is the median of the samples, so that work which did change after all does not move it. */
static void apply_control(struct load *load, struct control *control)
{
    const size_t count = control->ratios.count;
    VECTOR_SORT(&control->ratios, compare_ratios);
    const double median = (control->ratios.items[(count - 1) / 2] + control->ratios.items[count / 2]) / 2;
    for (size_t i = 0; i < count; i++)
        load->noise += fabs(control->ratios.items[i] - median) / (double)count;
    load->noise *= sqrt(M_PI / 2); /* From a mean deviation to a standard one. */
    load->has_control = true;
    if (load->has_cpu)
        load->drift = exp(median) * load->scales[NEW] / load->scales[OLD] - 1;
    else
        load->scales[NEW] = load->scales[OLD] / exp(median);
}

struct load load_measure(const struct changes *changes)
{
    const struct pair *pair = changes->pair;
    struct load load = {.has_cpu = true};
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        const struct compile *compile = &pair->entries[side]->compile;
        load.has_cpu &= compile->cpu_us > 0;
        load.scales[side] = compile_cost_scale(compile);
    }
    /* CPU time holds the start of the process and a trace does not, so it is no match for the other's. */
    if (!load.has_cpu)
        load.scales[NEW] = load.scales[OLD];
    else
        load.cpu_change = (double)(pair->entries[NEW]->compile.cpu_us - pair->entries[OLD]->compile.cpu_us);
    struct control control = {0};
    for (enum span_kind kind = SPAN_HEADER; kind <= SPAN_FUNCTION && !changes->has_other_compiler; kind++)
        for (size_t i = 0; i < pair->present[kind].count; i++)
            if (is_control(changes, kind, pair->present[kind].items[i]))
                add_to_control(&control, pair_item(pair, kind, pair->present[kind].items[i])->time_us);
    if (control.ratios.count)
        apply_control(&load, &control);
    free(control.ratios.items);
    return load;
}
