#include "analysis/include_costs.h"

enum { ODD_US = 20000, ODD_FACTOR = 4, LEAST_UNITS_TO_JUDGE = 3 };

/* NULL for the project's own files, whose cost may well depend on who includes them. */
static struct pooled_time *pool_of(struct include_costs *costs, const struct include_graph *graph,
                                   uint32_t node)
{
    if (node == SOURCE_NODE || include_graph_file(graph, node)->is_project)
        return NULL;
    const uint32_t file = graph->nodes.items[node].file;
    const uint32_t flags = graph->search.flags;
    uint32_t position = index_table_get(&costs->last_pools, file);
    if (position >= costs->pools.count || costs->pools.items[position].flags != flags) {
        position = index_intern(&costs->pools_by_key, digest_pair(flags, file), costs->pools.count);
        if (position == costs->pools.count)
            VECTOR_PUSH(&costs->pools, (struct pooled_time){.flags = flags});
        index_table_put(&costs->last_pools, file, position);
    }
    return &costs->pools.items[position];
}

static int64_t end_of_headers_us(const struct include_graph *graph)
{
    int64_t end_us = 0;
    for (size_t i = 0; i < graph->nodes.count; i++)
        end_us = max_i64(end_us, graph->nodes.items[i].end_us);
    return end_us;
}

/* Leaves out one time that dwarfs all the others together: that of a stall, or of a header that was billed
 * for the next. */
static int64_t usual_us_of(const struct pooled_time *pool)
{
    const int64_t others_us = pool->sum_us - pool->most_us;
    if (pool->units >= LEAST_UNITS_TO_JUDGE && pool->most_us > max_i64(ODD_US, ODD_FACTOR * others_us))
        return max_i64(others_us / (pool->units - 1), 1);
    return pool->units ? pool->sum_us / pool->units : 0;
}

/* On a busy machine, time spent waiting for a core is billed to whichever header is open. So the unit's time
 * in headers from outside the project is shared among them in proportion to what they usually cost. */
static void even_out(struct include_costs *costs, struct include_graph *graph)
{
    int64_t spent_us = 0;
    int64_t usual_us = 0;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        struct include_node *node = &graph->nodes.items[i];
        const struct pooled_time *pool = pool_of(costs, graph, i);
        node->usual_us = pool ? usual_us_of(pool) : 0;
        spent_us += node->usual_us ? node->self_us : 0;
        usual_us += node->usual_us;
    }
    for (struct include_node *node = graph->nodes.items; node < VECTOR_END(&graph->nodes); node++)
        if (node->usual_us)
            node->self_us = (int64_t)((double)node->usual_us * (double)spent_us / (double)usual_us);
}

/* Where several headers are in the same units, the outermost is billed: its code uses the others' templates.
 */
static void add_late_templates(struct include_costs *costs, struct include_graph *graph, uint32_t unit)
{
    const struct template_origins *origins = &costs->origins;
    map_clear(&costs->nodes_by_signature);
    for (size_t i = 1; i < graph->dominators.order.count; i++) {
        const uint32_t node = graph->dominators.order.items[i];
        const uint64_t signature = unit_set_signature(&origins->files, graph->nodes.items[node].file);
        if (signature && graph->nodes.items[node].traced_parent != NO_INDEX)
            index_intern(&costs->nodes_by_signature, (struct digest){.low = signature}, node);
    }
    size_t count = 0;
    const struct late_template *late = template_origins_late(origins, unit, &count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t node =
            index_get(&costs->nodes_by_signature,
                      (struct digest){.low = unit_set_signature(&origins->templates, late[i].key)});
        if (node != NO_INDEX)
            graph->nodes.items[node].dominated_us += late[i].duration_us;
    }
}

bool include_costs_learn(struct include_costs *costs, const struct include_graph *graph,
                         struct slice templates, uint32_t last_template)
{
    const bool ok =
        template_origins_add_unit(&costs->origins, templates, last_template, end_of_headers_us(graph));
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        struct pooled_time *pool = pool_of(costs, graph, node);
        template_origins_add_file(&costs->origins, graph->nodes.items[node].file);
        if (!pool)
            continue;
        pool->sum_us += graph->nodes.items[node].self_us;
        pool->most_us = max_i64(pool->most_us, graph->nodes.items[node].self_us);
        pool->units++;
    }
    return ok;
}

void include_costs_price(struct include_costs *costs, struct include_graph *graph, uint32_t unit)
{
    struct include_node *nodes = graph->nodes.items;
    even_out(costs, graph);
    add_late_templates(costs, graph, unit);
    for (size_t i = graph->dominators.order.count; i-- > 1;) {
        const uint32_t node = graph->dominators.order.items[i];
        nodes[node].dominated_us += nodes[node].self_us;
        nodes[graph->dominators.nodes.items[node].dominator].dominated_us += nodes[node].dominated_us;
    }
}

void include_costs_release(struct include_costs *costs)
{
    template_origins_release(&costs->origins);
    map_release(&costs->nodes_by_signature);
    map_release(&costs->pools_by_key);
    free(costs->pools.items);
    free(costs->last_pools.items);
}
