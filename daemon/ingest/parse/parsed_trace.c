#include "ingest/parse/parsed_trace.h"

#include "buildtally/file.h"
#include "formats/resolver.h"
#include "ingest/parse/phases.h"
#include "model/events.h"
#include "model/symbol/symbol.h"

/* A trace with more texts frees its tables at once, to make room for naming and packing. */
enum { MOST_TEXTS_KEPT = 100000 };

static struct slice text_slice(const struct trace *trace, uint32_t text)
{
    return (struct slice){trace_text(trace, text), trace->texts.items[text].length};
}

static uint32_t add_name(struct parsed_trace *parsed, enum span_kind span_kind, struct slice text,
                         struct digest digest)
{
    VECTOR_PUSH(&parsed->names, (struct parsed_name){text, digest, span_kind, 0});
    return (uint32_t)parsed->names.count;
}

static uint32_t name_text(struct parsed_trace *parsed, enum span_kind span_kind, uint32_t text)
{
    uint32_t *name = &parsed->texts.items[text].names[span_kind];
    if (!*name && (text || span_kind != SPAN_OTHER))
        *name = add_name(parsed, span_kind, text_slice(&parsed->trace, text),
                         parsed->trace.texts.items[text].digest);
    return *name;
}

static enum event_kind kind_of(struct parsed_trace *parsed, uint32_t text)
{
    struct parsed_text *known = &parsed->texts.items[text];
    if (!known->kind)
        known->kind = event_kind(trace_text(&parsed->trace, text));
    return known->kind;
}

static uint32_t name_function(struct parsed_trace *parsed, struct slice symbol, const char *unit)
{
    const bool is_unit_helper = slice_starts(symbol, "__cxx_global_") || slice_starts(symbol, "_GLOBAL__") ||
                                slice_starts(symbol, "__tls_init") || slice_starts(symbol, ".omp");
    symbol = symbol_identity(symbol);
    if (is_unit_helper)
        symbol = slice_of(arena_format(&parsed->arena, "%.*s [%.*s]", (int)symbol.length, symbol.bytes,
                                       (int)path_stem(unit).length, unit));
    return add_name(parsed, SPAN_FUNCTION, symbol, digest_of(symbol.bytes, symbol.length, 0));
}

/* `list` is "f", "even, odd" or "f0, f1, ..., f13". */
static uint32_t name_component(struct parsed_trace *parsed, struct slice list, const char *unit)
{
    if (!memchr(list.bytes, ',', list.length))
        return list.length ? name_function(parsed, list, unit) : 0;
    const size_t head = parsed->members.count;
    const char *end = list.bytes + list.length;
    VECTOR_PUSH(&parsed->members, 0);
    for (const char *at = list.bytes; at < end;) {
        const char *comma = memmem(at, (size_t)(end - at), ", ", 2);
        const struct slice symbol = {at, (size_t)((comma ? comma : end) - at)};
        if (symbol.length && !slice_is(symbol, "...")) {
            const uint32_t name = name_function(parsed, symbol, unit);
            VECTOR_PUSH(&parsed->members, name);
            parsed->members.items[head]++;
        }
        at = comma ? comma + 2 : end;
    }
    return PARSED_COMPONENT | (uint32_t)head;
}

static uint32_t name_subject(struct parsed_trace *parsed, uint32_t text, const char *unit)
{
    static const char loop_of[] = " in function ";
    uint32_t *name = &parsed->texts.items[text].names[SPAN_FUNCTION];
    if (*name || !text)
        return *name;
    const struct slice detail = text_slice(&parsed->trace, text);
    const char *loop_end = slice_starts(detail, "loop ") ? strstr(detail.bytes, loop_of) : NULL;
    if (detail.bytes[0] == '(' && detail.bytes[detail.length - 1] == ')')
        *name = name_component(parsed, (struct slice){detail.bytes + 1, detail.length - 2}, unit);
    else
        *name = name_function(parsed, loop_end ? slice_of(loop_end + strlen(loop_of)) : detail, unit);
    return *name;
}

