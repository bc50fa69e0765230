/* Traces of every clang and every kind, and those at the limits, all the way to an answer. */
#include "buildtally/file.h"
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <sys/resource.h>

static const cJSON *status(void)
{
    return json_at(ask("-C build status"), "directories.0");
}

static void copy_fixtures(const char *glob)
{
    shell("mkdir -p build && cp '%s'/%s build", fixture_path("traces"), glob);
}

/* As cJSON reads it from the file. */
static int64_t total_record(const char *trace, const char *name)
{
    cJSON *json = cJSON_Parse(read_text(path_join(&scratch, "build", trace)));
    const cJSON *record = json_row(json, "traceEvents", name);
    const int64_t total_us = record ? json_integer(record, "dur") : 0;
    cJSON_Delete(json);
    return total_us;
}

static int64_t sum_of(const cJSON *json, const char *path, const char *key)
{
    int64_t sum = 0;
    for (const cJSON *row = json_at(json, path)->child; row; row = row->next)
        sum += json_integer(row, key);
    return sum;
}

START_TEST(every_version_gives_its_own_totals_and_time_never_doubles)
{
    copy_fixtures("clang*.json");
    const cJSON *units = ask("-C build units -n 0");
    ck_assert_int_eq(json_length(status(), "rejected"), 0);
    ck_assert_int_eq(json_length(units, "rows"),
                     strtol(shell("grep -l 'Total Frontend' build/* | wc -l"), NULL, 10));
    for (const cJSON *unit = json_at(units, "rows")->child; unit; unit = unit->next) {
        const char *trace = json_string(unit, "trace");
        ck_assert_int_eq(json_integer(unit, "total_us"), total_record(trace, "Total ExecuteCompiler"));
        ck_assert_int_eq(json_integer(unit, "frontend_us"), total_record(trace, "Total Frontend"));
        ck_assert_int_eq(json_integer(unit, "backend_us"), total_record(trace, "Total Backend"));
        const cJSON *shown = ask("-C build show %s -n 0", trace);
        ck_assert_int_eq(sum_of(shown, "phases", "total_us"), json_integer(unit, "total_us"));
        ck_assert_int_le(sum_of(shown, "headers", "self_us"), json_integer(unit, "frontend_us"));
        ck_assert_int_le(sum_of(shown, "templates", "self_us"), json_integer(unit, "frontend_us"));
        ck_assert_int_le(sum_of(shown, "functions", "total_us"), json_integer(unit, "backend_us"));
    }
}
END_TEST

START_TEST(only_unrepaired_traces_get_the_note_about_headers)
{
    copy_fixtures("clang{19,22}-O0.json");
    ck_assert_str_eq(attempt("buildtally -C build status").err, "");
    copy_fixtures("clang{14,18}-O0.json");
    ck_assert_contains(attempt("buildtally -C build status").err,
                       "In 2 units that could not be fully repaired");
    ck_assert_contains(attempt("buildtally -C build summary").err, "ninja or -MD");
}
END_TEST

START_TEST(what_is_not_a_compile_is_left_out_by_reason)
{
    copy_fixtures("{clang19-O0,clang16-failed-compile}.json");
    write_plain_trace("build/CMakeFiles/3.25.1/CompilerIdCXX/a-CMakeCXXCompilerId.json", 1000);
    write_plain_trace("build/meson-private/sanitycheck.json", 1000);
    WRITE_TRACE("build/preprocessed.json", {"ExecuteCompiler", 0, 900, NULL});
    shell("touch -d '-1 minute' build/clang19-O0.o");
    ck_assert_int_eq(json_integer(status(), "units"), 1);
    ck_assert_int_eq(json_integer(status(), "counts.configure_probes"), 2);
    ck_assert_int_eq(json_integer(status(), "counts.preprocess_only"), 1);
    ck_assert_int_eq(json_integer(status(), "counts.failed"), 1);
    ck_assert_int_eq(json_integer(status(), "counts.stale"), 0);
    shell("touch -d '+1 minute' build/clang19-O0.o");
    ck_assert_int_eq(json_integer(status(), "counts.stale"), 1);
}
END_TEST

START_TEST(a_windows_header_is_one_row_however_it_is_spelled)
{
    WRITE_TRACE("build/a.json", PHASES(1000, 1000),
                {"Source", 0, 500, "C:\\Program Files\\sdk\\um\\windows.h"},
                {"Source", 500, 100, "C:\\work\\src\\..\\src/a.h"}, {"SomethingNew", 600, 100, "accepted"},
                {"OptModule", 1000, 500, "C:\\work\\src\\a.cpp"});
    WRITE_TRACE("build/b.json", PHASES(1000, 1000), {"Source", 0, 400, "C:/Program Files/sdk/um\\windows.h"},
                {"OptModule", 1000, 500, "C:\\work\\tools\\b.cpp"});
    ck_assert_str_eq(json_lines(ask("-C build headers"), "rows", "name total_us"),
                     "C:/Program Files/sdk/um/windows.h 900\nsrc/a.h 100\n");
}
END_TEST

