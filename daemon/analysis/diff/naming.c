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

/* The template, function or header that changed most in a part, the same way as the part. */
struct leader {
    enum span_kind kind;
    struct slice name; /* Its bytes are NULL if there is none. */
    double size_us;
};

/* With `joins_members`, `Box<$>::get` counts as `Box<$>`. */
static struct slice name_of(const struct detail *detail, bool joins_members)
{
    static const char member[] = "<$>::";
    const char *end = joins_members && detail->kind == SPAN_TEMPLATE ? strstr(detail->name, member) : NULL;
    return end ? (struct slice){detail->name, (size_t)(end - detail->name) + strlen("<$>")}
               : slice_of(detail->name);
}

/* Without this test, a change in load would put the blame on the largest unchanged template. */
static bool is_beyond_load(const struct estimate *estimate)
{
    return estimate_is_significant(estimate, SPREAD_NARROW) ||
           fabs(estimate->change) > estimate->tolerances[SPREAD_WIDE];
}

/* One for each part. Free the result. */
static struct leader *find_leaders(const struct parts *sums, bool joins_members)
{
    const struct detail *details = sums->details.items;
    struct leader *leaders = memory_zeroed(sums->count, sizeof *leaders);
    struct map firsts = {0};
    struct estimate *by_name = memory_zeroed(sums->details.count, sizeof *by_name); /* At its first detail. */
    for (size_t i = 0; i < sums->details.count; i++) {
        const struct slice name = name_of(&details[i], joins_members);
        estimate_add(
            &by_name[map_intern_index(&firsts, digest_of(name.bytes, name.length, details[i].part), i)],
            &details[i].estimate);
    }
    for (size_t i = 0; i < sums->details.count; i++) {
        const double size_us =
            sums->items[details[i].part].cause.delta_us > 0 ? by_name[i].change : -by_name[i].change;
        if (size_us > leaders[details[i].part].size_us && is_beyond_load(&by_name[i]))
            leaders[details[i].part] =
                (struct leader){details[i].kind, name_of(&details[i], joins_members), size_us};
    }
    free(by_name);
    map_release(&firsts);
    return leaders;
}

static bool stands_for(const struct leader *leader, const struct cause *cause)
{
    return leader->name.bytes && leader->size_us * (double)NAMING_DIVISOR > fabs((double)cause->delta_us);
}

/* Names each part after its leader. Where none stands out, the change must pass the stricter test. */
static void name_parts(struct parts *sums, struct arena *arena)
{
    struct leader *leaders = find_leaders(sums, false);
    struct leader *classes = find_leaders(sums, true);
    for (size_t i = 0; i < sums->count; i++) {
        struct part *part = &sums->items[i];
        struct cause *cause = &part->cause;
        const int64_t *more = part->more_events;
        if (!stands_for(&leaders[i], cause))
            cause->delta_us = estimate_real_us(&part->estimate, SPREAD_WIDE);
        const bool is_file = cause->name && (cause->kind == CAUSE_HEADER || cause->kind == CAUSE_SOURCE);
        if (is_file && llabs(more[WORK_INSTANTIATING]) > llabs(more[WORK_PARSING]))
            name_part(part, SPAN_TEMPLATE, NULL);
        const struct leader *leader = stands_for(&leaders[i], cause) ? &leaders[i] : &classes[i];
        if (stands_for(leader, cause))
            name_part(part, leader->kind, arena_copy(arena, leader->name.bytes, leader->name.length));
    }
    free(classes);
    free(leaders);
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

struct causes causes_of_parts(struct parts *sums, struct arena *arena)
{
    struct causes causes = {0};
    struct map by_key = {0};
    name_parts(sums, arena);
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
