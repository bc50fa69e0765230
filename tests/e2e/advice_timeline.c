#include "support/tiny_trace.h"
#include "support/user.h"

#include <inttypes.h>

struct logged {
    const char *output;
    int64_t start_ms, end_ms;
};

/* gen.h, then a.o, then app is the longest chain, though app really waited for c.o, which waited for a core.
 */
static const struct logged steps[] = {
    {"gen.h", 0, 1000}, {"b.o", 0, 3000}, {"a.o", 1000, 4000}, {"c.o", 3000, 6000}, {"app", 6000, 8000}};

static void write_run(struct buffer *log, int version, int64_t began_us, const struct logged *run,
                      size_t count)
{
    for (const struct logged *step = run; step < run + count; step++) {
        const int64_t mtime_us = began_us + 1000 * (version == 5 ? step->end_ms : step->start_ms);
        buffer_format(log, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "000\t%s\t%x\n", step->start_ms, step->end_ms,
                      mtime_us, step->output, *step->output);
        if (text_ends(step->output, ".o"))
            write_text(arena_format(&scratch, "build/%c.json", *step->output),
                       plain_trace((step->end_ms - step->start_ms - 20) * 1000,
                                   began_us + (step->start_ms + 10) * 1000));
    }
}

static void write_build(int version, const struct logged *run)
{
    struct buffer log = {0};
    shell("rm -rf build");
    buffer_format(&log, "# ninja log v%d\n", version);
    write_run(&log, version, clock_epoch_us() - 100000000, run, COUNT_OF(steps));
    write_text("build/.ninja_log", buffer_text(&log));
    write_text(
        "build/build.ninja",
        "rule r\n  command = true\nrule link\n  command = true\nbuild gen.h: r\nbuild ready: phony gen.h\n"
        "build a.o: r || ready\nbuild b.o: r\nbuild c.o: r\nbuild app: link a.o b.o c.o\n");
    free(log.items);
}

static void assert_timeline(void)
{
    const cJSON *answer = ask_afresh("-C build timeline");
    ck_assert_int_eq(json_integer(answer, "wall_us"), 8000000);
    ck_assert_int_eq(json_integer(answer, "critical_us"), 6000000);
    ck_assert_double_eq(json_real(answer, "busy_cores"), 1.5);
    ck_assert_double_eq(json_real(answer, "load.0.busy_cores"), 2);
    ck_assert_double_eq(json_real(answer, "load.9.busy_cores"), 1);
    ck_assert_str_eq(json_lines(answer, "rows", "kind start_us duration_us wall_us critical"),
                     "compile 3000000 3000000 2500000 false\n"
                     "link 6000000 2000000 2000000 true\n"
                     "compile 1000000 3000000 1500000 true\n"
                     "compile 0 3000000 1500000 false\n"
                     "other 0 1000000 500000 true\n");
}

START_TEST(every_log_version_gives_the_same_timeline_compacted_or_not)
{
    const struct logged shuffled[] = {steps[3], steps[0], steps[4], steps[2], steps[1]};
    for (int version = 5; version <= 7; version++) {
        write_build(version, steps);
        assert_timeline();
        write_build(version, shuffled);
        assert_timeline();
    }
}
END_TEST

START_TEST(without_the_graph_the_critical_path_is_a_guess_that_says_so)
{
    write_build(6, steps);
    shell("rm build/build.ninja");
    const cJSON *answer = ask("-C build timeline --sort start");
    ck_assert_str_eq(json_lines(answer, "rows", "critical"), "true\ntrue\nfalse\ntrue\nfalse\n");
    ck_assert_contains(json_string(answer, "notes.0"), "build.ninja");
}
END_TEST

