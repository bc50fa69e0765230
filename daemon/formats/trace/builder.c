#include "formats/trace/builder.h"

#include "formats/trace/tree.h"

#include <inttypes.h>

enum { MOST_KEPT_BYTES = 32 << 20 };

static const char total_prefix[] = "Total ";

static uint32_t add_text(struct trace *trace, struct slice text, struct digest digest)
{
    const size_t offset = spill_add(&trace->spill, text);
    VECTOR_PUSH(&trace->texts, (struct trace_text){digest, offset, (uint32_t)text.length});
    return (uint32_t)trace->texts.count - 1;
}

static uint32_t intern(struct trace *trace, struct slice text)
{
    if (!text.length)
        return 0;
    const struct digest digest = digest_of(text.bytes, text.length, 0);
    const uint32_t position =
        map_intern(&trace->workspace->texts_by_digest, digest, (uint32_t)trace->texts.count);
    return position < trace->texts.count ? position : add_text(trace, text, digest);
}

static uint32_t intern_string(struct trace *trace, struct json_string string)
{
    return intern(trace, json_text(&trace->workspace->json, string));
}

static size_t held_bytes(const struct trace *trace)
{
    const struct trace_workspace *workspace = trace->workspace;
    const size_t spans = workspace->spare.sources.capacity + workspace->spare.work.capacity;
    return spans * sizeof(struct trace_span) + trace->texts.capacity * sizeof(struct trace_text) +
           trace->totals.capacity * sizeof(struct trace_total) + trace->spill.recent.capacity +
           workspace->window.capacity + workspace->json.scratch.capacity;
}

static void release_thread(struct trace_thread *thread)
{
    free(thread->sources.items);
    free(thread->work.items);
}

static void drop_threads(struct trace *trace)
{
    struct trace_workspace *workspace = trace->workspace;
    for (size_t i = 0; i < trace->threads.count; i++) {
        if (i == 0)
            workspace->spare = trace->threads.items[i];
        else
            release_thread(&trace->threads.items[i]);
        free(workspace->begun_sources.items[i].items);
    }
    trace->threads.count = workspace->begun_sources.count = workspace->recent_thread = 0;
    map_release(&workspace->threads_by_id);
}

void trace_release(struct trace *trace)
{
    struct trace_workspace *workspace = trace->workspace;
    if (workspace) {
        drop_threads(trace);
        release_thread(&workspace->spare);
        map_release(&workspace->texts_by_digest);
        free(workspace->begun_sources.items);
        free(workspace->json.scratch.items);
        free(workspace->window.items);
        free(workspace);
    }
    free(trace->threads.items);
    free(trace->totals.items);
    free(trace->texts.items);
    spill_release(&trace->spill);
    *trace = (struct trace){0};
}

void trace_trim(struct trace *trace)
{
    map_release(&trace->workspace->texts_by_digest);
}

void builder_start(struct trace *trace)
{
    if (trace->workspace) {
        drop_threads(trace);
        if (held_bytes(trace) > MOST_KEPT_BYTES)
            trace_release(trace);
    }
    if (!trace->workspace)
        trace->workspace = memory_zeroed(1, sizeof *trace->workspace);
    map_clear(&trace->workspace->texts_by_digest);
    trace->workspace->flaw = NULL;
    trace->totals.count = trace->texts.count = 0;
    spill_clear(&trace->spill);
    trace->process_name = trace->thread_name = trace->main_file = 0;
    trace->has_source_pairs = false;
    trace->began_us = 0;
    trace->fingerprint = 0;
    add_text(trace, slice_of(""), digest_text(""));
}

static void add_thread(struct trace *trace, int64_t id)
{
    struct trace_workspace *workspace = trace->workspace;
    struct trace_thread thread = workspace->spare;
    workspace->spare = (struct trace_thread){0};
    thread.id = id;
    thread.sources.count = thread.work.count = 0;
    VECTOR_PUSH(&trace->threads, thread);
    VECTOR_PUSH(&workspace->begun_sources, (struct trace_tree){0});
}

static size_t find_thread(struct trace *trace, int64_t id)
{
    struct trace_workspace *workspace = trace->workspace;
    if (!trace->threads.count || trace->threads.items[workspace->recent_thread].id != id) {
        const uint32_t next = (uint32_t)trace->threads.count + 1;
        workspace->recent_thread = map_intern(&workspace->threads_by_id, digest_pair(id, 0), next) - 1;
        if (workspace->recent_thread == trace->threads.count)
            add_thread(trace, id);
    }
    return workspace->recent_thread;
}

/* A sum, so that the order of the events does not matter. */
static void add_to_fingerprint(struct trace *trace, const struct event *event, uint32_t name, uint32_t detail)
{
    const uint64_t facts[] = {(uint64_t)event->pid << 32 ^ (uint64_t)event->tid,
                              (uint64_t)event->ts ^ (uint64_t)event->args.count << 40, (uint64_t)event->dur,
                              trace->texts.items[name].digest.low +
                                  3 * trace->texts.items[detail].digest.low};
    trace->fingerprint += XXH3_64bits(facts, sizeof facts);
}

/* These return the event's flaw, or NULL. */

static const char *check_time(int64_t time_us)
{
    if (time_us >= 0)
        return time_us <= TRACE_MAX_TIME_US ? NULL : "a time is over the limit of 12 days";
    return time_us == EVENT_NO_TIME ? "an event lacks its 'ts' or 'dur'" : "a time is negative";
}

