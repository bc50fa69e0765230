#include "support/suite.h"

#include "formats/trace/trace.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <unistd.h>

#define OPENING "{\"traceEvents\":["
#define CLOSING "{\"ph\":\"X\",\"ts\":0,\"dur\":9,\"name\":\"Total Frontend\",\"args\":{\"count\":2}}]}"
#define SPAN(name, ts, dur) "{\"ph\":\"X\",\"ts\":" #ts ",\"dur\":" #dur ",\"name\":\"" name "\"},"
#define SOURCE(phase, ts, path)                                                                              \
    "{\"ph\":\"" phase "\",\"ts\":" #ts ",\"name\":\"Source\",\"args\":{\"detail\":\"" path "\"}},"

static struct trace trace;
static struct error err;

static enum error_code read_file(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    ck_assert_int_ge(fd, 0);
    err = (struct error){0};
    const bool ok = trace_read(&trace, fd, &err);
    ck_assert_int_eq(close(fd), 0);
    ck_assert(ok == (err.code == ERROR_NONE));
    return err.code;
}

static enum error_code read_bytes(const char *bytes, size_t length)
{
    (void)unlink("trace.json"); /* Truncating it instead makes some file systems flush it. */
    write_bytes("trace.json", bytes, length);
    return read_file("trace.json");
}

static enum error_code read_json(const char *json)
{
    return read_bytes(json, strlen(json));
}

static enum error_code read_and_free(struct buffer *json)
{
    const enum error_code code = read_bytes(json->items, json->count);
    free(json->items);
    *json = (struct buffer){0};
    return code;
}

/* Each span as a dot for each level, its detail or else its name, and its duration. */
static const char *outline(const struct trace_tree *tree)
{
    struct buffer out = {0};
    for (size_t i = 0; i < tree->count; i++) {
        const struct trace_span *span = &tree->items[i];
        buffer_format(&out, "%s%.*s%s=%" PRId64, i ? " " : "", (int)span->depth, "........",
                      trace_text(&trace, span->detail ? span->detail : span->name), span->duration_us);
    }
    return arena_adopt(&scratch, buffer_text(&out));
}

static void assert_refused(const char *json, const char *cause)
{
    ck_assert_int_eq(read_json(json), ERROR_BAD_INPUT);
    ck_assert_contains(err.message, cause);
}

START_TEST(spans_become_two_trees_with_parents_first)
{
    ck_assert_int_eq(read_json(OPENING SPAN("a", 1, 2) SOURCE("b", 3, "in.h") SOURCE("e", 5, "")
                                   SOURCE("b", 2, "out.h") SOURCE("e", 6, "") SPAN("c", 4, 4)
                                       SPAN("b", 4, 4) "{\"ph\":\"i\",\"ts\":5,\"name\":\"note\"}," SPAN(
                                           "root", 0, 9) CLOSING),
                     ERROR_NONE);
    ck_assert_uint_eq(trace.threads.count, 1);
    ck_assert_str_eq(outline(&trace.threads.items[0].work), "root=9 .a=2 .b=4 ..c=4");
    ck_assert_str_eq(outline(&trace.threads.items[0].sources), "out.h=4 .in.h=2");
    ck_assert(trace.has_source_pairs);
    ck_assert_int_eq(trace_total(&trace, "Frontend")->duration_us, 9);
    ck_assert_int_eq(trace_total(&trace, "Frontend")->count, 2);
    ck_assert_ptr_null(trace_total(&trace, "root"));
    ck_assert_uint_eq(trace_find_text(&trace, "note"), 0);
}
END_TEST

START_TEST(events_sorted_by_start_give_the_same_trees)
{
    ck_assert_int_eq(read_json(OPENING SPAN("root", 0, 9) SPAN("a", 0, 8) SOURCE("b", 2, "out.h")
                                   SOURCE("b", 3, "in.h") SPAN("b", 4, 4) SOURCE("e", 5, "")
                                       SOURCE("e", 6, "") SPAN("c", 8, 1) CLOSING),
                     ERROR_NONE);
    ck_assert_str_eq(outline(&trace.threads.items[0].work), "root=9 .a=8 ..b=4 .c=1");
    ck_assert_str_eq(outline(&trace.threads.items[0].sources), "out.h=4 .in.h=2");
}
END_TEST