START_TEST(a_small_rebuild_does_not_hide_the_full_build)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_library(core slow.cpp)\n"
               "add_executable(app main.cpp)\ntarget_link_libraries(app core)\n");
    write_text("slow.cpp", "#include <map>\n#include <sstream>\nstd::map<int, std::string> names;\n");
    write_text("main.cpp", "int main() {}\n");
    shell(CMAKE_WITH_TRACES " -B build -G Ninja && buildtally run -- ninja -C build && buildtally mark full");
    shell("echo >>main.cpp && buildtally run -- ninja -C build && buildtally mark small && ninja -C build");
    const cJSON *answer = ask("timeline");
    ck_assert_int_eq(json_integer(answer, "steps"), 4);
    ck_assert_str_eq(json_lines(answer, "critical_path", "kind name"),
                     "compile slow.cpp\nlink libcore.a\nlink app\n");
    ck_assert_contains(attempt("buildtally timeline").err, "timeline --build @");
    ck_assert_str_eq(json_lines(ask("timeline --build small --sort name"), "rows", "name"),
                     "app\nmain.cpp\n");
    ck_assert_int_eq(json_integer(ask("timeline --at full"), "steps"), 4);
    ck_assert_int_eq(json_integer(ask("timeline --since 1h"), "steps"), 4);
    ck_assert_str_eq(json_lines(ask("timeline --target core"), "rows", "name"), "slow.cpp\n");

    shell("ninja -C build -t clean && rm build/.ninja_log && ninja -C build");
    ck_assert_str_eq(json_lines(ask("timeline --build small --sort name"), "rows", "name"),
                     "app\nmain.cpp\n");
}
END_TEST

START_TEST(a_manifest_from_windows_gives_the_same_critical_path)
{
    write_build(6, steps);
    shell("sed -i 's/ \\([abc]\\.o\\)/ .\\\\\\1/g' build/build.ninja && grep -qF 'build .\\a.o' "
          "build/build.ninja");
    assert_timeline();
}
END_TEST

START_TEST(a_log_without_times_leaves_the_compiles_own)
{
    write_build(7, steps);
    shell("sed -i -E 's/^[0-9]+\\t[0-9]+/0\\t0/' build/.ninja_log");
    const cJSON *answer = ask("-C build timeline --sort start");
    ck_assert_int_eq(json_integer(answer, "wall_us"), 5980000);
    ck_assert_str_eq(json_lines(answer, "rows", "start_us"), "3000000\n1000000\n0\n");
    ck_assert(cJSON_IsNull(json_at(answer, "critical_us")));
    ck_assert_contains(json_string(answer, "notes.0"), "samurai");
}
END_TEST

START_TEST(without_ninja_the_compiles_give_a_timeline_with_no_critical_path)
{
    write_build(7, steps);
    shell("rm build/.ninja_log build/build.ninja");
    write_text("build/old.json", plain_trace(1000, clock_epoch_us() - 1000000000));
    const cJSON *answer = ask("-C build timeline");
    ck_assert_int_eq(json_integer(answer, "steps"), 3);
    ck_assert_int_eq(json_integer(answer, "work_us"), 8940000);
    ck_assert_ptr_null(json_at(answer, "critical_path"));
    ck_assert_contains(json_string(answer, "notes.0"), "no critical path");
    ck_assert_contains(json_string(answer, "notes.1"), "other runs made 1 compile");
}
END_TEST

START_TEST(a_run_that_was_stored_in_part_is_completed)
{
    write_build(7, steps);
    shell("cp build/.ninja_log whole && head -n 3 whole >build/.ninja_log");
    ck_assert_int_eq(json_integer(ask("-C build timeline"), "steps"), 2);
    shell("cat whole >build/.ninja_log");
    ck_assert_int_eq(json_integer(ask("-C build timeline"), "steps"), 5);
    ck_assert_str_eq(json_lines(ask("-C build sql 'SELECT count(*) AS n FROM _run'"), "rows", "n"), "1\n");
}
END_TEST

SUITE("timeline", every_log_version_gives_the_same_timeline_compacted_or_not,
      without_the_graph_the_critical_path_is_a_guess_that_says_so,
      a_small_rebuild_does_not_hide_the_full_build, a_manifest_from_windows_gives_the_same_critical_path,
      a_log_without_times_leaves_the_compiles_own,
      without_ninja_the_compiles_give_a_timeline_with_no_critical_path,
      a_run_that_was_stored_in_part_is_completed)
