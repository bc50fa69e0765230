#include "analysis/critical_path.h"

/* The longest chain that ends with a node. A node that did not run takes no time, but still joins others. */
struct chain {
    int64_t length_us;
    const struct chain *before;
    const struct step *step; /* NULL if it did not run. */
    uint32_t inputs_seen;
    bool is_entered, is_done;
};

/* Depth first, on a stack of its own, since a graph may be of any depth. */
struct search {
    const struct steps *steps;
    struct chain *chains; /* By node. */
    struct ids stack;
};

static void finish_chain(const struct search *search, uint32_t number)
{
    const struct step_node *node = &search->steps->nodes[number];
    struct chain *chain = &search->chains[number];
    for (uint32_t i = 0; i < node->input_count; i++) {
        const uint32_t input = step_input(search->steps, node, i);
        const struct chain *before = input == NO_INDEX ? NULL : &search->chains[input];
        if (before && before->is_done && before->length_us > chain->length_us) {
            chain->length_us = before->length_us;
            chain->before = before;
        }
    }
    chain->length_us += chain->step ? step_duration_us(chain->step) : 0;
    chain->is_done = true;
}

static void enter(struct search *search, uint32_t node)
{
    if (node == NO_INDEX || search->chains[node].is_entered)
        return;
    VECTOR_PUSH(&search->stack, node);
    search->chains[node].is_entered = true;
}

static void measure_chain(struct search *search, uint32_t last)
{
    for (enter(search, last); search->stack.count;) {
        const uint32_t number = search->stack.items[search->stack.count - 1];
        const struct step_node *node = &search->steps->nodes[number];
        struct chain *chain = &search->chains[number];
        if (chain->inputs_seen < node->input_count)
            enter(search, step_input(search->steps, node, chain->inputs_seen++));
        else
            finish_chain(search, search->stack.items[--search->stack.count]);
    }
}

static void mark_by_graph(const struct steps *steps, const struct step *first, size_t count,
                          bool *is_critical)
{
    struct search search = {steps, memory_zeroed(steps->node_count, sizeof *search.chains), {0}};
    for (size_t i = 0; i < count; i++)
        if (first[i].node != NO_INDEX)
            search.chains[first[i].node].step = &first[i];
    const struct chain *longest = NULL;
    for (uint32_t node = 0; node < steps->node_count; node++) {
        const struct chain *chain = &search.chains[node];
        if (!chain->step)
            continue;
        measure_chain(&search, node);
        longest = !longest || chain->length_us >= longest->length_us ? chain : longest;
    }
    for (const struct chain *chain = longest; chain; chain = chain->before)
        if (chain->step)
            is_critical[chain->step - first] = true;
    free(search.chains);
    free(search.stack.items);
}

static int compare_ends(const void *left, const void *right)
{
    const struct step *a = *(const struct step *const *)left;
    const struct step *b = *(const struct step *const *)right;
    return a->end_us != b->end_us ? compare_i64(a->end_us, b->end_us) : (a > b) - (a < b);
}

static void mark_by_times(const struct step *steps, size_t count, bool *is_critical, struct arena *arena)
{
    const struct step **by_end = arena_alloc(arena, count, sizeof *by_end);
    for (size_t i = 0; i < count; i++)
        by_end[i] = &steps[i];
    memory_sort(by_end, count, sizeof *by_end, compare_ends);
    int64_t until_us = INT64_MAX;
    for (size_t i = count; i-- > 0;) {
        if (by_end[i]->end_us <= until_us) {
            is_critical[by_end[i] - steps] = true;
            until_us = by_end[i]->start_us;
        }
    }
}

const bool *critical_path_find(const struct steps *steps, const struct step_run *run, struct arena *arena)
{
    const struct step *first = steps->items + run->first_step;
    bool *is_critical = arena_alloc(arena, run->step_count, sizeof *is_critical);
    if (steps->node_count)
        mark_by_graph(steps, first, run->step_count, is_critical);
    else
        mark_by_times(first, run->step_count, is_critical, arena);
    return is_critical;
}
