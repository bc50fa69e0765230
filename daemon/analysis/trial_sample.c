#include "analysis/trial_sample.h"

/* One in so many of the sample is for units that keep the header by another line. */
enum { KEEPERS_DIVISOR = 4 };

/* The file may have been edited since it was compiled, so the line is found by its spelling first. */
static const struct arc *find_arc(const struct include_edit *edit, const struct include_graph *graph,
                                  uint32_t node)
{
    const struct arc *found = NULL;
    for (const struct arc *arc = graph->arcs.items; arc < VECTOR_END(&graph->arcs); arc++) {
        const struct directive *directive = &graph->directives.all.items[arc->label];
        if (arc->from == node && text_same(directive->spelling, edit->spelling) &&
            (!found || directive->line == edit->line))
            found = arc;
    }
    return found;
}

bool trial_unit_add_edit(struct trial_unit *unit, const struct include_graph *graph,
                         const struct include_edit *edit)
{
    const uint32_t node = include_graph_find(graph, edit->file);
    const struct arc *arc = node == NO_INDEX ? NULL : find_arc(edit, graph, node);
    if (arc) {
        unit->saving_us += include_graph_saving_us(graph, arc);
        unit->loses_header |= dominators_need(&graph->dominators, arc);
    }
    return node != NO_INDEX;
}

static int compare_units(const void *left, const void *right)
{
    const struct trial_unit *a = left;
    const struct trial_unit *b = right;
    if (a->loses_header != b->loses_header)
        return b->loses_header - a->loses_header;
    return a->saving_us != b->saving_us ? compare_i64(b->saving_us, a->saving_us)
                                        : strcmp(a->entry->name, b->entry->name);
}

/* Picks evenly from the most saving to the least. The weight scales the sample's predicted saving up to that
 * of all. It is 1 where nothing is predicted, since more would only scale up noise. */
static void sample_evenly(struct trial_unit *units, size_t count, size_t wanted)
{
    int64_t all_us = 0;
    int64_t sampled_us = 0;
    for (size_t i = 0; i < count; i++) {
        units[i].is_sampled = ((i + 1) * wanted + count / 2) / count > (i * wanted + count / 2) / count;
        all_us += units[i].saving_us;
        sampled_us += units[i].is_sampled ? units[i].saving_us : 0;
    }
    for (size_t i = 0; i < count; i++)
        units[i].weight = sampled_us ? (double)all_us / (double)sampled_us : 1;
}

/* Units that lose the header hold the saving and most of the risk. The rest may still break, as their headers
 * come in a new order. */
void trial_choose_sample(struct trial_units *units, size_t most)
{
    const int64_t count = (int64_t)units->count;
    const int64_t wanted = most < units->count ? (int64_t)most : count;
    int64_t losers = 0;
    if (!count)
        return;
    VECTOR_SORT(units, compare_units);
    while (losers < count && units->items[losers].loses_header)
        losers++;
    const int64_t of_losers = min_i64(losers, wanted - min_i64(count - losers, wanted / KEEPERS_DIVISOR));
    sample_evenly(units->items, (size_t)losers, (size_t)of_losers);
    sample_evenly(units->items + losers, (size_t)(count - losers), (size_t)(wanted - of_losers));
}
