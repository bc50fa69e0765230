/* However a trace is spelled, the reader finds in it what cJSON finds. */
#include "support/suite.h"

#include "formats/trace/trace.h"

#include <cJSON.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <unistd.h>

enum { FIRST_READ_BYTES = 4096 };

static struct trace trace;
static uint64_t seed = 1;

static void read_json(const char *json)
{
    (void)unlink("trace.json");
    write_text("trace.json", json);
    const int fd = open("trace.json", O_RDONLY | O_CLOEXEC);
    struct error err = {0};
    ck_assert_msg(trace_read(&trace, fd, &err), "%s", err.message);
    ck_assert_int_eq(close(fd), 0);
}

static void add_mark(struct buffer *out, const char *mark)
{
    static const char *const spaces[] = {"", "", "", " ", "\r\n\t", "\n      "};
    buffer_add_text(out, spaces[random_below(&seed, COUNT_OF(spaces))]);
    buffer_add_text(out, mark);
    buffer_add_text(out, spaces[random_below(&seed, COUNT_OF(spaces))]);
}

static void add_string(struct buffer *out, const char *text)
{
    buffer_add_text(out, "\"");
    for (size_t length = 0; *text; text += length) {
        uint32_t code = 0;
        length = text_decode_utf8(text, &code);
        ck_assert_uint_gt(length, 0);
        if (code >= ' ' && random_below(&seed, 30)) {
            buffer_add_text(out, strchr("\"\\/", *text) ? "\\" : "");
            buffer_add(out, text, length);
        } else if (code < 0x10000) {
            buffer_format(out, "\\u%04x", code);
        } else {
            buffer_format(out, "\\u%X\\u%X", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
        }
    }
    buffer_add_text(out, "\"");
}

static void add_scalar(struct buffer *out, const cJSON *value)
{
    if (cJSON_IsString(value))
        add_string(out, value->valuestring);
    else if (random_below(&seed, 4))
        buffer_format(out, "%.*f", (int)random_below(&seed, 4) / 3, value->valuedouble);
    else
        buffer_format(out, "%.17e", value->valuedouble);
}

/* In random order, and with members that mean nothing. */
static void add_object(struct buffer *out, const cJSON *object,
                       void (*add_value)(struct buffer *, const cJSON *))
{
    const cJSON *entries[16] = {0};
    size_t count = 0;
    for (const cJSON *entry = object->child; entry; entry = entry->next) {
        const size_t place = random_below(&seed, count + 1);
        entries[count++] = entries[place];
        entries[place] = entry;
    }
    add_mark(out, "{");
    for (size_t i = 0; i < count; i++) {
        add_mark(out, i ? "," : "");
        if (!random_below(&seed, 20))
            buffer_add_text(out, "\"names\":[true, {\"ts\":null,\"}\":[ ]},-1.5E-3 ,false],");
        add_string(out, entries[i]->string);
        add_mark(out, ":");
        add_value(out, entries[i]);
    }
    add_mark(out, "}");
}

static void add_event_entry(struct buffer *out, const cJSON *value)
{
    if (cJSON_IsObject(value))
        add_object(out, value, add_scalar);
    else
        add_scalar(out, value);
}

static const char *respell(const cJSON *root)
{
    struct buffer out = {0};
    add_mark(&out, "{\"traceEvents\":[");
    for (const cJSON *event = cJSON_GetObjectItem(root, "traceEvents")->child; event; event = event->next) {
        add_object(&out, event, add_event_entry);
        add_mark(&out, event->next ? "," : "]");
    }
    if (cJSON_HasObjectItem(root, "beginningOfTime")) {
        add_mark(&out, ",\"beginningOfTime\":");
        add_scalar(&out, cJSON_GetObjectItem(root, "beginningOfTime"));
    }
    add_mark(&out, "}");
    return arena_adopt(&scratch, buffer_text(&out));
}

static int64_t number_at(const cJSON *object, const char *key)
{
    const cJSON *entry = cJSON_GetObjectItem(object, key);
    return entry ? (int64_t)entry->valuedouble : 0;
}

static const char *text_at(const cJSON *object, const char *key)
{
    const cJSON *entry = cJSON_GetObjectItem(object, key);
    return entry ? entry->valuestring : "";
}

/* The spans are compared as a sum of these, in which order does not matter. */
static uint64_t span_digest(int64_t thread, int64_t start_us, int64_t duration_us, const char *name,
                            const char *detail)
{
    return digest_text(arena_format(&scratch, "%" PRId64 " %" PRId64 " %" PRId64 " %s|%s", thread, start_us,
                                    duration_us, name, detail))
        .low;
}

static uint64_t tree_digest(int64_t thread, const struct trace_tree *tree)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const struct trace_span *span = &tree->items[i];
        sum += span_digest(thread, span->start_us, span->duration_us, trace_text(&trace, span->name),
                           trace_text(&trace, span->detail));
    }
    return sum;
}