/* Before clang 19 a loop is named by its block, which looks like a C function. */
static bool names_function(const struct parsed_trace *parsed, const struct parsed_frame *parent,
                           uint32_t text)
{
    const struct slice detail = text_slice(&parsed->trace, text);
    if (!parent->is_in_pass || text == parent->module || slice_is(detail, "[module]") ||
        slice_starts(detail, "<"))
        return false;
    return !parent->is_in_loop || slice_starts(detail, "_Z") || slice_starts(detail, "?") ||
           slice_starts(detail, "loop ");
}

/* Passes that are named in prose have no Total record. */
static void count_prose_pass(struct parsed_trace *parsed, uint32_t text, int64_t duration_us)
{
    if (!parsed->texts.items[text].record) {
        const bool is_pass = !event_is_container(trace_text(&parsed->trace, text));
        const uint32_t name = name_text(parsed, SPAN_PASS, text);
        VECTOR_PUSH(&parsed->records,
                    (struct record){.event = name, .is_pass = is_pass, .is_from_spans = true});
        parsed->texts.items[text].record = (uint32_t)parsed->records.count;
    }
    struct record *record = &parsed->records.items[parsed->texts.items[text].record - 1];
    record->duration_us += duration_us;
    record->count++;
}

/* Names the span's subject, and returns its span kind. `frame` starts as its parent's. */
static enum span_kind classify_span(struct parsed_trace *parsed, struct trace_span *span,
                                    struct parsed_frame *frame, const char *unit)
{
    const struct parsed_frame parent = *frame;
    const enum event_kind kind = kind_of(parsed, span->name);
    const uint32_t detail = span->detail;
    if (kind == EVENT_KIND_TEMPLATE) {
        span->detail = name_text(parsed, SPAN_TEMPLATE, detail);
        return SPAN_TEMPLATE;
    }
    if (kind == EVENT_KIND_FUNCTION) {
        frame->is_in_pass = true;
        span->detail = name_subject(parsed, detail, unit);
    } else if (kind == EVENT_KIND_RUN_PASS) {
        span->name = detail ? detail : span->name;
        span->detail = 0;
        count_prose_pass(parsed, span->name, span->duration_us);
    } else if (kind == EVENT_KIND_PASS || kind == EVENT_KIND_LOOP_PASSES ||
               (kind == EVENT_KIND_MAYBE_PASS && parent.is_in_backend && detail)) {
        parsed->texts.items[span->name].is_pass = true;
        frame->module = parent.is_in_pass ? parent.module : detail;
        frame->is_in_pass = true;
        frame->is_in_loop |= kind == EVENT_KIND_LOOP_PASSES;
        span->detail = names_function(parsed, &parent, detail) ? name_subject(parsed, detail, unit) : 0;
    } else {
        frame->is_in_backend |= kind == EVENT_KIND_BACKEND;
        frame->is_in_module |= kind == EVENT_KIND_MODULE;
        if (kind == EVENT_KIND_MODULE && !parsed->main_file && detail)
            parsed->main_file = trace_text(&parsed->trace, detail);
        span->detail = name_text(parsed, SPAN_OTHER, detail);
        return SPAN_OTHER;
    }
    return SPAN_FUNCTION;
}

static void classify_work(struct parsed_trace *parsed, struct trace_tree *tree, const char *unit)
{
    const bool is_link = parsed->compile.kind == COMPILE_LINK;
    VECTOR_RESERVE(&parsed->frames, 1);
    parsed->frames.items[0] = (struct parsed_frame){.is_in_backend = is_link};
    for (size_t i = 0; i < tree->count; i++) {
        struct trace_span *span = &tree->items[i];
        VECTOR_RESERVE(&parsed->frames, (size_t)span->depth + 2);
        const struct parsed_frame *parent = &parsed->frames.items[span->depth];
        struct parsed_frame *frame = &parsed->frames.items[span->depth + 1];
        *frame = *parent;
        parsed_trace_limit_memory(parsed);
        span->scratch = classify_span(parsed, span, frame, unit);
        span->name = name_text(parsed, SPAN_PASS, span->name);
        span->depth = frame->depths[span->scratch]++;
        if (is_link && !parent->is_in_pass && !parent->is_in_module &&
            (frame->is_in_pass || frame->is_in_module))
            parsed->compile.backend_us += span->duration_us;
    }
}

