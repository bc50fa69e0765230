#include "ingest/parse/phases.h"

static int64_t total_us(const struct trace *trace, const char *name)
{
    const struct trace_total *total = trace_total(trace, name);
    return total ? total->duration_us : 0;
}

/* opt and llc have no span around all their work. */
static int64_t extent_us(const struct trace *trace)
{
    int64_t first_us = INT64_MAX;
    int64_t last_us = 0;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_tree *work = &trace->threads.items[i].work;
        for (size_t j = 0; j < work->count; j++) {
            const struct trace_span *span = &work->items[j];
            first_us = min_i64(first_us, span->start_us);
            last_us = max_i64(last_us, span->start_us + span->duration_us);
        }
    }
    return max_i64(last_us - first_us, 0);
}

/* lld writes a trace even when it fails. From 18 on, its last step has a name of its own. */
static bool is_failed_link(const struct trace *trace)
{
    const char *last_step =
        trace_total(trace, "Try create output file") ? "Commit buffer to disk" : "Write output file";
    return trace_total(trace, "ExecuteLinker") && !trace_total(trace, last_step);
}

/* Whether the span at `first` holds a pass that writes IR instead of machine code. */
static bool writes_ir(const struct trace *trace, const struct trace_tree *work, size_t first)
{
    for (size_t i = first + 1; i < work->count && work->items[i].depth > work->items[first].depth; i++)
        if (text_ends_any(trace_text(trace, work->items[i].detail),
                          ANY_OF("Bitcode Writer", "Print Module IR")))
            return true;
    return false;
}

/* clang 9 and 13 have no CodeGenPasses. Machine code is their last OptModule, which in 13 is the only one. */
static int64_t find_machine_us(const struct trace *trace)
{
    const struct trace_total *modules = trace_total(trace, "OptModule");
    if (trace_total(trace, "CodeGenPasses") || trace_total(trace, "Optimizer"))
        return total_us(trace, "CodeGenPasses");
    const uint32_t name = trace_find_text(trace, "OptModule");
    const struct trace_tree *work = trace->threads.count ? &trace->threads.items[0].work : NULL;
    for (size_t i = work && name ? work->count : 0; i-- > 0;)
        if (work->items[i].name == name)
            return writes_ir(trace, work, i) ? 0 : work->items[i].duration_us;
    return modules && modules->count == 1 ? modules->duration_us : 0;
}

/* These spans stay open as the parser leaves a header. clang 17 has neither, and 19 ends each span by name.
 */
static bool may_swap_headers(const struct trace *trace)
{
    return !trace->has_source_pairs && trace->threads.count && trace->threads.items[0].sources.count &&
           (trace_total(trace, "ParseTemplate") ||
            trace_total(trace, "ParseDeclarationOrFunctionDefinition"));
}

bool phases_from_totals(const struct trace *trace, struct compile *compile)
{
    *compile = (struct compile){.fingerprint = (int64_t)trace->fingerprint,
                                .began_us = trace->began_us,
                                .traces = 1,
                                .wall_us = FIGURE_UNKNOWN,
                                .cpu_us = FIGURE_UNKNOWN,
                                .peak_bytes = FIGURE_UNKNOWN};
    if (!trace_total(trace, "Frontend")) {
        compile->kind = COMPILE_LINK;
        compile->role = is_failed_link(trace) ? ROLE_DOUBTFUL : ROLE_GOOD;
        compile->total_us =
            trace_total(trace, "ExecuteLinker") ? total_us(trace, "ExecuteLinker") : extent_us(trace);
        return !trace_total(trace, "ExecuteCompiler") && trace->totals.count > 0;
    }
    compile->kind = trace_total(trace, "Backend") ? COMPILE_OBJECT : COMPILE_FRONT_ONLY;
    compile->role = compile->kind == COMPILE_OBJECT ? ROLE_GOOD : ROLE_DOUBTFUL;
    compile->frontend_us = total_us(trace, "Frontend");
    compile->backend_us = total_us(trace, "Backend");
    compile->total_us = trace_total(trace, "ExecuteCompiler") ? total_us(trace, "ExecuteCompiler")
                                                              : compile->frontend_us + compile->backend_us;
    compile->machine_us = min_i64(find_machine_us(trace), compile->backend_us);
    compile->nesting = may_swap_headers(trace) ? NESTING_SWAPPED : NESTING_RIGHT;
    return true;
}

/* Moves `*position` to the next outermost span of the span kind, and returns it or NULL. */
static const struct trace_span *next_root(const struct trace_tree *tree, enum span_kind kind,
                                          size_t *position)
{
    while (*position < tree->count) {
        const struct trace_span *span = &tree->items[(*position)++];
        if (span->scratch == kind && span->depth == 0)
            return span;
    }
    return NULL;
}

/* Instantiation inside a header is not also parsing, so what the two share goes to templates. */
static void split_thread(const struct trace_thread *thread, struct compile *compile)
{
    size_t in_sources = 0;
    size_t in_work = 0;
    const struct trace_span *header = next_root(&thread->sources, SPAN_HEADER, &in_sources);
    const struct trace_span *instance = next_root(&thread->work, SPAN_TEMPLATE, &in_work);
    while (header || instance) {
        const int64_t header_end_us = header ? header->start_us + header->duration_us : INT64_MAX;
        const int64_t instance_end_us = instance ? instance->start_us + instance->duration_us : INT64_MAX;
        if (header && instance)
            compile->headers_us -= max_i64(0, min_i64(header_end_us, instance_end_us) -
                                                  max_i64(header->start_us, instance->start_us));
        if (header && header_end_us <= instance_end_us) {
            compile->headers_us += header->duration_us;
            header = next_root(&thread->sources, SPAN_HEADER, &in_sources);
        } else if (instance) {
            compile->templates_us += instance->duration_us;
            instance = next_root(&thread->work, SPAN_TEMPLATE, &in_work);
        }
    }
}

/* A coarse granularity drops spans, but their time is still in the totals. Functions are mostly instantiated
 * at the end of the unit, outside all headers. */
static void add_dropped_spans(const struct trace *trace, struct compile *compile)
{
    int64_t dropped_us = total_us(trace, "Source");
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_tree *sources = &trace->threads.items[i].sources;
        for (size_t j = 0; j < sources->count; j++)
            dropped_us -= sources->items[j].depth ? 0 : sources->items[j].duration_us;
    }
    if (dropped_us * 2 <= total_us(trace, "Source"))
        return;
    compile->headers_us += dropped_us;
    compile->templates_us = max_i64(compile->templates_us, total_us(trace, "InstantiateFunction"));
}

void phases_from_spans(const struct trace *trace, struct compile *compile)
{
    for (size_t i = 0; i < trace->threads.count; i++)
        split_thread(&trace->threads.items[i], compile);
    add_dropped_spans(trace, compile);
    compile->templates_us = min_i64(compile->templates_us, compile->frontend_us);
    compile->headers_us =
        max_i64(0, min_i64(compile->headers_us, compile->frontend_us - compile->templates_us));
}
