#include "analysis/imports.h"

/* Follows the inputs of one compile through aliases, and through compiles that are not selected. It stops at
 * any other step, as a generator that runs again mostly writes what it wrote before. */
static void list_direct(struct imports *imports, uint32_t from, struct index_table *last_walks)
{
    const struct steps *steps = imports->steps;
    const uint32_t unit = steps->nodes[from].unit;
    struct ids *pending = &imports->found;
    for (VECTOR_PUSH(pending, from); pending->count;) {
        const struct step_node *node = &steps->nodes[pending->items[--pending->count]];
        for (uint32_t i = 0; i < node->trigger_count; i++) {
            const uint32_t number = step_input(steps, node, i);
            if (number == NO_INDEX || index_table_get(last_walks, number) == from)
                continue;
            index_table_put(last_walks, number, from);
            const struct step_node *input = &steps->nodes[number];
            if (input->unit != NO_INDEX && input->unit != unit) {
                VECTOR_PUSH(&imports->direct[unit], input->unit);
                VECTOR_PUSH(&imports->imported, input->unit);
            } else if (input->kind == STEP_COMPILE || text_same(input->rule, "phony")) {
                VECTOR_PUSH(pending, number);
            }
        }
    }
}

void imports_open(struct imports *imports, const struct steps *steps, size_t unit_count)
{
    struct index_table last_walks = {0};
    *imports =
        (struct imports){steps, memory_zeroed(unit_count, sizeof *imports->direct), .unit_count = unit_count};
    for (uint32_t node = 0; node < steps->node_count; node++)
        if (steps->nodes[node].unit != NO_INDEX)
            list_direct(imports, node, &last_walks);
    ids_sort_distinct(&imports->imported, 0);
    free(last_walks.items);
}

static void add_direct(struct imports *imports, uint32_t importer, uint32_t walk)
{
    const struct ids *direct = &imports->direct[importer];
    for (size_t i = 0; i < direct->count; i++) {
        if (index_table_get(&imports->last_walks, direct->items[i]) != walk)
            VECTOR_PUSH(&imports->found, direct->items[i]);
        index_table_put(&imports->last_walks, direct->items[i], walk);
    }
}

const struct ids *imports_of(struct imports *imports, uint32_t unit)
{
    imports->found.count = 0;
    add_direct(imports, unit, unit);
    for (size_t i = 0; i < imports->found.count; i++)
        add_direct(imports, imports->found.items[i], unit);
    return &imports->found;
}

void imports_close(struct imports *imports)
{
    for (size_t i = 0; i < imports->unit_count; i++)
        free(imports->direct[i].items);
    free(imports->direct);
    free(imports->imported.items);
    free(imports->last_walks.items);
    free(imports->found.items);
}
