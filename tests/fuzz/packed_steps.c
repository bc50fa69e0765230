/* The stored steps of a run, and a stored graph. */
#include "fuzz.h"

#include "model/step_pack.h"

static void check_steps(struct slice bytes, struct buffer *packed)
{
    struct packed_steps steps = {0};
    if (unpack_steps(bytes, &steps)) {
        const size_t count = steps.count;
        pack_steps(&steps, packed);
        require(unpack_steps(buffer_slice(packed), &steps) && steps.count == count);
    }
    free(steps.items);
}

static void check_graph(struct slice bytes, struct buffer *packed)
{
    struct packed_graph graph = {0};
    if (unpack_graph(bytes, &graph)) {
        const size_t input_count = graph.inputs.count;
        pack_graph(&graph, packed);
        require(unpack_graph(buffer_slice(packed), &graph) && graph.inputs.count == input_count);
    }
    packed_graph_release(&graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer packed = {0};
    check_steps((struct slice){(const char *)data, size}, &packed);
    check_graph((struct slice){(const char *)data, size}, &packed);
    free(packed.items);
    return 0;
}
