#include "analysis/diff/naming.h"

#include <math.h>

/* Something stands for a change when it is at least a quarter of it: much of what a template or a function
 * costs lies outside its own spans. */
enum { NAMING_DIVISOR = 4 };

static void name_part(struct part *part, enum span_kind kind, const char *name)
{
    struct cause *cause = &part->cause;
    if (kind == SPAN_TEMPLATE)
        *cause = (struct cause){CAUSE_INSTANTIATION, .via = cause->file, .file = cause->file,
                                .units = cause->units, .delta_us = cause->delta_us};
    cause->name = name;
}

/* Names each part after the template, function or header that changed most in it, if one stands out. */
static void name_parts(struct parts *sums)
{
    const struct detail *details = sums->details.items;
    struct map firsts = {0};
    double *by_name_us = memory_zeroed(sums->details.count, sizeof *by_name_us); /* At its first detail. */
    for (size_t i = 0; i < sums->details.count; i++) {
        const struct digest key = digest_of(details[i].name, strlen(details[i].name), details[i].part);
        by_name_us[map_intern_index(&firsts, key, i)] += details[i].estimate.change;
    }
    for (struct part *part = sums->items; part < VECTOR_END(sums); part++) {
        const bool is_file =
            part->cause.name && (part->cause.kind == CAUSE_HEADER || part->cause.kind == CAUSE_SOURCE);
        if (is_file && llabs(part->more_events[WORK_INSTANTIATING]) > llabs(part->more_events[WORK_PARSING]))
            name_part(part, SPAN_TEMPLATE, NULL);
        part->largest_us = fabs((double)part->cause.delta_us) / (double)NAMING_DIVISOR;
    }
    for (size_t i = 0; i < sums->details.count; i++) {
        struct part *part = &sums->items[details[i].part];
        const double size_us = part->cause.delta_us > 0 ? by_name_us[i] : -by_name_us[i];
        if (size_us > part->largest_us) {
            part->largest_us = size_us;
            name_part(part, details[i].kind, details[i].name);
        }
    }
    free(by_name_us);
    map_release(&firsts);
}

static int compare_causes(const void *a, const void *b)
{
    const struct cause *left = a;
    const struct cause *right = b;
    const int by_size = compare_i64(llabs(right->delta_us), llabs(left->delta_us));
    return by_size ? by_size : compare_i64((int64_t)cause_key(left).low, (int64_t)cause_key(right).low);
}

static void add_cause(struct causes *causes, size_t index, const struct cause *cause)
{
    if (index == causes->count) {
        VECTOR_PUSH(causes, *cause);
        return;
    }
    assert(index < causes->count && causes->items);
    struct cause *sum = &causes->items[index];
    sum->delta_us += cause->delta_us;
    sum->units = max_i64(sum->units, cause->units);
}

static bool is_worth_telling(const struct cause *cause)
{
    return cause->delta_us || cause->is_unpriced || cause_is_of_target(cause);
}

static bool is_nameless(const struct cause *cause)
{
    return cause->file && !cause->name;
}

/* New code must also be instantiated and compiled. So a part with no name of its own goes to the largest
 * cause in the same edited file, unless that is too small to stand for it. */
static void add_nameless_parts(struct causes *causes, const struct parts *sums)
{
    struct map leaders = {0};
    for (size_t i = 0; i < causes->count; i++)
        map_intern_index(&leaders, digest_optional_text(causes->items[i].file), i);
    for (const struct part *part = sums->items; part < VECTOR_END(sums); part++) {
        const struct cause *cause = &part->cause;
        if (!cause->delta_us || !is_nameless(cause))
            continue;
        const size_t last = causes->count;
        size_t index = map_intern_index(&leaders, digest_text(cause->file), last);
        if (index < last && NAMING_DIVISOR * llabs(causes->items[index].delta_us) < llabs(cause->delta_us))
            map_put_index(&leaders, digest_text(cause->file), index = last);
        add_cause(causes, index, cause);
    }
    map_release(&leaders);
}

struct causes causes_of_parts(struct parts *sums)
{
    struct causes causes = {0};
    struct map by_key = {0};
    name_parts(sums);
    for (const struct part *part = sums->items; part < VECTOR_END(sums); part++)
        if (is_worth_telling(&part->cause) && !is_nameless(&part->cause))
            add_cause(&causes, map_intern_index(&by_key, cause_key(&part->cause), causes.count),
                      &part->cause);
    map_release(&by_key);
    VECTOR_SORT(&causes, compare_causes);
    add_nameless_parts(&causes, sums);
    VECTOR_SORT(&causes, compare_causes);
    return causes;
}