START_TEST(a_compressed_trace_is_the_same_unit)
{
    copy_fixtures("clang19-O0.json");
    const char *plain = json_lines(ask("-C build units"), "rows", "trace total_us");
    shell("zstd -q --rm build/clang19-O0.json && head -c 100 build/clang19-O0.json.zst >build/other.tar.zst");
    ck_assert_str_eq(json_lines(ask("-C build units"), "rows", "trace total_us"), plain);
    ck_assert_str_eq(json_lines(ask_afresh("-C build units"), "rows", "trace total_us"), plain);
    ck_assert_int_eq(json_length(status(), "rejected"), 0);

    /* Two frames, and more text than the reader's window holds. */
    shell("cd build && { printf '{\"traceEvents\":[%%1000000s' '' | zstd; zstd -dc clang19-O0.json.zst | "
          "tail -c +17 | zstd; } >../two && mv ../two clang19-O0.json.zst");
    ck_assert_str_eq(json_lines(ask_afresh("-C build units"), "rows", "trace total_us"), plain);
    shell("truncate -s -9 build/clang19-O0.json.zst");
    ck_assert_contains(shell("buildtally -C build status --json"), "the compressed trace is cut short");
}
END_TEST

static int64_t phase_us(const char *name)
{
    const cJSON *row = json_row(ask("-C build summary"), "phases", name);
    return row ? json_integer(row, "total_us") : 0;
}

START_TEST(machine_code_is_told_apart_without_its_own_span)
{
    WRITE_TRACE("build/a.json", PHASES(1000, 9000), {"OptModule", 1000, 2000, "a.cpp"},
                {"OptModule", 3000, 7000, "a.cpp"});
    ck_assert_int_eq(phase_us("generating machine code"), 7000);
    WRITE_TRACE("build/a.json", PHASES(1000, 9000), {"OptModule", 1000, 9000, "a.cpp"},
                {"RunPass", 9000, 900, "Bitcode Writer"});
    ck_assert_int_eq(phase_us("generating machine code"), 0);
}
END_TEST

START_TEST(headers_without_spans_still_have_their_phase)
{
    WRITE_TRACE("a.json", PHASES(9000, 100), {"Source", 0, 8000, "a.h"});
    shell("mkdir build && jq -c 'del(.traceEvents[] | select(.name == \"Source\"))' a.json >build/a.json");
    ck_assert_int_eq(phase_us("parsing headers"), 8000);
    ck_assert_contains(attempt("buildtally -C build summary").err, "lower -ftime-trace-granularity");
}
END_TEST

START_TEST(a_function_keeps_its_row_when_its_suffix_changes)
{
    WRITE_TRACE("build/a.json", PHASES(1000, 9000), {"OptFunction", 1000, 2000, "_ZL1fi.llvm.11"},
                {"OptFunction", 3000, 1000, "_ZL1fi.llvm.22"});
    ck_assert_str_eq(json_lines(ask("-C build functions"), "rows", "name total_us"), "f(int) 3000\n");
}
END_TEST

START_TEST(times_are_64_bit)
{
    const int64_t long_us = INT64_C(500000000001);
    WRITE_TRACE("build/a.json", PHASES(long_us, long_us), {"Source", 7, long_us - 7, "/a.h"},
                {"OptFunction", long_us, long_us, "f"});
    ck_assert_int_eq(json_integer(ask("-C build summary"), "total_us"), 2 * long_us + 100);
    ck_assert_int_eq(json_integer(ask("-C build headers"), "rows.0.self_us"), long_us - 7);
    ck_assert_int_eq(json_integer(ask("-C build functions --in '*'"), "rows.0.total_us"), long_us);
}
END_TEST

static char *repeated(const char *piece, size_t count)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_add_text(&text, piece);
    return arena_adopt(&scratch, buffer_text(&text));
}

/* Through every command that handles names, and onto a narrow terminal. */
static void ask_everything(const char *name)
{
    shell("cd build && buildtally watch . && buildtally show '%s' && buildtally headers --by dir && "
          "buildtally templates --by template && buildtally functions --by class && "
          "COLUMNS=80 script -qec 'buildtally summary' /dev/null",
          name);
}

START_TEST(names_can_be_megabytes_long)
{
    const char *name = arena_format(&scratch, "%sint%s", repeated("Box<", 400000), repeated(">", 400000));
    const char *header = arena_format(&scratch, "/%sa.h", repeated("d/", 1000000));
    WRITE_TRACE("build/a.json", PHASES(1000, 1000), {"Source", 0, 500, header},
                {"InstantiateClass", 500, 400, name},
                {"OptFunction", 1000, 500, arena_format(&scratch, "_Z1f%si", repeated("P", 2000000))});
    ck_assert(text_same(json_string(ask("-C build templates"), "rows.0.name"), name));
    ck_assert(text_same(json_string(ask("-C build headers"), "rows.0.name"), header));
    ask_everything("Box<int>");
}
END_TEST