static const char *add_total(struct trace *trace, const struct event *event, struct slice name)
{
    const size_t skipped = strlen(total_prefix);
    const uint32_t text = intern(trace, (struct slice){name.bytes + skipped, name.length - skipped});
    VECTOR_PUSH(&trace->totals, (struct trace_total){text, event->dur, event->args.count});
    add_to_fingerprint(trace, event, text, 0);
    if (event->args.count < 0 || event->args.count > TRACE_MAX_TIME_US)
        return "a total has an impossible count";
    return check_time(event->dur);
}

static const char *end_source(struct trace *trace, size_t thread, int64_t end_us)
{
    struct trace_tree *begun = &trace->workspace->begun_sources.items[thread];
    if (!begun->count || begun->items[begun->count - 1].start_us > end_us)
        return "a Source event ends before it begins";
    struct trace_span span = begun->items[--begun->count];
    span.duration_us = end_us - span.start_us;
    VECTOR_PUSH(&trace->threads.items[thread].sources, span);
    trace->has_source_pairs = true;
    return NULL;
}

static const char *add_span(struct trace *trace, const struct event *event, char phase, struct slice name)
{
    const char *flaw = check_time(event->ts);
    flaw = flaw || phase != 'X' ? flaw : check_time(event->dur);
    if (flaw || trace->workspace->flaw)
        return flaw;
    const size_t position = find_thread(trace, event->tid);
    if (position >= TRACE_MAX_THREADS)
        return "there are more threads than the limit of 65,536";

    struct trace_thread *thread = &trace->threads.items[position];
    struct trace_tree *tree = slice_is(name, "Source") ? &thread->sources : &thread->work;
    const bool names_main_file = event->args.file.length && !trace->main_file && slice_is(name, "Frontend");
    const uint32_t name_text = intern(trace, name);
    const uint32_t detail = intern_string(trace, event->args.detail);
    if (names_main_file)
        trace->main_file = intern_string(trace, event->args.file);
    add_to_fingerprint(trace, event, name_text, detail);
    if (phase == 'e')
        return end_source(trace, position, event->ts);
    tree = phase == 'b' ? &trace->workspace->begun_sources.items[position] : tree;
    VECTOR_PUSH(tree, (struct trace_span){event->ts, event->dur, name_text, detail, 0, 0});
    return NULL;
}

static void add_metadata(struct trace *trace, const struct event *event, struct slice name)
{
    if (!trace->process_name && slice_is(name, "process_name"))
        trace->process_name = intern_string(trace, event->args.name);
    else if (!trace->thread_name && slice_is(name, "thread_name"))
        trace->thread_name = intern_string(trace, event->args.name);
}

static const char *add_event(struct trace *trace, const struct event *event)
{
    const struct slice letters = json_text(&trace->workspace->json, event->phase);
    const char phase = *(letters.length == 1 ? letters.bytes : "");
    const struct slice name = json_text(&trace->workspace->json, event->name);
    if (phase == 'X' && slice_starts(name, total_prefix))
        return add_total(trace, event, name);
    if (phase == 'X' || ((phase == 'b' || phase == 'e') && slice_is(name, "Source")))
        return add_span(trace, event, phase, name);
    if (phase == 'M')
        add_metadata(trace, event, name);
    return NULL;
}

void builder_add(struct trace *trace, const struct event *event, int64_t offset)
{
    const char *flaw = add_event(trace, event);
    flaw = event->has_wrong_type ? "an event has a value of the wrong type" : flaw;
    if (flaw && !trace->workspace->flaw) {
        trace->workspace->flaw = flaw;
        trace->workspace->flaw_offset = offset;
    }
}

static bool is_from_llvm(const struct trace *trace)
{
    const char *program = trace_text(trace, trace->process_name);
    const struct slice stem = {program, strcspn(program, "-.")};
    return trace->totals.count || strstr(program, "clang") || strstr(program, "lld") ||
           slice_is(stem, "opt") || slice_is(stem, "llc");
}

bool builder_finish(struct trace *trace, struct error *err)
{
    const struct trace_workspace *workspace = trace->workspace;
    if (!spill_finish(&trace->spill, err))
        return false;
    if (!is_from_llvm(trace))
        return error_set(err, ERROR_NOT_TRACE, "the trace was not written by clang or another LLVM tool");
    if (workspace->flaw)
        return error_set(err, ERROR_BAD_INPUT, "byte %" PRId64 ": %s", workspace->flaw_offset,
                         workspace->flaw);
    for (size_t i = 0; i < trace->threads.count; i++) {
        struct trace_thread *thread = &trace->threads.items[i];
        if (workspace->begun_sources.items[i].count)
            return error_set(err, ERROR_BAD_INPUT, "a Source event begins and never ends");
        if (tree_arrange(&thread->sources) > TRACE_MAX_DEPTH || tree_arrange(&thread->work) > TRACE_MAX_DEPTH)
            return error_set(err, ERROR_BAD_INPUT, "spans nest deeper than the limit of %d", TRACE_MAX_DEPTH);
    }
    trace->fingerprint += digest_pair(trace->began_us, 0).low;
    return true;
}

uint32_t trace_find_text(const struct trace *trace, const char *text)
{
    return trace->workspace ? map_get(&trace->workspace->texts_by_digest, digest_text(text)) : 0;
}

const struct trace_total *trace_total(const struct trace *trace, const char *name)
{
    const uint32_t text = trace_find_text(trace, name);
    for (size_t i = 0; text && i < trace->totals.count; i++)
        if (trace->totals.items[i].name == text)
            return &trace->totals.items[i];
    return NULL;
}
