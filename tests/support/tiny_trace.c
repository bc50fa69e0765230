#include "support/tiny_trace.h"

#include "buildtally/reply.h"

#include <inttypes.h>
#include <unistd.h>

static int64_t end_us(const struct tiny_span *span)
{
    return span->start_us + span->duration_us;
}

/* In the order in which they end, and of two that end together the inner one first. */
static int compare_ends(const void *a, const void *b)
{
    const struct tiny_span *left = *(const struct tiny_span *const *)a;
    const struct tiny_span *right = *(const struct tiny_span *const *)b;
    const int by_end = compare_i64(end_us(left), end_us(right));
    return by_end ? by_end : compare_i64(right - left, 0);
}

static void add_span(struct buffer *out, int64_t pid, const struct tiny_span *span)
{
    buffer_format(out,
                  "{\"pid\":%" PRId64 ",\"tid\":1,\"ph\":\"X\",\"ts\":%" PRId64 ",\"dur\":%" PRId64
                  ",\"name\":\"%s\"",
                  pid, span->start_us, span->duration_us, span->name);
    if (span->detail) {
        buffer_add_text(out, ",\"args\":{\"detail\":");
        json_append(out, cJSON_CreateString(span->detail));
        buffer_add_text(out, "}");
    }
    buffer_add_text(out, "},");
}

/* Once for each name, of its outermost spans. */
static void add_total(struct buffer *out, int64_t pid, const struct tiny_span *spans,
                      const struct tiny_span *first)
{
    for (const struct tiny_span *span = spans; span < first; span++)
        if (text_same(span->name, first->name))
            return;
    int64_t total_us = 0;
    int64_t count = 0;
    const struct tiny_span *outer = NULL;
    for (const struct tiny_span *span = first; span->name; span++) {
        const bool is_nested = outer && span->start_us >= outer->start_us && span->start_us < end_us(outer);
        if (text_same(span->name, first->name) && !is_nested) {
            outer = span;
            total_us += span->duration_us;
            count++;
        }
    }
    buffer_format(out,
                  "{\"pid\":%" PRId64 ",\"tid\":2,\"ph\":\"X\",\"ts\":0,\"dur\":%" PRId64
                  ",\"name\":\"Total %s\",\"args\":{\"count\":%" PRId64 "}},",
                  pid, total_us, first->name, count);
}

const char *tiny_trace(const struct tiny_span *spans, int64_t began_us)
{
    static int64_t serial;
    const int64_t pid = ((int64_t)getpid() << 24) + serial++;
    struct buffer out = {0};
    VECTOR(const struct tiny_span *) ordered = {0};
    for (const struct tiny_span *span = spans; span->name; span++)
        VECTOR_PUSH(&ordered, span);
    VECTOR_SORT(&ordered, compare_ends);
    buffer_add_text(&out, "{\"traceEvents\":[");
    for (size_t i = 0; i < ordered.count; i++)
        add_span(&out, pid, ordered.items[i]);
    for (const struct tiny_span *span = spans; span->name; span++)
        add_total(&out, pid, spans, span);
    buffer_format(&out,
                  "{\"pid\":%" PRId64 ",\"tid\":1,\"ts\":0,\"ph\":\"M\",\"name\":\"process_name\","
                  "\"args\":{\"name\":\"clang\"}}],\"beginningOfTime\":%" PRId64 "}",
                  pid, began_us);
    free(ordered.items);
    return arena_adopt(&scratch, buffer_text(&out));
}

const char *plain_trace(int64_t total_us, int64_t began_us)
{
    const int64_t front_us = total_us - 400;
    const struct tiny_span spans[] = {PHASES(front_us, 300),
                                      {"Source", 0, 200, "/usr/include/plain.h"},
                                      {"InstantiateClass", 200, front_us - 300, "Plain<int>"},
                                      {"OptFunction", front_us, 250, "_Z5plainv"},
                                      {0}};
    return tiny_trace(spans, began_us);
}

void write_plain_trace(const char *path, int64_t total_us)
{
    write_text(path, plain_trace(total_us, clock_epoch_us()));
}