static void write_nested(const char *path, const char *event, int64_t depth)
{
    struct tiny_span *spans = arena_alloc(&scratch, (size_t)depth + 4, sizeof *spans);
    memcpy(spans, (struct tiny_span[]){PHASES(2 * depth, 0)}, 3 * sizeof *spans);
    for (int64_t i = 0; i < depth; i++)
        spans[i + 3] = (struct tiny_span){event, i, 2 * (depth - i), i % 2 ? "/odd" : "/even"};
    write_text(path, tiny_trace(spans, 0));
}

START_TEST(spans_can_nest_a_hundred_thousand_deep)
{
    const char *expected = "/even 200000 100000 50000\n/odd 199998 100000 50000\n";
    write_nested("build/a.json", "Source", 100000);
    write_nested("build/b.json", "InstantiateClass", 100000);
    write_nested("build/c.json", "OptFunction", 100000);
    ck_assert_str_eq(json_lines(ask("-C build headers"), "rows", "name total_us self_us count"), expected);
    ck_assert_str_eq(json_lines(ask("-C build templates"), "rows", "name total_us self_us count"), expected);
    ck_assert_str_eq(json_lines(ask("-C build functions"), "rows", "total_us"), "100000\n100000\n");
    ask_everything("/odd");
}
END_TEST

/* Each part refers back to the one before twice, so its name doubles with every few bytes. */
static const char *explosive_symbol(void)
{
    const char *symbol = "_Z1f1XIiiE";
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUV"; *digit; digit++)
        symbol = arena_format(&scratch, "%sS_IS%c_S%c_E", symbol, *digit, *digit);
    return symbol;
}

/* A sanitizer reserves terabytes for itself. */
static void cap_memory_and_time(pid_t pid)
{
    const struct rlimit memory = {768 << 20, 768 << 20};
    const struct rlimit seconds = {5, 5};
    if (daemon_is_sanitized(pid))
        return;
    ck_assert_int_eq(prlimit(pid, RLIMIT_DATA, &memory, NULL), 0);
    ck_assert_int_eq(prlimit(pid, RLIMIT_CPU, &seconds, NULL), 0);
}

static void assert_refused(const char *reason)
{
    const int64_t began_us = clock_steady_us();
    shell("mv bad.json build");
    ck_assert_contains(json_string(status(), "rejected.0.reason"), reason);
    remark("'%s' after %s", json_string(status(), "rejected.0.reason"),
           format_time(clock_steady_us() - began_us).text);
}

START_TEST(input_past_the_limits_is_refused_within_a_cap_on_memory_and_time)
{
    WRITE_TRACE("build/good.json", PHASES(1000, 1000), {"OptFunction", 1000, 500, explosive_symbol()});
    const pid_t pid = daemon_pid();
    cap_memory_and_time(pid);
    ck_assert_str_eq(json_string(ask("-C build functions"), "rows.0.name"), explosive_symbol());

    shell("cp build/good.json bad.json && truncate -s 9G bad.json");
    assert_refused("limit of 8 GiB");
    shell("{ printf '{\"traceEvents\":[{\"name\":\"'; head -c 70M /dev/zero | tr '\\0' x; } >bad.json");
    assert_refused("limit of 64 MiB");
    shell("{ printf '{\"traceEvents\":[{\"args\":'; head -c 1M /dev/zero | tr '\\0' '['; } >bad.json");
    assert_refused("cut short");
    WRITE_TRACE("bad.json", PHASES(INT64_C(1) << 41, 0));
    assert_refused("limit of 12 days");
    shell("{ printf '{\"traceEvents\":['; yes '{\"ph\":\"X\",\"ts\":0,\"dur\":9,\"name\":\"a\"},' | "
          "head -n 1000001; echo '{\"ph\":\"X\",\"ts\":0,\"dur\":9,\"name\":\"Total a\"}]}'; } >bad.json");
    assert_refused("deep");
    ck_assert_int_eq(json_integer(status(), "units"), 1);
    ck_assert_int_eq(daemon_pid(), pid);
    remark("at most %s of memory", format_bytes(daemon_figure(pid, "VmHWM") << 10).text);
}
END_TEST

SUITE("trace kinds", a_compressed_trace_is_the_same_unit, machine_code_is_told_apart_without_its_own_span,
      headers_without_spans_still_have_their_phase, a_function_keeps_its_row_when_its_suffix_changes,
      every_version_gives_its_own_totals_and_time_never_doubles,
      only_unrepaired_traces_get_the_note_about_headers, what_is_not_a_compile_is_left_out_by_reason,
      a_windows_header_is_one_row_however_it_is_spelled, times_are_64_bit, names_can_be_megabytes_long,
      spans_can_nest_a_hundred_thousand_deep,
      input_past_the_limits_is_refused_within_a_cap_on_memory_and_time)