static void classify_sources(struct parsed_trace *parsed, struct trace_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        struct trace_span *span = &tree->items[i];
        parsed->is_windows = parsed->is_windows || path_is_windows(trace_text(&parsed->trace, span->detail));
        span->scratch = SPAN_HEADER;
        span->name = 0;
        span->detail = name_text(parsed, SPAN_HEADER, span->detail);
    }
}

static void classify_totals(struct parsed_trace *parsed)
{
    for (size_t i = 0; i < parsed->trace.totals.count; i++) {
        const struct trace_total *total = &parsed->trace.totals.items[i];
        const bool is_pass =
            (parsed->texts.items[total->name].is_pass || kind_of(parsed, total->name) == EVENT_KIND_PASS) &&
            !event_is_container(trace_text(&parsed->trace, total->name));
        const uint32_t name = name_text(parsed, SPAN_PASS, total->name);
        VECTOR_PUSH(&parsed->records,
                    (struct record){name, is_pass, false, total->duration_us, total->count});
    }
}

void parsed_trace_classify(struct parsed_trace *parsed, const char *unit)
{
    struct trace *trace = &parsed->trace;
    arena_release(&parsed->arena);
    parsed->names.count = parsed->texts.count = parsed->records.count = parsed->members.count = 0;
    parsed->content = phases_from_totals(trace, &parsed->compile) ? CONTENT_COMPILE : CONTENT_PREPROCESS;
    if (parsed->content != CONTENT_COMPILE)
        return;
    /* Debian's process is plain `clang`, and only its thread bears the version. */
    const bool thread_says_more = strpbrk(trace_text(trace, trace->thread_name), "0123456789") != NULL;
    parsed->tool = trace_text(trace, thread_says_more ? trace->thread_name : trace->process_name);
    parsed->is_windows = text_ends(parsed->tool, ".exe");
    parsed->main_file = trace->main_file ? trace_text(trace, trace->main_file) : NULL;
    VECTOR_EXTEND(&parsed->texts, trace->texts.count);
    for (size_t i = 0; i < trace->threads.count; i++) {
        classify_sources(parsed, &trace->threads.items[i].sources);
        classify_work(parsed, &trace->threads.items[i].work, unit);
    }
    classify_totals(parsed);
    phases_from_spans(trace, &parsed->compile);
    if (parsed->compile.kind == COMPILE_LINK)
        parsed->main_file = NULL;
    if (parsed->texts.count > MOST_TEXTS_KEPT) {
        trace_trim(trace);
        free(parsed->texts.items);
        parsed->texts.items = NULL;
        parsed->texts.count = parsed->texts.capacity = 0;
    }
}

void parsed_trace_keep_packed(struct parsed_trace *parsed)
{
    struct parsed_trace kept = {.compile = parsed->compile, .packed = parsed->packed};
    memcpy(kept.values, parsed->values, sizeof kept.values);
    trace_release(&parsed->trace);
    arena_release(&parsed->arena);
    free(parsed->names.items);
    free(parsed->texts.items);
    free(parsed->frames.items);
    free(parsed->records.items);
    free(parsed->members.items);
    *parsed = kept;
}

void parsed_trace_release(struct parsed_trace *parsed)
{
    parsed_trace_keep_packed(parsed);
    for (size_t span_kind = 0; span_kind < SPAN_KIND_COUNT; span_kind++)
        free(parsed->values[span_kind].items);
    *parsed = (struct parsed_trace){0};
}
