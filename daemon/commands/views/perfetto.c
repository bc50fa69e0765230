/* `export perfetto`: the build's steps on a timeline, with each compile's spans inside its step. It is
 * Chrome's trace format with complete events only, as viewers put the begin and end pairs of clang 19 on a
 * track of their own or drop them. */
#include "analysis/flame/span_tree.h"
#include "base/map.h"
#include "buildtally/format.h"
#include "commands/advice/timeline.h"
#include "commands/coverage.h"
#include "commands/listing.h"
#include "commands/views/export.h"
#include "commands/views/frame_names.h"
#include "commands/views/output.h"

#include <inttypes.h>

enum {
    EXPORTED_SPANS = 1000000,
    EXPORTED_NAME_BYTES = 300,
    MOST_CACHED_BYTES = 16 << 20,
    LENGTH_CLASSES = 64
};

struct writer {
    const struct database *database;
    FILE *output;
    struct span_tree tree;
    int64_t least_us; /* Shorter spans are left out. */
    int64_t events, spans;
    uint32_t process, last_track;

    struct buffer names; /* As JSON, each ended by a NUL. */
    struct map name_offsets;
};

static void load_spans(struct writer *writer, const struct state_entry *entry)
{
    const struct packed packed = store_all_spans(writer->database->store, entry->compile.id);
    if (!span_tree_read(&writer->tree, &packed))
        store_report_damage(writer->database->store);
}

/* The least power of two that leaves at most `limit` spans. */
static int64_t choose_least_us(struct writer *writer, const struct selection *selection, int64_t limit)
{
    int64_t counts[LENGTH_CLASSES] = {0};
    for (size_t i = 0; i < selection_size(selection); i++) {
        load_spans(writer, selection_at(selection, i));
        const struct nested_span *spans = writer->tree.spans.items;
        for (size_t j = 1; j < writer->tree.spans.count; j++)
            counts[63 - __builtin_clzll((uint64_t)(spans[j].end_us - spans[j].start_us) | 1)]++;
    }
    for (int power = LENGTH_CLASSES - 3; power >= 0; power--)
        if ((limit -= counts[power]) < 0)
            return INT64_C(2) << power;
    return 1;
}

static void begin_event(struct writer *writer, const char *phase, uint32_t track)
{
    output_format(writer->output, "%s\n{\"ph\":\"%s\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32,
                  writer->events++ ? "," : "", phase, writer->process, track);
}

static void put_label(struct writer *writer, const char *what, uint32_t track, const char *label)
{
    begin_event(writer, "M", track);
    output_format(writer->output, ",\"name\":\"%s\",\"args\":{\"name\":", what);
    output_put_string(writer->output, label);
    output_put(writer->output, "}}");
}

static uint32_t add_track(struct writer *writer, const char *owner, const char *noun, uint32_t number)
{
    struct arena arena = {0};
    put_label(writer, "thread_name", ++writer->last_track,
              arena_format(&arena, "%s%s %" PRIu32, owner, noun, number));
    arena_release(&arena);
    return writer->last_track;
}

static void put_name(struct writer *writer, struct frame frame)
{
    const struct digest key = digest_pair((uint64_t)frame.event << 8 | frame.kind, frame.key);
    if (writer->names.count > MOST_CACHED_BYTES) {
        writer->names.count = 0;
        map_clear(&writer->name_offsets);
    }
    const size_t offset = map_intern(&writer->name_offsets, key, (uint32_t)writer->names.count + 1) - 1;
    if (offset == writer->names.count) {
        struct arena arena = {0};
        const char *name = frame_name(frame, writer->database, NULL, &arena);
        json_append_text(&writer->names, frame_name_cut(name, EXPORTED_NAME_BYTES, &arena));
        VECTOR_PUSH(&writer->names, '\0');
        arena_release(&arena);
    }
    output_put(writer->output, writer->names.items + offset);
}

/* A span goes by its subject, and the event is its category. A function is named where its work begins, and
 * the passes inside that go by their own names. */
static struct frame frame_of_span(const struct span_tree *tree, const struct nested_span *span)
{
    const struct nested_span *parent = &tree->spans.items[span->parent];
    if (span->span_kind == SPAN_OTHER)
        return frame_of(FRAME_TASK, span->event, span->key);
    if (span->span_kind != SPAN_FUNCTION)
        return frame_of(span->span_kind == SPAN_HEADER ? FRAME_HEADER : FRAME_TEMPLATE, 0, span->key);
    const bool begins_function =
        span->key && (parent->span_kind != SPAN_FUNCTION || parent->key != span->key);
    return begins_function ? frame_of(FRAME_FUNCTION, 0, span->key) : frame_of(FRAME_PASS, span->event, 0);
}

