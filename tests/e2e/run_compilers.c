/* What `run` records of real compilers, caches and build tools. */
#include "support/recorded.h"

#include "formats/step_record.h"

static const char *const clangs[] = {"clang-14", "clang-19"};

static const char *with(const char *compiler, const char *text)
{
    return text_replace_all(text, "CC ", arena_format(&scratch, "%s ", compiler), &scratch);
}

static void assert_lines(const cJSON *steps, const char *compiler, const char *expected)
{
    ck_assert_str_eq(recorded_lines(steps), with(compiler, expected));
}

START_TEST(a_record_says_what_ran_where_and_at_what_cost)
{
    write_text("tree/s d/c.c", "#include <stddef.h>\nint c = sizeof Q;\n");
    recorded_run("cd 's d' && clang-19 '-DQ=\"a\\\\b\tc\"' -c c.c");
    struct step_record record;
    struct error err = {0};
    ck_assert_msg(step_record_parse(&record, slice_of(shell("cat steps/*.step")), &scratch, &err), "%s",
                  err.message);
    ck_assert_str_eq(record.directory, arena_format(&scratch, "%s/tree/s d", test_directory()));
    ck_assert_int_eq(record.arguments.count, 4);
    ck_assert_str_eq(record.arguments.items[1], "-DQ=\"a\\\\b\tc\"");
    ck_assert(record.began_us < record.ended_us && record.cpu_us > 0 && record.peak_bytes > 10 << 20);
    ck_assert(!record.status && !record.is_cached && !record.launcher && !record.note);
    ck_assert_contains(read_text(record.traces.items[0]), "Total Frontend");
    ck_assert_contains(read_text(record.depfile), "/stddef.h");
    ck_assert_str_eq(shell("ls steps | wc -l"), "3");
}
END_TEST

static void assert_traced_and_unchanged(const char *compiler)
{
    write_text("tree/a.json", "the user's");
    write_text("tree/a.d", "the user's");
    write_text("tree/options", "-c a.c -o response.o");
    const cJSON *steps = recorded_as_plain(with(compiler, "CC -Werror -g -c a.c\n"
                                                          "CC -g -frecord-gcc-switches -c b.c\n"
                                                          "CC -flto -frandom-seed=1 -c b.c -o lto.o\n"
                                                          "CC @options\n"
                                                          "CC -Werror a.o b.o -o linked\n"
                                                          "CC -Werror a.c b.c -o both\n"
                                                          "CC -E a.c -o a.i; CC -MM a.c; CC --version\n"
                                                          "CC -fsyntax-only a.c\n"
                                                          "CC -c a.i -o preprocessed.o\n"
                                                          ": >c.S; CC -Werror -c c.S\n"));
    assert_lines(steps, compiler,
                 "CC -Werror -g -c a.c | 1 deps\n"
                 "CC -g -frecord-gcc-switches -c b.c | 1 deps\n"
                 "CC -flto -frandom-seed=1 -c b.c -o lto.o | 1 deps\n"
                 "CC @options | 1 deps\n"
                 "CC -Werror a.o b.o -o linked | 0\n"
                 "CC -Werror a.c b.c -o both | 2 deps\n"
                 "CC -c a.i -o preprocessed.o | 1\n"
                 "CC -Werror -c c.S | 0\n");
    ck_assert_contains(recorded_file(steps, "0.traces.0"), "Total Frontend");
    ck_assert_contains(recorded_file(steps, "5.depfile"), "a.h");
    ck_assert_contains(recorded_file(steps, "5.depfile"), "b.c");
}

START_TEST(clang_14_is_traced_and_leaves_the_same_files)
{
    assert_traced_and_unchanged("clang-14");
}
END_TEST

START_TEST(clang_19_is_traced_and_leaves_the_same_files)
{
    assert_traced_and_unchanged("clang-19");
}
END_TEST

START_TEST(gcc_is_traced_and_leaves_the_same_files)
{
    assert_traced_and_unchanged("gcc");
    const cJSON *steps =
        recorded_as_plain("gcc -Wp,-MMD,kernel.d -c a.c\nDEPENDENCIES_OUTPUT=old.d gcc -c a.c\n"
                          "gcc -S -fverbose-asm b.c");
    ck_assert_str_eq(recorded_file(steps, "0.depfile"), read_text("tree/kernel.d"));
}
END_TEST

START_TEST(gcc_without_a_plugin_is_timed_and_the_note_says_why)
{
    shell("mkdir -p $BUILDTALLY_HOME && echo 'not a directory' >$BUILDTALLY_HOME/cache");
    const cJSON *steps = recorded_run("gcc -c a.c");
    assert_lines(steps, "gcc", "CC -c a.c | 0 deps note\n");
    ck_assert_contains(json_string(steps, "0.note"), "/cache");
}
END_TEST

START_TEST(the_builds_own_traces_and_depfiles_are_used)
{
    for (size_t i = 0; i < COUNT_OF(clangs); i++) {
        const cJSON *steps = recorded_run(with(clangs[i], "CC -ftime-trace -MMD -c a.c -o own.o\n"
                                                          "CC -MD -MP -MF b.Tpo -c b.c; mv b.Tpo b.Po\n"));
        ck_assert_str_eq(json_string(steps, "0.traces.0"),
                         arena_format(&scratch, "%s/tree/own.json", test_directory()));
        ck_assert_int_eq(json_length(steps, "0.traces"), 1);
        ck_assert_str_eq(recorded_file(steps, "0.depfile"), read_text("tree/own.d"));
        ck_assert_str_eq(recorded_file(steps, "1.depfile"), read_text("tree/b.Po"));
    }
    const cJSON *steps =
        recorded_run("mkdir t; clang-19 -ftime-trace=t -c a.c; clang-19 -ftime-trace a.c b.c -o app");
    ck_assert_contains(json_string(steps, "0.traces.0"), "/tree/t/a.json");
    ck_assert_contains(json_string(steps, "1.traces.1"), "/tree/app-b.json");
}
END_TEST

