#include "analysis/memory_fit.h"

static int compare_heaviest_first(const void *a, const void *b)
{
    const struct state_entry *left = *(const struct state_entry *const *)a;
    const struct state_entry *right = *(const struct state_entry *const *)b;
    const int by_peak = compare_i64(right->compile.peak_bytes, left->compile.peak_bytes);
    return by_peak ? by_peak : strcmp(left->name, right->name);
}

/* If all fit, further steps are taken to be like the lightest. */
static int64_t count_fitting(const struct state_entry *const *heaviest, size_t count, int64_t room_bytes)
{
    for (size_t i = 0; i < count; i++)
        if ((room_bytes -= heaviest[i]->compile.peak_bytes) < 0)
            return (int64_t)i;
    return (int64_t)count + room_bytes / heaviest[count - 1]->compile.peak_bytes;
}

struct memory_fit memory_fit_find(const struct state_entries *units, const struct state_entries *links,
                                  int64_t room_bytes)
{
    const size_t count = units->count + links->count;
    VECTOR(const struct state_entry *) measured = {0};
    for (size_t i = 0; i < count; i++) {
        const struct state_entry *entry =
            i < units->count ? &units->items[i] : &links->items[i - units->count];
        if (entry->compile.peak_bytes > 0)
            VECTOR_PUSH(&measured, entry);
    }
    VECTOR_SORT(&measured, compare_heaviest_first);
    struct memory_fit fit = {FIGURE_UNKNOWN, NULL, (int64_t)(count - measured.count)};
    if (measured.count) {
        fit.parallel_steps = count_fitting(measured.items, measured.count, room_bytes);
        fit.heaviest = measured.items[0];
    }
    free(measured.items);
    return fit;
}
