#include "ingest/draft.h"

#include "buildtally/file.h"
#include "formats/resolver.h"
#include "ingest/phases.h"
#include "model/events.h"

/* The tables of a larger trace make room for the steps that follow, instead of waiting for the next trace. */
enum { MOST_TEXTS_KEPT = 100000 };

static struct slice text_slice(const struct trace *trace, uint32_t text)
{
    return (struct slice){trace_text(trace, text), trace->texts.items[text].length};
}

static uint32_t add_name(struct draft *draft, enum span_kind span_kind, struct slice text,
                         struct digest digest)
{
    VECTOR_PUSH(&draft->names, (struct draft_name){text, digest, span_kind, 0});
    return (uint32_t)draft->names.count;
}

static uint32_t name_text(struct draft *draft, enum span_kind span_kind, uint32_t text)
{
    uint32_t *name = &draft->texts.items[text].names[span_kind];
    if (!*name && (text || span_kind != SPAN_OTHER))
        *name = add_name(draft, span_kind, text_slice(&draft->trace, text),
                         draft->trace.texts.items[text].digest);
    return *name;
}

static enum event_kind kind_of(struct draft *draft, uint32_t text)
{
    struct draft_text *known = &draft->texts.items[text];
    if (!known->kind)
        known->kind = event_kind(trace_text(&draft->trace, text));
    return known->kind;
}

static uint32_t name_function(struct draft *draft, struct slice symbol, const char *unit)
{
    const bool is_unit_helper = slice_starts(symbol, "__cxx_global_") || slice_starts(symbol, "_GLOBAL__") ||
                                slice_starts(symbol, "__tls_init") || slice_starts(symbol, ".omp");
    if (is_unit_helper)
        symbol = slice_of(arena_format(&draft->arena, "%.*s [%.*s]", (int)symbol.length, symbol.bytes,
                                       (int)path_stem(unit).length, unit));
    return add_name(draft, SPAN_FUNCTION, symbol, digest_of(symbol.bytes, symbol.length, 0));
}

/* `list` is "f", "even, odd" or "f0, f1, ..., f13". */
static uint32_t name_component(struct draft *draft, struct slice list, const char *unit)
{
    if (!memchr(list.bytes, ',', list.length))
        return list.length ? name_function(draft, list, unit) : 0;
    const size_t head = draft->members.count;
    const char *end = list.bytes + list.length;
    VECTOR_PUSH(&draft->members, 0);
    for (const char *at = list.bytes; at < end;) {
        const char *comma = memmem(at, (size_t)(end - at), ", ", 2);
        const struct slice symbol = {at, (size_t)((comma ? comma : end) - at)};
        if (symbol.length && !slice_is(symbol, "...")) {
            const uint32_t name = name_function(draft, symbol, unit);
            VECTOR_PUSH(&draft->members, name);
            draft->members.items[head]++;
        }
        at = comma ? comma + 2 : end;
    }
    return DRAFT_COMPONENT | (uint32_t)head;
}

static uint32_t name_subject(struct draft *draft, uint32_t text, const char *unit)
{
    static const char loop_of[] = " in function ";
    uint32_t *name = &draft->texts.items[text].names[SPAN_FUNCTION];
    if (*name || !text)
        return *name;
    const struct slice detail = text_slice(&draft->trace, text);
    const char *loop_end = slice_starts(detail, "loop ") ? strstr(detail.bytes, loop_of) : NULL;
    if (detail.bytes[0] == '(' && detail.bytes[detail.length - 1] == ')')
        *name = name_component(draft, (struct slice){detail.bytes + 1, detail.length - 2}, unit);
    else
        *name = name_function(draft, loop_end ? slice_of(loop_end + strlen(loop_of)) : detail, unit);
    return *name;
}

/* Before clang 19 a loop is named by its block, which looks like a C function. */
static bool names_function(const struct draft *draft, const struct draft_frame *parent, uint32_t text)
{
    const struct slice detail = text_slice(&draft->trace, text);
    if (!parent->is_in_pass || text == parent->module || slice_is(detail, "[module]") ||
        slice_starts(detail, "<"))
        return false;
    return !parent->is_in_loop || slice_starts(detail, "_Z") || slice_starts(detail, "?") ||
           slice_starts(detail, "loop ");
}

/* Passes that are named in prose have no Total record. */
static void count_prose_pass(struct draft *draft, uint32_t text, int64_t duration_us)
{
    if (!draft->texts.items[text].record) {
        const bool is_pass = !event_is_container(trace_text(&draft->trace, text));
        const uint32_t name = name_text(draft, SPAN_PASS, text);
        VECTOR_PUSH(&draft->records,
                    (struct record){.event = name, .is_pass = is_pass, .is_from_spans = true});
        draft->texts.items[text].record = (uint32_t)draft->records.count;
    }
    struct record *record = &draft->records.items[draft->texts.items[text].record - 1];
    record->duration_us += duration_us;
    record->count++;
}

