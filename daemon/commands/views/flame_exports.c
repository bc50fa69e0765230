/* The flame graph in the formats of other viewers. */
#include "buildtally/format.h"
#include "commands/coverage.h"
#include "commands/listing.h"
#include "commands/views/export.h"
#include "commands/views/flame.h"
#include "commands/views/output.h"

#include <ctype.h>
#include <inttypes.h>

enum { EXPORTED_FRAMES = 50000, EXPORTED_NAME_BYTES = 1000 };

struct graph {
    struct flame flame;
    struct strings names;
    const char *title;
};

/* Semicolons part the frames and newlines the stacks, and the format has no escapes. */
static void add_folded_name(struct buffer *stack, const char *name)
{
    for (const char *at = name; *at; at++)
        VECTOR_PUSH(stack, (char)(*at == ';' ? ',' : iscntrl((unsigned char)*at) ? ' ' : *at));
}

static void write_folded(FILE *output, const struct graph *graph)
{
    struct buffer stack = {0};
    VECTOR(size_t) ends = {0}; /* By depth: where that frame's name ends in `stack`. */
    VECTOR_PUSH(&ends, 0);
    for (size_t i = 1; i < graph->flame.frame_count; i++) {
        const struct flame_frame *frame = &graph->flame.frames[i];
        ends.count = frame->depth;
        stack.count = ends.items[frame->depth - 1];
        buffer_add_text(&stack, frame->depth > 1 ? ";" : "");
        add_folded_name(&stack, graph->names.items[frame->name]);
        VECTOR_PUSH(&ends, stack.count);
        if (frame->self_us)
            output_format(output, "%s %" PRId64 "\n", buffer_text(&stack), frame->self_us);
    }
    free(stack.items);
    free(ends.items);
}

static void write_samples(FILE *output, const struct flame *flame)
{
    struct ids stack = {0};
    const char *separator = "";
    for (size_t i = 1; i < flame->frame_count; i++) {
        stack.count = flame->frames[i].depth - 1;
        VECTOR_PUSH(&stack, flame->frames[i].name);
        if (!flame->frames[i].self_us)
            continue;
        output_format(output, "%s\n[", separator);
        for (size_t depth = 0; depth < stack.count; depth++)
            output_format(output, "%s%" PRIu32, depth ? "," : "", stack.items[depth]);
        output_put(output, "]");
        separator = ",";
    }
    free(stack.items);
}

static void write_weights(FILE *output, const struct flame *flame)
{
    const char *separator = "";
    for (size_t i = 1; i < flame->frame_count; i++) {
        if (flame->frames[i].self_us) {
            output_format(output, "%s%" PRId64, separator, flame->frames[i].self_us);
            separator = ",";
        }
    }
}

/* A sampled profile, with each stack once and its time as the weight. */
static void write_speedscope(FILE *output, const struct graph *graph)
{
    output_put(output, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                       "\"exporter\":\"buildtally@" BUILDTALLY_VERSION "\",\"name\":");
    output_put_string(output, graph->title);
    output_put(output, ",\"shared\":{\"frames\":[");
    for (size_t i = 0; i < graph->names.count; i++) {
        output_put(output, i ? ",\n{\"name\":" : "\n{\"name\":");
        output_put_string(output, graph->names.items[i]);
        output_put(output, "}");
    }
    output_put(output, "]},\"profiles\":[{\"type\":\"sampled\",\"unit\":\"microseconds\",\"name\":");
    output_put_string(output, graph->title);
    output_format(output, ",\"startValue\":0,\"endValue\":%" PRId64 ",\"samples\":[",
                  graph->flame.frames[0].total_us);
    write_samples(output, &graph->flame);
    output_put(output, "],\n\"weights\":[");
    write_weights(output, &graph->flame);
    output_put(output, "]}]}\n");
}

static void describe(struct query *query, const struct flame *flame)
{
    const int64_t total_us = flame->frames[0].total_us;
    const int64_t frames = (int64_t)flame->frame_count - 1;
    int64_t rest_us = 0;
    for (size_t i = 0; i < flame->frame_count; i++)
        rest_us += flame->frames[i].kind == FRAME_REST ? flame->frames[i].total_us : 0;
    reply_fact(query->reply, "total_us", cell_integer(total_us));
    reply_fact(query->reply, "frames", cell_integer(frames));
    reply_fact(query->reply, "rest_us", cell_integer(rest_us));
    reply_say(query->reply, BLOCK_TEXT, "Exported a flame graph of %s, with %s.", format_time(total_us).text,
              format_plural(frames, "frame").text);
    if (rest_us * 1000 >= total_us && rest_us)
        reply_say(query->reply, BLOCK_NOTE,
                  "%.1f%% of the time is merged into '(smaller frames)'; -n 0 keeps all",
                  percent_of(rest_us, total_us));
}

static bool export_flame(struct query *query, void (*write)(FILE *, const struct graph *))
{
    struct selection selection;
    FILE *output = output_open(query, selection_options_of(query->request), &selection);
    if (!output)
        return false;
    (void)coverage_explain_no_spans(query, &selection);
    struct graph graph = {.flame.is_bottom_up = query_option(query, OPTION_BOTTOM_UP) != NULL,
                          .flame.is_condensed = query_option(query, OPTION_CONDENSED) != NULL,
                          .title = output_title(query, &selection)};
    for (enum flame_root root = 0; root < ROOT_COUNT; root++)
        if (text_same(query_option(query, OPTION_ROOT), flame_root_names[root]))
            graph.flame.root = root;
    const struct flame_limits limits = {row_limit(row_options_of(query->request), EXPORTED_FRAMES),
                                        EXPORTED_NAME_BYTES};
    const bool ok = flames_make(query, &selection, &graph.flame, 1, limits, &graph.names);
    write(output, &graph);
    describe(query, &graph.flame);
    return query_close_output(query, output) && ok;
}

bool export_folded(struct query *query)
{
    return export_flame(query, write_folded);
}

bool export_speedscope(struct query *query)
{
    return export_flame(query, write_speedscope);
}
