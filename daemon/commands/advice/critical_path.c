#include "commands/advice/critical_path.h"

/* The longest chain that ends with an edge. An edge that did not run takes no time, and still links. */
struct chain {
    int64_t length_us;
    uint32_t before;
    uint32_t step; /* Position in the run, from 1. */
    uint32_t inputs_seen;
    bool is_entered, is_done;
};

struct search {
    const struct ninja_graph *graph;
    const struct ninja_step *steps;
    struct chain *chains; /* By edge. */
    struct ids stack;
};

static void finish_chain(const struct search *search, uint32_t number)
{
    const struct ninja_edge *edge = &search->graph->edges.items[number];
    struct chain *chain = &search->chains[number];
    for (uint32_t i = 0; i < edge->input_count; i++) {
        const uint32_t input = search->graph->inputs.items[edge->first_input + i];
        if (search->chains[input].is_done && search->chains[input].length_us > chain->length_us) {
            chain->length_us = search->chains[input].length_us;
            chain->before = input;
        }
    }
    chain->length_us += chain->step ? step_duration_us(&search->steps[chain->step - 1]) : 0;
    chain->is_done = true;
}

static void enter(struct search *search, uint32_t number)
{
    if (number && !search->chains[number].is_entered)
        VECTOR_PUSH(&search->stack, number);
    search->chains[number].is_entered = true;
}

static void measure_chain(struct search *search, uint32_t last)
{
    for (enter(search, last); search->stack.count;) {
        const uint32_t number = search->stack.items[search->stack.count - 1];
        const struct ninja_edge *edge = &search->graph->edges.items[number];
        struct chain *chain = &search->chains[number];
        if (chain->inputs_seen < edge->input_count)
            enter(search, search->graph->inputs.items[edge->first_input + chain->inputs_seen++]);
        else
            finish_chain(search, search->stack.items[--search->stack.count]);
    }
}

static void mark_by_graph(const struct ninja_graph *graph, const struct ninja_step *steps, size_t count,
                          bool *is_critical)
{
    struct search search = {graph, steps, memory_zeroed(graph->edges.count, sizeof *search.chains), {0}};
    for (size_t i = 0; i < count; i++)
        search.chains[ninja_graph_find(graph, steps[i].output)].step = (uint32_t)i + 1;
    uint32_t longest = 0;
    for (uint32_t edge = 1; edge < graph->edges.count; edge++) {
        if (!search.chains[edge].step)
            continue;
        measure_chain(&search, edge);
        longest = search.chains[edge].length_us >= search.chains[longest].length_us ? edge : longest;
    }
    for (uint32_t edge = longest; edge; edge = search.chains[edge].before)
        if (search.chains[edge].step)
            is_critical[search.chains[edge].step - 1] = true;
    free(search.chains);
    free(search.stack.items);
}

static int compare_ends(const void *left, const void *right)
{
    const struct ninja_step *a = *(const struct ninja_step *const *)left;
    const struct ninja_step *b = *(const struct ninja_step *const *)right;
    return a->end_us != b->end_us ? compare_i64(a->end_us, b->end_us) : (a > b) - (a < b);
}

static void mark_by_times(const struct ninja_step *steps, size_t count, bool *is_critical,
                          struct arena *arena)
{
    const struct ninja_step **by_end = arena_alloc(arena, count, sizeof *by_end);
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

const bool *critical_path_find(const struct steps *steps, const struct ninja_run *run, struct arena *arena)
{
    const struct ninja_step *first = steps->log.steps.items + run->first_step;
    bool *is_critical = arena_alloc(arena, run->step_count, sizeof *is_critical);
    if (steps->has_graph)
        mark_by_graph(&steps->graph, first, run->step_count, is_critical);
    else
        mark_by_times(first, run->step_count, is_critical, arena);
    return is_critical;
}