START_TEST(child_may_overrun_by_a_microsecond)
{
    ck_assert_int_eq(read_json(OPENING SPAN("child", 5, 6) SPAN("root", 0, 10) CLOSING), ERROR_NONE);
    ck_assert_str_eq(outline(&trace.threads.items[0].work), "root=10 .child=6");
    ck_assert_int_eq(read_json(OPENING SPAN("root", 0, 10) SPAN("child", 5, 6) CLOSING), ERROR_NONE);
    ck_assert_str_eq(outline(&trace.threads.items[0].work), "root=10 .child=6");
}
END_TEST

static void assert_nested(const struct trace_tree *tree)
{
    const struct trace_span **open = arena_alloc(&scratch, tree->count + 1, sizeof *open);
    for (size_t i = 0; i < tree->count; i++) {
        const struct trace_span *span = &tree->items[i];
        ck_assert_uint_le(span->depth, i ? span[-1].depth + 1 : 0);
        ck_assert(i == 0 || span->start_us >= span[-1].start_us);
        open[span->depth] = span;
        const struct trace_span *parent = open[span->depth ? span->depth - 1 : 0];
        ck_assert_int_le(span->start_us + span->duration_us, parent->start_us + parent->duration_us + 1);
    }
}

START_TEST(every_version_gives_one_root_that_holds_the_rest)
{
    glob_t found;
    ck_assert_int_eq(glob(fixture_path("traces/clang*-O[02].json"), 0, NULL, &found), 0);
    ck_assert_int_eq(glob(fixture_path("traces/clang*-crossing.json"), GLOB_APPEND, NULL, &found), 0);
    ck_assert_int_eq(glob(fixture_path("traces/clang9-child-overruns.json"), GLOB_APPEND, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        ck_assert_msg(read_file(found.gl_pathv[i]) == ERROR_NONE, "%s: %s", found.gl_pathv[i], err.message);
        const struct trace_thread *thread = &trace.threads.items[0];
        ck_assert_str_eq(trace_text(&trace, thread->work.items[0].name), "ExecuteCompiler");
        for (size_t j = 1; j < thread->work.count; j++)
            ck_assert_uint_gt(thread->work.items[j].depth, 0);
        assert_nested(&thread->work);
        assert_nested(&thread->sources);
        ck_assert_ptr_nonnull(trace_total(&trace, "Frontend"));
        ck_assert_contains(trace_text(&trace, trace.process_name), "clang");
    }
    globfree(&found);
}
END_TEST

START_TEST(nothing_of_one_trace_shows_in_the_next)
{
    ck_assert_int_eq(read_file(fixture_path("traces/lld19-thinlto.time-trace")), ERROR_NONE);
    ck_assert_uint_gt(trace.threads.count, 1);
    ck_assert_str_eq(trace_text(&trace, trace.threads.items[0].work.items[0].name), "ExecuteLinker");
    ck_assert_int_eq(read_file(fixture_path("traces/clang20-verbose.json")), ERROR_NONE);
    ck_assert(text_ends(trace_text(&trace, trace.main_file), "/v.cpp"));
    ck_assert_int_gt(trace.began_us, 0);
    ck_assert_int_eq(read_json(OPENING CLOSING), ERROR_NONE);
    ck_assert(!trace.threads.count && !trace.main_file && !trace.began_us && !trace.process_name);
    ck_assert_uint_eq(trace_find_text(&trace, "ExecuteCompiler"), 0);
}
END_TEST

START_TEST(trace_cut_at_any_byte_fails)
{
    const char *json = read_text(fixture_path("traces/clang22-decl-swallows-header.json"));
    for (size_t length = 0; length < strlen(json); length++) {
        ck_assert_int_eq(read_bytes(json, length), length > 2 ? ERROR_BAD_INPUT : ERROR_NOT_TRACE);
        ck_assert(length <= 2 ||
                  strstr(err.message, arena_format(&scratch, "byte %zu: the trace is cut", length)));
    }
    ck_assert_int_eq(read_json(json), ERROR_NONE);
}
END_TEST

START_TEST(damage_is_named)
{
    assert_refused(OPENING CLOSING "\n{}", "expected nothing after the trace");
    assert_refused(OPENING "{\"ts\" 1}," CLOSING, "byte 22: expected ':'");
    assert_refused(OPENING "{\"x\":[1,{\"a\":2]]}," CLOSING, "closing bracket");
    assert_refused(OPENING SPAN("\\q", 1, 1) CLOSING, "escape");
    assert_refused(OPENING SPAN("a", -1, 1) CLOSING, "byte 16: a time is negative");
    assert_refused(OPENING SPAN("a", 1, 1e300) CLOSING, "over the limit");
    assert_refused(OPENING SPAN("a", 18446744073709551617, 1) CLOSING, "over the limit");
    assert_refused(OPENING SPAN("a", "1", 1) CLOSING, "wrong type");
    assert_refused(OPENING SPAN("a", 1, null) CLOSING, "lacks");
    assert_refused(OPENING SOURCE("b", 1, "a.h") CLOSING, "never ends");
    assert_refused(OPENING SOURCE("e", 1, "a.h") CLOSING, "ends before it begins");
    static const char holed[] = OPENING "\0\0\0" CLOSING;
    ck_assert_int_eq(read_bytes(holed, sizeof holed - 1), ERROR_BAD_INPUT);
    ck_assert_contains(err.message, "NUL");
}
END_TEST

START_TEST(utf16_is_named_as_the_cause)
{
    struct buffer wide = {0};
    buffer_add_text(&wide, "\xFF\xFE");
    for (const char *at = OPENING CLOSING; *at; at++)
        buffer_add(&wide, (char[]){*at, '\0'}, 2);
    ck_assert_int_eq(read_and_free(&wide), ERROR_BAD_INPUT);
    ck_assert_contains(err.message, "UTF-16");
}
END_TEST

START_TEST(other_files_are_not_traces)
{
    static const char *const others[] = {
        "{}",
        "[{\"traceEvents\":[]}]",
        "{\"target\":1}",
        "\177ELF",
        OPENING "]}",
        "{\"a\":{\"traceEvents\":[" CLOSING "}",
        (OPENING "{\"ph\":\"X\",\"pid\":\"GPU\",\"ts\":1798876881150926,\"dur\":-1,\"name\":\"draw\"}]}")};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ck_assert_msg(read_json(others[i]) == ERROR_NOT_TRACE, "%s", others[i]);
    ck_assert_int_eq(
        read_json(OPENING "{\"ph\":\"M\",\"name\":\"process_name\",\"args\":{\"name\":\"opt-19\"}}]}"),
        ERROR_NONE);
}
END_TEST

START_TEST(times_are_64_bit_and_rounded)
{
    ck_assert_int_eq(read_json(OPENING SPAN("a", 1.5e3, 2.6) SPAN("b", 0, 1099511627776) CLOSING),
                     ERROR_NONE);
    ck_assert_str_eq(outline(&trace.threads.items[0].work), "b=1099511627776 .a=3");
    ck_assert_int_eq(trace.threads.items[0].work.items[1].start_us, 1500);
}
END_TEST

START_TEST(unusable_escapes_become_replacement_characters)
{
    ck_assert_int_eq(read_json(OPENING SPAN("\\u0000\\ud83d\\u0041\\ude00\\ud83d\\ude00\xFF", 0, 1) CLOSING),
                     ERROR_NONE);
    ck_assert_str_eq(outline(&trace.threads.items[0].work), "\uFFFD\uFFFDA\uFFFD\U0001F600\xFF=1");
}
END_TEST

static enum error_code read_many(int count, bool on_own_threads)
{
    struct buffer json = {0};
    buffer_add_text(&json, OPENING);
    for (int i = 0; i < count; i++)
        buffer_format(&json, "{\"ph\":\"X\",\"tid\":%d,\"ts\":0,\"dur\":%d},", on_own_threads ? i : 0, i);
    buffer_add_text(&json, CLOSING);
    return read_and_free(&json);
}

START_TEST(depth_and_threads_are_read_up_to_their_limits)
{
    ck_assert_int_eq(read_many(TRACE_MAX_DEPTH, false), ERROR_NONE);
    ck_assert_uint_eq(trace.threads.items[0].work.items[TRACE_MAX_DEPTH - 1].depth, TRACE_MAX_DEPTH - 1);
    ck_assert_int_eq(read_many(TRACE_MAX_DEPTH + 1, false), ERROR_BAD_INPUT);
    ck_assert_contains(err.message, "deeper");
    ck_assert_int_eq(read_many(TRACE_MAX_THREADS, true), ERROR_NONE);
    ck_assert_uint_eq(trace.threads.count, TRACE_MAX_THREADS);
    ck_assert_int_eq(read_many(TRACE_MAX_THREADS + 1, true), ERROR_BAD_INPUT);
    ck_assert_contains(err.message, "threads");
}
END_TEST

static void add_repeated(struct buffer *json, const char *before, char byte, size_t count)
{
    buffer_add_text(json, before);
    VECTOR_EXTEND(json, json->count + count);
    memset(json->items + json->count - count, byte, count);
}

static enum error_code read_long_name(size_t length)
{
    struct buffer json = {0};
    add_repeated(&json, OPENING "{\"ph\":\"X\",\"ts\":0,\"dur\":1,\"name\":\"", 'n', length);
    buffer_add_text(&json, "\"}," CLOSING);
    return read_and_free(&json);
}

START_TEST(sizes_are_read_up_to_their_limits)
{
    ck_assert_int_eq(read_long_name(TRACE_MAX_EVENT_BYTES - 100), ERROR_NONE);
    ck_assert_uint_eq(strlen(trace_text(&trace, trace.threads.items[0].work.items[0].name)),
                      TRACE_MAX_EVENT_BYTES - 100);
    ck_assert_int_eq(read_long_name(TRACE_MAX_EVENT_BYTES), ERROR_BAD_INPUT);
    ck_assert_contains(err.message, "64 MiB");
    write_text("huge.json", OPENING);
    ck_assert_int_eq(truncate("huge.json", TRACE_MAX_BYTES + 1), 0);
    ck_assert_int_eq(read_file("huge.json"), ERROR_BAD_INPUT);
    ck_assert_contains(err.message, "8 GiB");
}
END_TEST

START_TEST(deeply_nested_json_is_stepped_over)
{
    struct buffer json = {0};
    add_repeated(&json, OPENING "{\"extra\":", '[', 1000000);
    add_repeated(&json, "", ']', 1000000);
    buffer_add_text(&json, "}," CLOSING);
    ck_assert_int_eq(read_and_free(&json), ERROR_NONE);
}
END_TEST

START_TEST(fingerprint_follows_every_fact)
{
    static const char *const events[] = {
        SPAN("a", 1, 2),
        SPAN("b", 1, 2),
        SPAN("a", 2, 2),
        SPAN("a", 1, 3),
        "{\"pid\":7,\"ph\":\"X\",\"ts\":1,\"dur\":2,\"name\":\"a\"},",
        "{\"ph\":\"X\",\"ts\":1,\"dur\":2,\"name\":\"a\",\"args\":{\"detail\":\"d\"}},"};
    uint64_t seen[COUNT_OF(events)];
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        ck_assert_int_eq(read_json(arena_format(&scratch, OPENING "%s" CLOSING, events[i])), ERROR_NONE);
        seen[i] = trace.fingerprint;
        for (size_t j = 0; j < i; j++)
            ck_assert_uint_ne(seen[i], seen[j]);
    }
}
END_TEST

SUITE("trace", spans_become_two_trees_with_parents_first, events_sorted_by_start_give_the_same_trees,
      child_may_overrun_by_a_microsecond, every_version_gives_one_root_that_holds_the_rest,
      nothing_of_one_trace_shows_in_the_next, trace_cut_at_any_byte_fails, damage_is_named,
      utf16_is_named_as_the_cause, other_files_are_not_traces, times_are_64_bit_and_rounded,
      unusable_escapes_become_replacement_characters, depth_and_threads_are_read_up_to_their_limits,
      sizes_are_read_up_to_their_limits, deeply_nested_json_is_stepped_over, fingerprint_follows_every_fact)