static void assert_read_as_cjson_does(const char *json)
{
    read_json(json);
    cJSON *root = cJSON_Parse(text_skip_bom(json));
    ck_assert_ptr_nonnull(root);
    uint64_t expected = 0;
    for (const cJSON *event = cJSON_GetObjectItem(root, "traceEvents")->child; event; event = event->next) {
        const cJSON *args = cJSON_GetObjectItem(event, "args");
        const char phase = *text_at(event, "ph");
        const char *name = text_at(event, "name");
        const int64_t start_us = number_at(event, "ts");
        const int64_t duration_us =
            phase == 'b' ? number_at(event->next, "ts") - start_us : number_at(event, "dur");
        if (text_starts(name, "Total ")) {
            const struct trace_total *total = trace_total(&trace, name + strlen("Total "));
            ck_assert(total && total->duration_us == duration_us && total->count == number_at(args, "count"));
        } else if (phase == 'X' || phase == 'b') {
            expected +=
                span_digest(number_at(event, "tid"), start_us, duration_us, name, text_at(args, "detail"));
        }
    }
    uint64_t found = 0;
    for (size_t i = 0; i < trace.threads.count; i++) {
        const struct trace_thread *thread = &trace.threads.items[i];
        found += tree_digest(thread->id, &thread->sources) + tree_digest(thread->id, &thread->work);
    }
    ck_assert_uint_eq(found, expected);
    ck_assert_int_eq(trace.began_us, number_at(root, "beginningOfTime"));
    cJSON_Delete(root);
}

START_TEST(every_sample_reads_the_same_in_any_spelling)
{
    glob_t found;
    ck_assert_int_eq(glob(fixture_path("traces/clang*.json"), 0, NULL, &found), 0);
    ck_assert_int_eq(glob(fixture_path("traces/*.time-trace"), GLOB_APPEND, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *json = read_text(found.gl_pathv[i]);
        assert_read_as_cjson_does(json);
        const uint64_t fingerprint = trace.fingerprint;
        cJSON *root = cJSON_Parse(json);
        assert_read_as_cjson_does(respell(root));
        ck_assert_uint_eq(trace.fingerprint, fingerprint);
        assert_read_as_cjson_does(arena_format(&scratch, "\xEF\xBB\xBF%s", respell(root)));
        cJSON_Delete(root);
    }
    globfree(&found);
}
END_TEST

START_TEST(a_read_may_end_at_any_byte)
{
    static const char rest[] =
        "\"traceEvents\" : [ "
        "{\"ph\":\"X\",\"ts\":1.25e2,\"dur\":1234567890,\"x\":[true,null,{}],\"n\\u0061me\":\"a\","
        "\"args\":{\"detail\":\"\\ud83d\\ude00 \\\\ \\\" \\b\\f\\n\\r\\t \u00E9\"}} , "
        "{\"ph\":\"X\",\"dur\":12345678,"
        "\"name\":\"Total a\"} ] , \"traceEvents\" : [ ] , \"other\" : 1e5 , "
        "\"beginningOfTime\":1798876881150926 } \n";
    for (int kept = (int)strlen("\"traceEvents\""); kept <= (int)sizeof rest; kept++)
        assert_read_as_cjson_does(arena_format(&scratch, "%-*s%s", FIRST_READ_BYTES - kept, "{", rest));
}
END_TEST

static int compare_starts(const void *left, const void *right)
{
    return compare_i64(((const struct trace_span *)left)->start_us,
                       ((const struct trace_span *)right)->start_us);
}

/* In the order they end. No two times are the same. */
static void grow_random_forest(struct trace_tree *ended)
{
    int64_t starts[64];
    uint32_t depth = 0;
    for (int64_t now = 0; now < 2000 || depth; now += 1 + (int64_t)random_below(&seed, 5)) {
        if (!depth || (now < 2000 && depth < COUNT_OF(starts) && random_below(&seed, 2))) {
            starts[depth++] = now;
        } else {
            depth--;
            VECTOR_PUSH(ended, (struct trace_span){starts[depth], now - starts[depth], .depth = depth});
        }
    }
}

static void assert_forest_is_recovered(struct trace_tree *forest)
{
    struct buffer json = {0};
    buffer_add_text(&json, "{\"traceEvents\":[");
    for (size_t i = 0; i < forest->count; i++)
        buffer_format(&json, "{\"ph\":\"X\",\"ts\":%" PRId64 ",\"dur\":%" PRId64 "},",
                      forest->items[i].start_us, forest->items[i].duration_us);
    buffer_add_text(&json, "{\"ph\":\"X\",\"dur\":1,\"name\":\"Total a\"}]}");
    read_json(arena_adopt(&scratch, buffer_text(&json)));
    VECTOR_SORT(forest, compare_starts);
    const struct trace_tree *found = &trace.threads.items[0].work;
    ck_assert_uint_eq(found->count, forest->count);
    for (size_t i = 0; i < forest->count; i++)
        ck_assert(found->items[i].start_us == forest->items[i].start_us &&
                  found->items[i].depth == forest->items[i].depth);
}

START_TEST(random_forests_are_recovered_from_any_order)
{
    for (int round = 0; round < 30; round++) {
        struct trace_tree forest = {0};
        grow_random_forest(&forest);
        assert_forest_is_recovered(&forest);
        assert_forest_is_recovered(&forest); /* Now sorted by start. */
        for (size_t i = 0; i < forest.count; i++) {
            const size_t other = random_below(&seed, i + 1);
            const struct trace_span span = forest.items[i];
            forest.items[i] = forest.items[other];
            forest.items[other] = span;
        }
        assert_forest_is_recovered(&forest);
        free(forest.items);
    }
}
END_TEST

SUITE("trace spelling", every_sample_reads_the_same_in_any_spelling, a_read_may_end_at_any_byte,
      random_forests_are_recovered_from_any_order)