static void begin_slice(struct writer *writer, uint32_t track, int64_t start_us, int64_t end_us)
{
    begin_event(writer, "X", track);
    output_format(writer->output, ",\"ts\":%" PRId64 ",\"dur\":%" PRId64 ",\"name\":", start_us,
                  end_us - start_us);
}

static void put_spans(struct writer *writer, const struct placed_step *job, uint32_t track)
{
    load_spans(writer, job->entry);
    const struct nested_span *spans = writer->tree.spans.items;
    uint32_t thread = 0;
    for (const struct nested_span *span = spans + 1; span < spans + writer->tree.spans.count; span++) {
        const int64_t shift_us = job->compile_start_us - spans[1].start_us;
        const int64_t end_us = min_i64(span->end_us + shift_us, job->end_us);
        if (span->end_us - span->start_us < writer->least_us || span->depth > VIEW_MAX_DEPTH ||
            span->start_us + shift_us >= end_us)
            continue;
        if (span->thread != thread)
            track = add_track(writer, job->name, ", thread", thread = span->thread);
        begin_slice(writer, track, span->start_us + shift_us, end_us);
        put_name(writer, frame_of_span(&writer->tree, span));
        output_put(writer->output, ",\"cat\":");
        put_name(writer, frame_of(FRAME_PASS, span->event, 0));
        output_put(writer->output, "}");
        writer->spans++;
    }
}

static void put_jobs(struct writer *writer, const struct placed_steps *jobs, const char *title)
{
    const uint32_t first_track = writer->last_track + 1;
    if (!jobs->count)
        return;
    writer->process++;
    put_label(writer, "process_name", first_track, title);
    for (uint32_t lane = 0; lane < jobs->lanes; lane++)
        add_track(writer, "", "job", lane + 1);
    for (const struct placed_step *job = jobs->items; job < VECTOR_END(jobs); job++) {
        begin_slice(writer, first_track + job->lane, job->start_us, job->end_us);
        output_put_string(writer->output, job->name);
        output_format(writer->output, ",\"cat\":\"%s\"}", step_kind_names[job->kind]);
        if (job->entry)
            put_spans(writer, job, first_track + job->lane);
    }
}

static void describe(struct query *query, const struct writer *writer, const struct schedule *schedule)
{
    const int64_t steps = (int64_t)(schedule->run.count + schedule->others.count);
    reply_fact(query->reply, "steps", cell_integer(steps));
    reply_fact(query->reply, "spans", cell_integer(writer->spans));
    reply_say(query->reply, BLOCK_TEXT, "Exported a timeline of %s, with %s.",
              format_plural(steps, "step").text, format_plural(writer->spans, "span").text);
    if (schedule->others.count)
        reply_say(query->reply, BLOCK_NOTE, "the traces' own clocks place %s that %s",
                  format_plural((int64_t)schedule->others.count, "step").text,
                  schedule->run.count ? "another run of ninja made" : "no log of ninja's tells of");
    if (writer->least_us > 1)
        reply_say(query->reply, BLOCK_NOTE,
                  "spans under %s are left out; narrow it with --in, or keep all with -n 0",
                  format_time(writer->least_us).text);
}

bool export_perfetto(struct query *query)
{
    struct selection selection;
    FILE *output = output_open(query, selection_options_of(query->request), &selection);
    if (!output)
        return false;
    (void)coverage_explain_no_spans(query, &selection);
    const struct schedule schedule = timeline_schedule(&selection, query->arena);
    const char *title = output_title(query, &selection);
    struct writer writer = {.database = selection.database, .output = output};
    writer.least_us =
        choose_least_us(&writer, &selection, row_limit(row_options_of(query->request), EXPORTED_SPANS));
    output_put(output, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
    put_jobs(&writer, &schedule.run, title);
    put_jobs(&writer, &schedule.others,
             schedule.run.count ? arena_format(query->arena, "%s, other runs", title) : title);
    output_put(output, "\n]}\n");
    describe(query, &writer, &schedule);
    span_tree_release(&writer.tree);
    free(writer.names.items);
    map_release(&writer.name_offsets);
    return query_close_output(query, output);
}