/* Names the span's subject, and returns its span kind. `frame` starts as its parent's. */
static enum span_kind sort_span(struct draft *draft, struct trace_span *span, struct draft_frame *frame,
                                const char *unit)
{
    const struct draft_frame parent = *frame;
    const enum event_kind kind = kind_of(draft, span->name);
    const uint32_t detail = span->detail;
    if (kind == EVENT_KIND_TEMPLATE) {
        span->detail = name_text(draft, SPAN_TEMPLATE, detail);
        return SPAN_TEMPLATE;
    }
    if (kind == EVENT_KIND_FUNCTION) {
        frame->is_in_pass = true;
        span->detail = name_subject(draft, detail, unit);
    } else if (kind == EVENT_KIND_RUN_PASS) {
        span->name = detail ? detail : span->name;
        span->detail = 0;
        count_prose_pass(draft, span->name, span->duration_us);
    } else if (kind == EVENT_KIND_PASS || kind == EVENT_KIND_LOOP_PASSES ||
               (kind == EVENT_KIND_MAYBE_PASS && parent.is_in_backend && detail)) {
        draft->texts.items[span->name].is_pass = true;
        frame->module = parent.is_in_pass ? parent.module : detail;
        frame->is_in_pass = true;
        frame->is_in_loop |= kind == EVENT_KIND_LOOP_PASSES;
        span->detail = names_function(draft, &parent, detail) ? name_subject(draft, detail, unit) : 0;
    } else {
        frame->is_in_backend |= kind == EVENT_KIND_BACKEND;
        frame->is_in_module |= kind == EVENT_KIND_MODULE;
        if (kind == EVENT_KIND_MODULE && !draft->main_file && detail)
            draft->main_file = trace_text(&draft->trace, detail);
        span->detail = name_text(draft, SPAN_OTHER, detail);
        return SPAN_OTHER;
    }
    return SPAN_FUNCTION;
}

static void sort_work(struct draft *draft, struct trace_tree *tree, const char *unit)
{
    const bool is_link = draft->compile.kind == COMPILE_LINK;
    VECTOR_RESERVE(&draft->frames, 1);
    draft->frames.items[0] = (struct draft_frame){.is_in_backend = is_link};
    for (size_t i = 0; i < tree->count; i++) {
        struct trace_span *span = &tree->items[i];
        VECTOR_RESERVE(&draft->frames, (size_t)span->depth + 2);
        const struct draft_frame *parent = &draft->frames.items[span->depth];
        struct draft_frame *frame = &draft->frames.items[span->depth + 1];
        *frame = *parent;
        draft_step(draft);
        span->scratch = sort_span(draft, span, frame, unit);
        span->name = name_text(draft, SPAN_PASS, span->name);
        span->depth = frame->depths[span->scratch]++;
        if (is_link && !parent->is_in_pass && !parent->is_in_module &&
            (frame->is_in_pass || frame->is_in_module))
            draft->compile.backend_us += span->duration_us;
    }
}

static void sort_sources(struct draft *draft, struct trace_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        struct trace_span *span = &tree->items[i];
        draft->is_windows = draft->is_windows || path_is_windows(trace_text(&draft->trace, span->detail));
        span->scratch = SPAN_HEADER;
        span->name = 0;
        span->detail = name_text(draft, SPAN_HEADER, span->detail);
    }
}

static void sort_totals(struct draft *draft)
{
    for (size_t i = 0; i < draft->trace.totals.count; i++) {
        const struct trace_total *total = &draft->trace.totals.items[i];
        const bool is_pass =
            (draft->texts.items[total->name].is_pass || kind_of(draft, total->name) == EVENT_KIND_PASS) &&
            !event_is_container(trace_text(&draft->trace, total->name));
        const uint32_t name = name_text(draft, SPAN_PASS, total->name);
        VECTOR_PUSH(&draft->records, (struct record){name, is_pass, false, total->duration_us, total->count});
    }
}

void draft_sort(struct draft *draft, const char *unit)
{
    struct trace *trace = &draft->trace;
    arena_release(&draft->arena);
    draft->names.count = draft->texts.count = draft->records.count = draft->members.count = 0;
    draft->content = phases_from_totals(trace, &draft->compile) ? CONTENT_COMPILE : CONTENT_PREPROCESS;
    if (draft->content != CONTENT_COMPILE)
        return;
    /* Debian's process is plain `clang`, and only its thread bears the version. */
    const bool thread_says_more = strpbrk(trace_text(trace, trace->thread_name), "0123456789") != NULL;
    draft->tool = trace_text(trace, thread_says_more ? trace->thread_name : trace->process_name);
    draft->is_windows = text_ends(draft->tool, ".exe");
    draft->main_file = trace->main_file ? trace_text(trace, trace->main_file) : NULL;
    VECTOR_EXTEND(&draft->texts, trace->texts.count);
    for (size_t i = 0; i < trace->threads.count; i++) {
        sort_sources(draft, &trace->threads.items[i].sources);
        sort_work(draft, &trace->threads.items[i].work, unit);
    }
    sort_totals(draft);
    phases_from_spans(trace, &draft->compile);
    if (draft->compile.kind == COMPILE_LINK)
        draft->main_file = NULL;
    if (draft->texts.count > MOST_TEXTS_KEPT) {
        trace_trim(trace);
        free(draft->texts.items);
        draft->texts.items = NULL;
        draft->texts.count = draft->texts.capacity = 0;
    }
}

void draft_shed(struct draft *draft)
{
    struct draft kept = {.compile = draft->compile, .packed = draft->packed};
    memcpy(kept.values, draft->values, sizeof kept.values);
    trace_release(&draft->trace);
    arena_release(&draft->arena);
    free(draft->names.items);
    free(draft->texts.items);
    free(draft->frames.items);
    free(draft->records.items);
    free(draft->members.items);
    *draft = kept;
}

void draft_release(struct draft *draft)
{
    draft_shed(draft);
    for (size_t span_kind = 0; span_kind < SPAN_KIND_COUNT; span_kind++)
        free(draft->values[span_kind].items);
    *draft = (struct draft){0};
}