START_TEST(a_module_interface_has_a_trace_for_each_job)
{
    write_text("tree/m.cppm", "export module m;\nexport int f() { return 1; }\n");
    const cJSON *steps = recorded_as_plain("clang++-19 -std=c++20 -fmodule-output=m.pcm -c m.cppm\n"
                                           "clang-19 -x c-header a.h -o a.pch -Xclang -fno-pch-timestamp");
    ck_assert_int_eq(json_length(steps, "0.traces"), 2);
    ck_assert_contains(recorded_file(steps, "0.depfile"), "m.cppm");
    ck_assert_int_eq(json_length(steps, "1.traces"), 1);
}
END_TEST

START_TEST(options_that_would_be_recorded_in_the_object_are_not_added)
{
    const cJSON *steps = recorded_as_plain("clang-19 -fembed-bitcode -c b.c\n"
                                           "clang-19 --target=x86_64-windows-msvc -g -mno-incremental-linker-"
                                           "compatible -c b.c -o b.obj\n"
                                           "clang-14 -MJ entry.json -c b.c -o other.o");
    ck_assert_int_eq(json_length(steps, "0.traces"), 1); /* Of the job before the one that embeds. */
    ck_assert_contains(json_string(steps, "1.note"), "add -ftime-trace");
    ck_assert_int_eq(json_length(steps, "2.traces"), 1);
}
END_TEST

START_TEST(ccache_keeps_its_hits_and_a_hit_is_a_step)
{
    const char *script = "ccache clang-19 -MD -c a.c\nccache clang-19 -c b.c\n"
                         "../links/clang-19 -MD -c a.c\nccache clang-19 a.o b.o\nccache -s";
    shell("mkdir links && ln -s $(command -v ccache) links/clang-19");
    recorded_run("env -u LD_PRELOAD ccache clang-19 -MD -c a.c");
    const cJSON *steps = recorded_run(script);
    assert_lines(steps, "clang-19",
                 "CC -MD -c a.c | 0 deps cached note\nCC -c b.c | 1 deps\n"
                 "../links/CC -MD -c a.c | 0 deps cached note\nCC a.o b.o | 0\n");
    ck_assert_str_eq(json_string(steps, "2.launcher"), "ccache");
    ck_assert_contains(json_string(steps, "0.note"), "CCACHE_RECACHE");
    recorded_run("ccache -z; env -u LD_PRELOAD ccache clang-19 -c b.c; ccache --print-stats");
    ck_assert_contains(read_text("stdout"), "\ncache_miss\t0");
}
END_TEST

START_TEST(the_server_of_sccache_traces_for_a_run_and_outlives_it)
{
    const char *settings = arena_format(
        &scratch, "export SCCACHE_DIR=%s/sccache SCCACHE_SERVER_PORT=%d SCCACHE_IDLE_TIMEOUT=60; ",
        test_directory(), find_free_port());
    const cJSON *steps = recorded_run(
        arena_format(&scratch, "%s %s; for i in 1 2; do sccache clang-19 -c a.c -o a.o 2>&1; done", settings,
                     start_sccache));
    const struct outcome later = attempt(
        "%s rm -r steps; cd tree; sccache clang-19 -c b.c; status=$?; sccache --stop-server; exit $status",
        settings);
    assert_lines(steps, "clang-19", "CC -c a.c -o a.o | 1 deps\nCC -c a.c -o a.o | 0 cached note\n");
    ck_assert_int_eq(later.status, 0);
    ck_assert_str_eq(later.err, "");
}
END_TEST

START_TEST(build_tools_rebuild_nothing_before_or_after)
{
    static const char *const tools[] = {"make -s", "ninja", "scons -Q"};
    write_text("tree/Makefile", "b.o: b.c\n\tclang-19 -o b.o -c b.c\n");
    write_text("tree/build.ninja", "rule cc\n command = clang-19 -o $out -c $in\nbuild b.o: cc b.c\n");
    write_text("tree/SConstruct", "Environment(CC='clang-19', tools=['cc']).Object('b.c')\n");
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        assert_lines(recorded_run(arena_format(&scratch, "rm -f b.o; %s", tools[i])), "clang-19",
                     "CC -o b.o -c b.c | 1 deps\n");
        const char *before = shell("stat -c %%y tree/b.o");
        shell("cd tree && %s", tools[i]);
        assert_lines(recorded_run(tools[i]), "clang-19", "");
        ck_assert_str_eq(shell("stat -c %%y tree/b.o"), before);
    }
}
END_TEST

SUITE("run_compilers", a_record_says_what_ran_where_and_at_what_cost,
      clang_14_is_traced_and_leaves_the_same_files, clang_19_is_traced_and_leaves_the_same_files,
      gcc_is_traced_and_leaves_the_same_files, gcc_without_a_plugin_is_timed_and_the_note_says_why,
      the_builds_own_traces_and_depfiles_are_used, a_module_interface_has_a_trace_for_each_job,
      options_that_would_be_recorded_in_the_object_are_not_added, ccache_keeps_its_hits_and_a_hit_is_a_step,
      the_server_of_sccache_traces_for_a_run_and_outlives_it, build_tools_rebuild_nothing_before_or_after)
