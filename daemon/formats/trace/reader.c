/* Moves a window over the file. The file is parsed in steps, such as one event; a step that runs off the end
 * of the window has no effect and is taken again after a refill, so the tokenizer never checks for one. */
#include "formats/trace/builder.h"
#include "formats/trace/input.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { WINDOW_BYTES = 128 << 10, SNIFFED_BYTES = 4 << 10 };

#define LATEST_BEGINNING_US (INT64_C(1) << 53) /* The year 2255. */

enum place { AT_MEMBER, AT_EVENT, AFTER_MEMBER, AFTER_TRACE };

struct reader {
    struct trace *trace;
    struct json *json;
    struct buffer *window;
    struct trace_input input;
    bool is_exhausted;
    int64_t window_offset;
    const char *at; /* Where the next step begins. */
    enum place place;
};

static const char *window_end(const struct reader *reader)
{
    return reader->window->items + reader->window->count;
}

static int64_t offset_of(const struct reader *reader, const char *at)
{
    return reader->window_offset + (at - reader->window->items);
}

static bool check_size(int64_t size, struct error *err)
{
    return size <= TRACE_MAX_BYTES || error_set(err, ERROR_BAD_INPUT, "the trace is over the limit of 8 GiB");
}

static bool fill(struct reader *reader, size_t size, struct error *err)
{
    struct buffer *window = reader->window;
    reader->at = VECTOR_RESERVE(window, size + 1 + JSON_PADDING);
    while (window->count < size && !reader->is_exhausted) {
        size_t got = 0;
        if (!trace_input_read(&reader->input, window->items + window->count, size - window->count, &got, err))
            return false;
        reader->is_exhausted = got == 0;
        window->count += got;
    }
    memset(window->items + window->count, 0, 1 + JSON_PADDING);
    return check_size(offset_of(reader, window_end(reader)), err);
}

/* Keeps the unfinished step, and at least doubles the room for it. */
static bool refill(struct reader *reader, struct error *err)
{
    const int64_t kept = window_end(reader) - reader->at;
    reader->window_offset = offset_of(reader, reader->at);
    if (kept >= TRACE_MAX_EVENT_BYTES)
        return error_set(err, ERROR_BAD_INPUT, "byte %" PRId64 ": an event is over the limit of %d MiB",
                         reader->window_offset, TRACE_MAX_EVENT_BYTES >> 20);
    memmove(reader->window->items, reader->at, (size_t)kept);
    reader->window->count = (size_t)kept;
    return fill(reader, (size_t)min_i64(max_i64(WINDOW_BYTES, 2 * kept), TRACE_MAX_EVENT_BYTES), err);
}

static bool fail_unfinished(const struct reader *reader, struct error *err)
{
    return error_set(err, ERROR_BAD_INPUT, "byte %" PRId64 ": the trace is cut short",
                     offset_of(reader, window_end(reader)));
}

/* Tells a trace from any other file by its first bytes, and steps inside its outer object. */
static bool enter_trace(struct reader *reader, struct error *err)
{
    static const char key[] = "\"traceEvents\"";
    static const char wide_key[] = "\"\0t\0r\0a\0c\0e\0E\0v\0e\0n\0t\0s\0\"";
    static const char opening[] = "{\"traceEvents\":[";
    const struct slice head = {reader->at, reader->window->count};
    if (head.length > strlen("{\"") && head.length < strlen(opening) &&
        !memcmp(head.bytes, opening, head.length))
        return fail_unfinished(reader, err);
    if (memmem(head.bytes, head.length, wide_key, sizeof wide_key - 1) && memchr(head.bytes, '{', 4))
        return error_set(err, ERROR_BAD_INPUT, "the trace was saved as UTF-16; convert it to UTF-8");
    reader->at = text_skip_bom(reader->at);
    if (!json_take(&reader->at, '{') || !memmem(head.bytes, head.length, key, strlen(key)))
        return error_set(err, ERROR_NOT_TRACE, "the file is not a time trace");
    struct stat status;
    return fstat(reader->input.fd, &status) == 0 ? check_size(status.st_size, err)
                                                 : error_system(err, "cannot read the trace");
}

/* Accepts a step, unless it failed or the window may have ended in the middle of its last token. */
static bool advance(struct reader *reader, const char *at, enum place place)
{
    if (at == window_end(reader) && !reader->is_exhausted)
        json_fail(reader->json, at, "more");
    if (reader->json->failed_at)
        return false;
    reader->at = at;
    reader->place = place;
    return true;
}

static void read_member(struct reader *reader)
{
    struct json *json = reader->json;
    struct json_string key;
    const char *at = json_expect(json, json_string(json, reader->at, &key), ':', "':'");
    const struct slice name = json_text(json, key);
    if (slice_is(name, "traceEvents") && json_take(&at, '[')) {
        const bool is_empty = json_take(&at, ']');
        advance(reader, at, is_empty ? AFTER_MEMBER : AT_EVENT);
    } else if (slice_is(name, "beginningOfTime") && json_is_digit(*at)) {
        int64_t began_us = 0;
        if (advance(reader, json_number(json, at, &began_us), AFTER_MEMBER) && began_us < LATEST_BEGINNING_US)
            reader->trace->began_us = began_us;
    } else {
        advance(reader, json_skip_value(json, at), AFTER_MEMBER);
    }
}

static void read_events(struct reader *reader)
{
    while (reader->place == AT_EVENT) {
        const int64_t offset = offset_of(reader, reader->at);
        struct event event;
        const char *at = event_parse(reader->json, reader->at, &event);
        const bool has_more = json_take(&at, ',');
        at = has_more ? at : json_expect(reader->json, at, ']', "',' or ']'");
        if (!advance(reader, at, has_more ? AT_EVENT : AFTER_MEMBER))
            return;
        builder_add(reader->trace, &event, offset);
    }
}

static void step(struct reader *reader)
{
    const char *at = reader->at = json_skip_space(reader->at);
    if (reader->place == AT_MEMBER)
        read_member(reader);
    else if (reader->place == AT_EVENT)
        read_events(reader);
    else if (reader->place == AFTER_TRACE)
        json_fail(reader->json, at, "nothing after the trace");
    else if (json_take(&at, ','))
        advance(reader, at, AT_MEMBER);
    else
        advance(reader, json_expect(reader->json, at, '}', "',' or '}'"), AFTER_TRACE);
}

static bool read_steps(struct reader *reader, struct error *err)
{
    struct json *json = reader->json;
    do {
        for (json->failed_at = NULL; !json->failed_at;)
            step(reader);
        if (json->failed_at != window_end(reader))
            return error_set(err, ERROR_BAD_INPUT, "byte %" PRId64 ": expected %s%s",
                             offset_of(reader, json->failed_at), json->expected,
                             *json->failed_at ? "" : ", found a NUL byte");
        if (reader->is_exhausted)
            return reader->place == AFTER_TRACE || fail_unfinished(reader, err);
    } while (refill(reader, err));
    return false;
}

bool trace_read(struct trace *trace, int fd, struct error *err)
{
    builder_start(trace);
    struct trace_workspace *workspace = trace->workspace;
    struct reader reader = {
        .trace = trace, .json = &workspace->json, .window = &workspace->window, .input.fd = fd};
    workspace->window.count = 0;
    const bool has_head = fill(&reader, SNIFFED_BYTES, err);
    const bool ok =
        has_head && enter_trace(&reader, err) && read_steps(&reader, err) && builder_finish(trace, err);
    trace->bytes_read = has_head ? offset_of(&reader, window_end(&reader)) : 0;
    trace_input_release(&reader.input);
    return ok;
}
