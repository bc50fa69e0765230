#include "model/step_pack.h"

#include "model/bits.h"

/* docs/schema.md describes the layout. */
enum { LAYOUT = 1, MS = 1000, NAME_ORDER = 2, START_ORDER = 4, DURATION_ORDER = 9, INPUT_ORDER = 1 };

/* With room for so many numbers. */
static struct bit_writer begin_writing(struct buffer *out, size_t numbers)
{
    VECTOR_RESERVE(out, 1 + (numbers + 1) * BITS_MOST_BYTES);
    out->items[0] = LAYOUT;
    return (struct bit_writer){.next = out->items + 1};
}

static void end_writing(struct bit_writer *writer, struct buffer *out)
{
    bits_finish(writer);
    out->count = (size_t)(writer->next - out->items);
}

static struct bit_reader begin_reading(struct slice bytes)
{
    struct bit_reader reader = {(const uint8_t *)bytes.bytes, bytes.length, 8};
    if (!bytes.length || bytes.bytes[0] != LAYOUT)
        bits_fail(&reader);
    return reader;
}

static void put_difference(struct bit_writer *writer, uint32_t number, uint32_t *last, uint32_t order)
{
    bits_put(writer, bits_fold_sign((int64_t)number - *last), order);
    *last = number;
}

static uint32_t get_difference(struct bit_reader *reader, uint32_t *last, uint32_t order)
{
    return *last += (uint32_t)bits_unfold_sign(bits_get(reader, order));
}

static uint32_t get_at_most(struct bit_reader *reader, uint32_t most, uint32_t order)
{
    const uint64_t number = bits_get(reader, order);
    if (number > most)
        bits_fail(reader);
    return number > most ? 0 : (uint32_t)number;
}

void pack_steps(const struct packed_steps *steps, struct buffer *out)
{
    struct bit_writer writer = begin_writing(out, steps->count * 4);
    uint32_t output = 0;
    int64_t start_us = 0;
    for (const struct packed_step *step = steps->items; step < VECTOR_END(steps); step++) {
        put_difference(&writer, step->output, &output, NAME_ORDER);
        bits_put(&writer, step->kind, 0);
        bits_put(&writer, (uint64_t)(step->start_us - start_us) / MS, START_ORDER);
        bits_put(&writer, (uint64_t)(step->end_us - step->start_us) / MS, DURATION_ORDER);
        start_us = step->start_us;
    }
    end_writing(&writer, out);
}

bool unpack_steps(struct slice bytes, struct packed_steps *steps)
{
    struct bit_reader reader = begin_reading(bytes);
    uint32_t output = 0;
    uint32_t start_ms = 0;
    for (steps->count = 0; !bits_ended(&reader);) {
        struct packed_step step = {.output = get_difference(&reader, &output, NAME_ORDER)};
        step.kind = (enum step_kind)get_at_most(&reader, STEP_KIND_COUNT - 1, 0);
        start_ms += get_at_most(&reader, INT32_MAX - start_ms, START_ORDER);
        step.start_us = (int64_t)start_ms * MS;
        step.end_us = step.start_us + (int64_t)get_at_most(&reader, INT32_MAX, DURATION_ORDER) * MS;
        VECTOR_PUSH(steps, step);
    }
    return !bits_failed(&reader);
}

void pack_graph(const struct packed_graph *graph, struct buffer *out)
{
    struct bit_writer writer = begin_writing(out, graph->nodes.count * 5 + graph->inputs.count);
    struct packed_node last = {0};
    uint32_t last_input = 0;
    size_t next_input = 0;
    for (const struct packed_node *node = graph->nodes.items; node < VECTOR_END(&graph->nodes); node++) {
        put_difference(&writer, node->output, &last.output, NAME_ORDER);
        put_difference(&writer, node->rule, &last.rule, 0);
        bits_put(&writer, node->kind, 0);
        bits_put(&writer, node->trigger_count, 0);
        bits_put(&writer, node->input_count - node->trigger_count, 0);
        for (uint32_t i = 0; i < node->input_count; i++) {
            const uint32_t input = graph->inputs.items[next_input++];
            bits_put(&writer, input == NO_INDEX ? 0 : 1 + bits_fold_sign((int64_t)input - last_input),
                     INPUT_ORDER);
            last_input = input == NO_INDEX ? last_input : input;
        }
    }
    end_writing(&writer, out);
}

static void unpack_inputs(struct bit_reader *reader, uint32_t count, uint32_t *last, struct ids *inputs)
{
    for (uint32_t i = 0; i < count && !bits_failed(reader); i++) {
        const uint64_t code = bits_get(reader, INPUT_ORDER);
        *last += code ? (uint32_t)bits_unfold_sign(code - 1) : 0;
        VECTOR_PUSH(inputs, code ? *last : NO_INDEX);
    }
}

bool unpack_graph(struct slice bytes, struct packed_graph *graph)
{
    struct bit_reader reader = begin_reading(bytes);
    struct packed_node last = {0};
    uint32_t last_input = 0;
    for (graph->nodes.count = graph->inputs.count = 0; !bits_ended(&reader);) {
        struct packed_node node = {.output = get_difference(&reader, &last.output, NAME_ORDER)};
        node.rule = get_difference(&reader, &last.rule, 0);
        node.kind = (enum step_kind)get_at_most(&reader, STEP_KIND_COUNT - 1, 0);
        node.trigger_count = get_at_most(&reader, INT32_MAX, 0);
        node.input_count = node.trigger_count + get_at_most(&reader, INT32_MAX, 0);
        unpack_inputs(&reader, node.input_count, &last_input, &graph->inputs);
        VECTOR_PUSH(&graph->nodes, node);
    }
    for (size_t i = 0; i < graph->inputs.count; i++)
        if (graph->inputs.items[i] != NO_INDEX && graph->inputs.items[i] >= graph->nodes.count)
            return false;
    return !bits_failed(&reader);
}

void packed_graph_release(struct packed_graph *graph)
{
    free(graph->nodes.items);
    free(graph->inputs.items);
}
