#include "commands/advice/include_costs.h"

#include "commands/advice/include_graph.h"

/* NULL for the project's own files, whose cost may well depend on who includes them. */
static struct pooled_time *pool_of(struct include_costs *costs, const struct include_graph *graph,
                                   uint32_t node)
{
    if (!node || include_graph_file(graph, node)->is_project)
        return NULL;
    const struct digest key = digest_pair(graph->search.flags, graph->nodes.items[node].file);
    const uint32_t position = map_intern(&costs->pools_by_key, key, (uint32_t)costs->pools.count + 1);
    VECTOR_EXTEND(&costs->pools, position);
    return &costs->pools.items[position - 1];
}

static int64_t end_of_headers_us(const struct include_graph *graph)
{
    int64_t end_us = 0;
    for (size_t i = 0; i < graph->nodes.count; i++)
        end_us = max_i64(end_us, graph->nodes.items[i].end_us);
    return end_us;
}

/* On a busy machine, a wait for the core lands on whichever header is open. So the unit's time in other
 * people's headers is shared out among them by what they usually cost. */
static void even_out(struct include_costs *costs, struct include_graph *graph)
{
    int64_t spent_us = 0;
    int64_t usual_us = 0;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        struct include_node *node = &graph->nodes.items[i];
        const struct pooled_time *pool = pool_of(costs, graph, i);
        node->self_us = max_i64(node->self_us, 0);
        node->usual_us = pool && pool->units ? pool->sum_us / pool->units : 0;
        spent_us += node->usual_us ? node->self_us : 0;
        usual_us += node->usual_us;
    }
    for (struct include_node *node = graph->nodes.items; node < VECTOR_END(&graph->nodes); node++)
        if (node->usual_us)
            node->self_us = (int64_t)((double)node->usual_us * (double)spent_us / (double)usual_us);
}

/* Of headers that always come together, the outermost has the code that uses the others' templates. */
static void add_deferred(struct include_costs *costs, struct include_graph *graph,
                         const struct state_entry *unit)
{
    const struct deferred *deferred = &costs->deferred;
    map_clear(&costs->nodes_by_signature);
    for (size_t i = 1; i < graph->dominators.order.count; i++) {
        const uint32_t node = graph->dominators.order.items[i];
        const uint64_t signature = deferred_signature(&deferred->files, graph->nodes.items[node].file);
        if (signature && graph->nodes.items[node].traced_parent)
            map_intern(&costs->nodes_by_signature, (struct digest){.low = signature}, node + 1);
    }
    size_t count = 0;
    const struct late_template *late = deferred_templates(deferred, unit->compile.id, &count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t node =
            map_get(&costs->nodes_by_signature,
                    (struct digest){.low = deferred_signature(&deferred->templates, late[i].key)});
        if (node)
            graph->nodes.items[node - 1].dominated_us += late[i].duration_us;
    }
}

void include_costs_learn(struct include_costs *costs, const struct include_graph *graph,
                         const struct state_entry *unit)
{
    deferred_add_unit(&costs->deferred, graph->directives.database->store, unit->compile.id,
                      end_of_headers_us(graph));
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        struct pooled_time *pool = pool_of(costs, graph, node);
        deferred_add_file(&costs->deferred, graph->nodes.items[node].file);
        if (pool)
            *pool = (struct pooled_time){pool->sum_us + max_i64(graph->nodes.items[node].self_us, 0),
                                         pool->units + 1};
    }
}

void include_costs_price(struct include_costs *costs, struct include_graph *graph,
                         const struct state_entry *unit)
{
    struct include_node *nodes = graph->nodes.items;
    even_out(costs, graph);
    add_deferred(costs, graph, unit);
    for (size_t i = graph->dominators.order.count; i-- > 1;) {
        const uint32_t node = graph->dominators.order.items[i];
        nodes[node].dominated_us += nodes[node].self_us;
        nodes[graph->dominators.nodes.items[node].dominator].dominated_us += nodes[node].dominated_us;
    }
}

void include_costs_release(struct include_costs *costs)
{
    deferred_release(&costs->deferred);
    map_release(&costs->nodes_by_signature);
    map_release(&costs->pools_by_key);
    free(costs->pools.items);
}
