#include "buildtally/file.h"
#include "support/manual.h"
#include "support/tiny_trace.h"
#include "support/user.h"

/* Optimising, so that the back end has a say. */
#define CONFIGURE CMAKE_WITHOUT_PROBES " -G Ninja -B build -DCMAKE_CXX_FLAGS='-ftime-trace -O1'"

/* The compiler's times depend only on its work, at 0.5 ms for each event. So a few hundred classes can stand
 * in for each standard header. */
static void use_small_library(void)
{
    use_steady_clang();
    const char *folder = arena_format(&scratch, "%s.headers", test_directory());
    shell("mkdir '%s' && cd '%s' && for header in string:100 vector:100 random:200 regex:400; do "
          "name=${header%%:*}; { echo '#pragma once'; seq -f \"struct $name%%g {};\" ${header#*:}; } >$name; "
          "done",
          folder, folder);
    ck_assert(setenv("CPLUS_INCLUDE_PATH", folder, true) == 0 && setenv("TRACE_TICK_US", "500", true) == 0);
}

static void write_project(const char *folder)
{
    use_small_library();
    shell("mkdir -p %s/inc && cd %s && for unit in a b c; do "
          "printf '#include \"inc/dll.h\"\\nint %%s() { return Box<0, 1>().get(); }\\n' $unit "
          ">$unit.cpp; done",
          folder, folder);
    write_text(arena_format(&scratch, "%s/CMakeLists.txt", folder),
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nfile(GLOB all CONFIGURE_DEPENDS "
               "*.cpp)\nadd_library(p OBJECT ${all})\n");
    write_text(
        arena_format(&scratch, "%s/inc/dll.h", folder),
        "#pragma once\n#include <string>\n#include <vector>\n"
        "template <int T, int N> struct Box { Box<T, N - 1> rest; int get() { return rest.get() + N; } };\n"
        "template <int T> struct Box<T, 0> { int get() { return T; } };\n");
    shell("cd %s && echo /build >.gitignore && git init -q && git add -A && git commit -qm first", folder);
}

static void build_project(void)
{
    write_project(".");
    /* The question waits for the daemon, which must hash the files before the test edits them. */
    shell("buildtally watch build && " CONFIGURE " && ninja -C build && buildtally log");
}

/* Commits and builds the edit, and returns the first row of the diff. */
static const cJSON *change(const char *edit, const char *verdict, const char *cause)
{
    shell("%s; git add -A && git commit -qm edit --allow-empty && ninja -C build", edit);
    const cJSON *diff = ask("diff");
    ck_assert_msg(text_same(json_string(diff, "verdict"), verdict) &&
                      (!cause || text_same(json_string(diff, "rows.0.cause"), cause)),
                  "%.200s:\n%s", edit, shell("buildtally diff"));
    int64_t sum_us = json_integer(diff, "rest_us");
    for (int i = 0; i < json_length(diff, "rows"); i++)
        sum_us += json_integer(diff, arena_format(&scratch, "rows.%d.delta_us", i));
    ck_assert_int_eq(sum_us, json_integer(diff, "delta_us"));
    return json_at(diff, "rows.0");
}

START_TEST(a_new_include_is_blamed_on_its_line)
{
    build_project();
    const cJSON *row = change("echo '#include <regex>' >>inc/dll.h", "regressed", "include_added");
    ck_assert_str_eq(json_string(row, "via"), "inc/dll.h:6");
    ck_assert_str_eq(json_string(row, "file"), "inc/dll.h");
    ck_assert_int_eq(json_integer(row, "line"), 6);
    ck_assert_int_eq(json_integer(row, "units"), 3);
    ck_assert_contains(shell("buildtally diff"), "`inc/dll.h:6` now includes `<regex>`");
    ck_assert_contains(shell("buildtally diff"), "Raw times");
    ck_assert_int_eq(attempt("buildtally check").status, 1);
    ck_assert_int_eq(attempt("buildtally check --max-percent 5000").status, 0);
    ck_assert_int_eq(attempt("buildtally check --max-time 1h").status, 0);
    ck_assert_int_eq(attempt("buildtally check --max-time 1ms").status, 1);

    change("echo '// A comment.' >>inc/dll.h", "unchanged", NULL);
    change("sed -i /regex/d inc/dll.h", "improved", "include_removed");
    ck_assert_int_eq(attempt("buildtally check").status, 0);
    const char *const subjects[] = {"", "inc/dll.h", "a.cpp"};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        const cJSON *trend = ask("trend %s", subjects[i]);
        ck_assert_int_eq(json_length(trend, "rows"), 4);
        ck_assert_int_gt(json_integer(trend, "rows.1.delta_us"), 0);
        ck_assert(cJSON_IsFalse(json_at(trend, "rows.2.changed")));
        ck_assert_int_lt(json_integer(trend, "rows.3.delta_us"), 0);
    }
    ck_assert_int_eq(json_integer(ask("trend inc/dll.h"), "rows.0.total_us"),
                     json_integer(ask("show inc/dll.h --at @1"), "total_us"));
}
END_TEST

START_TEST(each_kind_of_cause_is_named)
{
    build_project();
    const cJSON *row = change("for i in $(seq 150); do echo \"struct S$i { int a; int f(int b) { return a + "
                              "b; } };\"; done >>inc/dll.h",
                              "regressed", "header");
    ck_assert_str_eq(json_string(row, "name"), "inc/dll.h");
    change("sed -i '/^struct S/d' inc/dll.h", "improved", "header");
    row = change("echo \"inline int use() { return $(seq -f 'Box<%g, 20>().get() +' 10) 0; }\" >>b.cpp",
                 "regressed", "instantiation");
    ck_assert_contains(json_string(row, "name"), "Box<$>");
    row = change("echo \"void slow(volatile int *p) { $(seq -f 'while (p[%g]) p[0] = 1;' 40) }\" >>c.cpp",
                 "regressed", "function");
    ck_assert_contains(json_string(row, "name"), "slow");
    row = change("echo '#include <regex>' >d.cpp", "regressed", "unit_added");
    ck_assert_str_eq(json_string(row, "name"), "d.cpp");
    ck_assert_str_eq(json_string(row, "file"), "d.cpp");
    change("git mv d.cpp d.txt", "improved", "unit_removed");
    row = change("echo 'target_compile_options(p PRIVATE -include regex)' >>CMakeLists.txt", "regressed",
                 "flags");
    ck_assert_contains(json_string(row, "name"), "regex");
    shell("rm -rf build && " CONFIGURE " -DCMAKE_CXX_COMPILER=clang++-14 && ninja -C build");
    ck_assert_str_eq(json_lines(ask("diff"), "rows", "cause delta_us"), "compiler 0\n");
    const struct outcome unpriced = attempt("buildtally check");
    ck_assert_int_eq(unpriced.status, 2);
    ck_assert_contains(unpriced.out, "Not known from");
    ck_assert_contains(unpriced.out, "instead of `clang++-19` (not priced)");
}
END_TEST

/* The small version of tests/bench/diff_accuracy.py. */
START_TEST(load_and_harmless_edits_raise_no_alarm)
{
    static const char *const edits[] = {
        "true", "sed -i '1a // A comment.' inc/dll.h", "echo 'int declared(int);' >>inc/dll.h",
        "echo 'target_compile_definitions(p PRIVATE UNUSED)' >>CMakeLists.txt"};
    build_project();
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        shell("%s; ninja -C build -t clean && TRACE_LOAD=%d ninja -C build", edits[i], i % 2 ? 1 : 3);
        for (size_t old = 1; old <= i + 1; old++)
            ck_assert_msg(attempt("buildtally check @%zu", old).status == 0 &&
                              text_same(json_string(ask("diff @%zu", old), "verdict"), "unchanged"),
                          "%s", shell("buildtally diff @%zu", old));
    }
}
END_TEST

START_TEST(a_broken_unit_is_no_improvement)
{
    build_project();
    attempt("echo broken >>a.cpp && ninja -C build");
    ck_assert_str_eq(json_string(ask("diff"), "verdict"), "unchanged");
    const struct outcome outcome = attempt("buildtally check");
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_contains(outcome.out, "a.cpp");
}
END_TEST

START_TEST(without_dependencies_the_evidence_is_called_weaker)
{
    static const char compile[] = "buildtally -C out run -- sh -c 'for u in a b; do clang++-19 "
                                  "-ftime-trace -c $u.cpp -o out/$u.o; done'";
    write_project(".");
    shell("mkdir out && %s && %s", compile, compile);
    ck_assert_str_eq(json_string(ask("-C out diff"), "verdict"), "unchanged");
    shell("echo '#include <regex>' >>inc/dll.h && %s", compile);
    const cJSON *diff = ask("-C out diff");
    ck_assert_str_eq(json_string(diff, "verdict"), "regressed");
    ck_assert_str_eq(json_string(diff, "evidence"), "counts");
    ck_assert_contains(json_string(diff, "rows.0.name"), "regex");
    ck_assert_contains(shell("buildtally -C out diff"), "weaker");

    shell("echo '#pragma once' >inc/tiny.h && sed -i '1i #include \"inc/tiny.h\"' a.cpp b.cpp && %s",
          compile);
    shell("echo '#include <random>' >>inc/tiny.h && %s", compile);
    ck_assert_str_eq(json_string(ask("-C out diff"), "rows.0.via"), "inc/tiny.h");
}
END_TEST

START_TEST(without_traces_a_new_include_still_has_its_line)
{
    write_project(".");
    shell("buildtally watch build && " CONFIGURE " -DCMAKE_CXX_COMPILER{=g++,_ID=GNU} -DCMAKE_CXX_FLAGS= && "
          "ninja -C build && buildtally log");
    shell("echo '#include <regex>' >>inc/dll.h && ninja -C build");
    const cJSON *diff = ask("diff");
    ck_assert_int_gt(json_integer(diff, "delta_us"), 0);
    ck_assert_str_eq(json_string(diff, "rows.0.text"), "`inc/dll.h:6` now includes `<regex>`");
    ck_assert_int_eq(json_integer(diff, "rows.0.units"), 3);
    ck_assert_str_eq(json_string(ask("diff @2 @1"), "rows.0.cause"), "include_removed");

    shell("sed -i /regex/d inc/dll.h && echo 'target_precompile_headers(p PRIVATE <vector>)' "
          ">>CMakeLists.txt && ninja -C build && buildtally log");
    shell("sed -i 's/<vector>/<vector> <string>/' CMakeLists.txt && ninja -C build");
    ck_assert_contains(shell("buildtally diff"), "is now in the precompiled header of `p` (not priced)");
    ck_assert_str_eq(json_string(ask("diff"), "verdict"), "unknown");
}
END_TEST

/* Runs a step of the documented workflow, with a daemon of its own as on another machine. */
static int run_step(const char *folder, const char *step)
{
    write_text("step.sh", manual_workflow_step(step));
    return attempt("cd '%s' && export BUILDTALLY_HOME=$PWD.home && bash -e '%s/step.sh'; status=$?; "
                   "buildtally stop; exit $status",
                   folder, test_directory())
        .status;
}

START_TEST(the_documented_workflow_gates_a_pull_request)
{
    write_project("main");
    ck_assert_int_eq(setenv("CXXFLAGS", "-ftime-trace", true), 0); /* recipes.c has `run` add it. */
    ck_assert_int_eq(run_step("main", "Build"), 0);
    ck_assert_int_eq(run_step("main", "Export the baseline"), 0);
    shell("mkdir other && git clone -q main other/pull && mv main/baseline.db other/pull && rm -rf main");
    ck_assert_int_eq(run_step("other/pull", "Build"), 0);
    ck_assert_int_eq(run_step("other/pull", "Check"), 0);
    shell("echo '#include <regex>' >>other/pull/inc/dll.h");
    ck_assert_int_eq(run_step("other/pull", "Build"), 0);
    ck_assert_int_eq(run_step("other/pull", "Check"), 1);
    ck_assert_contains(read_text("other/pull/comment.md"), "| `inc/dll.h:6` now includes `<regex>` |");

    ck_assert_contains(read_text("other/pull/buildtally.sarif"), "\"uri\":\"inc/dll.h\"");

    write_text("step.sh", manual_workflow_step("Comment"));
    ck_assert_str_eq(shell("gh() { echo \"$1 $2 $3\" && test -s \"$5\"; }; cd other/pull && "
                           "source <(sed 's/${{.*}}/7/' ../../step.sh)"),
                     "pr comment 7");
}
END_TEST

START_TEST(a_renamed_unit_is_the_same_unit_under_any_load)
{
    build_project();
    shell("git mv a.cpp z.cpp && TRACE_LOAD=4 ninja -C build");
    const cJSON *diff = ask("check");
    ck_assert_str_eq(json_string(diff, "verdict"), "unchanged");
    ck_assert_int_eq(json_length(diff, "rows"), 0);

    shell("git mv z.cpp y.cpp && echo 'struct one_more {};' >>y.cpp && ninja -C build");
    ck_assert_int_eq(json_length(ask("check @1"), "rows"), 0);
    ck_assert_contains(shell("buildtally diff @1"), "`a.cpp` to `y.cpp`");
}
END_TEST

START_TEST(a_new_unit_is_priced_on_the_old_clock)
{
    write_text("common.h", "int common;\n");
    write_text("a.cpp", "int a;\n");
    write_text("b.cpp", "int b;\n");
    const char *header = arena_format(&scratch, "%s/common.h", test_directory());
    shell("mkdir out && echo 'out/a.o: a.cpp common.h' >out/a.d && echo 'out/b.o: b.cpp common.h' >out/b.d");
    WRITE_TRACE("out/a.json", PHASES(199900, 0), {"Source", 0, 100000, header});
    shell("buildtally -C out log");
    WRITE_TRACE("out/b.json", PHASES(899900, 0), {"Source", 0, 300000, header});
    ck_assert_str_eq(json_lines(ask("-C out diff"), "rows", "cause delta_us"), "unit_added 300000\n");

    /* The old unit is compiled again, at a moment with another load. */
    WRITE_TRACE("out/a.json", PHASES(1999900, 0), {"Source", 0, 1000000, header});
    ck_assert_str_eq(json_lines(ask("-C out diff @1"), "rows", "cause delta_us"), "unit_added 300000\n");
}
END_TEST

/* Its one instantiation takes `instance_us`, and an interruption adds `jump_us` to a short header. A slow
 * one also has a function, so that its counts differ. */
static void write_interrupted_unit(const char *unit, int64_t instance_us, int64_t jump_us)
{
    const char *source = arena_format(&scratch, "%s.cpp", unit);
    write_text(source, arena_format(&scratch, "int a%lld;\n", (long long)instance_us));
    write_text(arena_format(&scratch, "out/%s.d", unit),
               arena_format(&scratch, "out/%s.o: %s long.h short.h\n", unit, source));
    const int64_t front_us = 2000000 + instance_us + jump_us;
    struct tiny_span spans[] = {
        PHASES(front_us, 1000),
        {"Source", 0, 1000000, path_join(&scratch, test_directory(), "long.h")},
        {"Source", 1000000, 1000 + jump_us, path_join(&scratch, test_directory(), "short.h")},
        {"InstantiateFunction", 1500000, instance_us, "f<int>"},
        {instance_us > 3000 ? "OptFunction" : NULL, front_us, 600, "g"},
        {0}};
    write_text(arena_format(&scratch, "out/%s.json", unit), tiny_trace(spans, clock_epoch_us()));
}

/* The order in which units are stored, and so compared, must not matter. */
START_TEST(a_past_diff_does_not_change_with_later_builds)
{
    shell("echo 'int l;' >long.h && echo 'int s;' >short.h");
    write_interrupted_unit("a", 3000, 0);
    shell("buildtally -C out log"); /* So that it is stored first. */
    write_interrupted_unit("b", 3000, 0);
    shell("buildtally -C out log");
    write_interrupted_unit("a", 100000, 45000);
    write_interrupted_unit("b", 100000, 0);
    const char *first = shell("buildtally -C out --json diff @2 @3 --max-time 1us");
    write_interrupted_unit("b", 4000, 0);
    ck_assert_str_eq(shell("buildtally -C out --json diff @2 @3 --max-time 1us"), first);
}
END_TEST

START_TEST(check_passes_no_edit_that_it_has_not_seen)
{
    build_project();
    shell("buildtally export db -o base.db && touch a.cpp && buildtally check base.db");
    shell("echo '#include <regex>' >>inc/dll.h");
    const struct outcome unbuilt = attempt("buildtally check base.db");
    ck_assert_int_eq(unbuilt.status, 2);
    ck_assert_contains(unbuilt.out, "1 file changed since the last build, such as `inc/dll.h`");
    ck_assert_contains(attempt("buildtally includes").err, "changed since the last build");
    ck_assert_contains(attempt("buildtally advise").err, "changed since the last build");
    ck_assert_int_eq(attempt("buildtally check base.db @1").status, 0);

    shell("buildtally run -- ninja -C build && buildtally run -- ninja -C build");
    ck_assert_int_eq(attempt("buildtally check").status, 1);
    ck_assert_contains(shell("buildtally check --max-time 1h"), "Within the limit");
    ck_assert_int_eq(attempt("buildtally -C build run -- nonesuch").status, 127);
    ck_assert_int_eq(json_length(ask("log"), "rows"), 3);
}
END_TEST

START_TEST(a_unit_that_moved_to_an_unbuilt_target_was_not_removed)
{
    build_project();
    shell("sed -i 's/add_library(p/add_library(q/' CMakeLists.txt && ninja -C build build.ninja && "
          "ninja -C build CMakeFiles/q.dir/a.cpp.o");
    ck_assert_int_eq(json_length(ask("diff @1"), "rows"), 0);
    ck_assert_int_eq(attempt("buildtally check @1").status, 2);
}
END_TEST

START_TEST(a_commit_is_not_blamed_for_another_branch)
{
    build_project();
    shell("git checkout -qb feature");
    change("echo '#include <regex>' >>inc/dll.h", "regressed", "include_added");
    shell("git checkout -q - && ninja -C build && buildtally log");
    change("echo '// A comment.' >>a.cpp", "unchanged", NULL);
    shell("buildtally export db -o all.db");
    const char *const places[] = {"-C build", "--db all.db"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const cJSON *trend = ask("%s trend", places[i]);
        ck_assert_str_eq(json_lines(trend, "rows", "build changed"), "3 false\n4 false\n");
        ck_assert_int_eq(json_integer(trend, "rows.1.baseline"), 3);
        ck_assert_int_eq(json_integer(trend, "delta_us"), 0);
    }
    shell("git checkout -q feature && TRACE_LOAD=3 ninja -C build");
    ck_assert_int_eq(json_integer(ask("trend"), "delta_us"),
                     json_integer(ask("diff HEAD~1 HEAD"), "delta_us"));
    ck_assert_contains(shell("buildtally trend"), "slower by");
}
END_TEST

START_TEST(the_trend_of_a_header_is_in_cpu_time_as_the_projects_is)
{
    build_project();
    change("echo '#include <regex>' >>inc/dll.h", "regressed", "include_added");
    const cJSON *wall = ask("trend inc/dll.h");
    shell("buildtally export db -o all.db && sqlite3 all.db 'UPDATE _compile SET cpu_us = total_us / 4'");
    const cJSON *cpu = ask("--db all.db trend inc/dll.h");
    ck_assert_double_eq_tol(json_real(cpu, "delta_us"), json_real(wall, "delta_us") / 4, 10);
    ck_assert_double_eq_tol(json_real(cpu, "delta_percent"), json_real(wall, "delta_percent"), 0.1);
}
END_TEST

START_TEST(a_header_that_leaves_a_precompiled_header_slows_the_build)
{
    build_project();
    shell("echo '#include <vector>' >pch.h && echo '#include <string>' >>pch.h");
    const cJSON *row =
        change("echo 'target_precompile_headers(p PRIVATE pch.h)' >>CMakeLists.txt", "improved", "pch_added");
    ck_assert_str_eq(json_string(row, "text"), "`p` now uses a precompiled header");
    row = change("sed -i /string/d pch.h", "regressed", "pch_changed");
    ck_assert_contains(json_string(row, "text"), "string` is no longer in the precompiled header of `p`");
    ck_assert_str_eq(json_string(row, "file"), "pch.h");
    ck_assert_str_eq(json_string(ask("diff HEAD HEAD~1"), "verdict"), "improved");
    ck_assert_str_eq(json_string(ask("diff HEAD~1 HEAD~2"), "rows.0.cause"), "pch_removed");
}
END_TEST

START_TEST(units_that_come_and_go_together_are_one_cause)
{
    build_project();
    const cJSON *row =
        change("for u in d e; do echo '#include <vector>' >$u.cpp; done", "regressed", "unit_added");
    ck_assert_contains(json_string(row, "text"), "2 units were added to `p`");
    row = change("echo 'set_target_properties(p PROPERTIES UNITY_BUILD ON)' >>CMakeLists.txt", "improved",
                 "unity_added");
    ck_assert_str_eq(json_string(row, "text"), "`p` is now a unity build");
    ck_assert_int_eq(json_length(ask("diff"), "rows"), 1);
    ck_assert_str_eq(json_lines(ask("diff HEAD HEAD~1"), "rows", "cause"), "unity_removed\n");
}
END_TEST

START_TEST(a_target_that_is_never_built_hides_no_unit_of_another)
{
    write_project(".");
    shell("echo 'add_library(q OBJECT ${all})' >>CMakeLists.txt && " CONFIGURE
          " && buildtally run -- ninja -C build p");
    shell("echo 'set_target_properties(p PROPERTIES UNITY_BUILD ON)' >>CMakeLists.txt && buildtally run -- "
          "ninja -C build p");
    const cJSON *diff = ask("diff @2 @1");
    ck_assert_str_eq(json_lines(diff, "rows", "cause"), "unity_removed\n");
    ck_assert_ptr_null(strstr(shell("buildtally diff @2 @1"), "Not compared"));
}
END_TEST

START_TEST(a_class_template_and_its_members_are_named_together)
{
    write_text("out/a.d", "a.o: ../a.cpp\n");
    write_text("a.cpp", "int a;\n");
    WRITE_TRACE("out/a.json", PHASES(100000, 1000), {"InstantiateClass", 0, 1000, "Old<int>"});
    shell("buildtally -C out --source-root . log");
    write_text("a.cpp", "int b;\n");
    WRITE_TRACE("out/a.json", PHASES(1100000, 1000), {"InstantiateClass", 0, 1000, "Old<int>"},
                {"InstantiateClass", 2000, 200000, "Box<int>"},
                {"InstantiateFunction", 300000, 200000, "Box<int>::get"});
    ck_assert_str_eq(json_string(ask("-C out diff"), "rows.0.name"), "Box<$>");
}
END_TEST

START_TEST(a_build_that_took_just_as_long_is_still_the_one_before)
{
    for (int build = 0; build < 3; build++) {
        write_plain_trace("out/a.json", build ? 900000 : 100000);
        shell("buildtally -C out log");
    }
    ck_assert_int_eq(json_integer(ask("-C out diff"), "old_build"), 2);
}
END_TEST

START_TEST(a_new_unit_counts_though_its_first_compile_failed)
{
    build_project();
    ck_assert_int_ne(
        attempt("echo '#include <nonesuch>' >d.cpp && touch a.cpp && ninja -C build -k 0").status, 0);
    ck_assert_int_eq(attempt("buildtally check").status, 2);
    change("echo '#include <regex>' >d.cpp", "regressed", "unit_added");
}
END_TEST

START_TEST(check_sees_an_edit_that_came_before_anyone_watched)
{
    write_project(".");
    shell(CONFIGURE " && ninja -C build && echo '#include <regex>' >>a.cpp && touch -d '1 minute' a.cpp");
    const struct outcome outcome = attempt("buildtally -C build check @1");
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_contains(outcome.out, "such as `a.cpp`");
}
END_TEST

START_TEST(a_commit_whose_renamed_unit_breaks_is_no_gain_in_the_trend)
{
    build_project();
    ck_assert_int_ne(attempt("git mv a.cpp z.cpp && echo '#include <nonesuch>' >>z.cpp && git commit -qam "
                             "broken && touch b.cpp && buildtally run -- ninja -C build -k 0")
                         .status,
                     0);
    change("sed -i /nonesuch/d z.cpp", "unchanged", NULL);
    ck_assert_str_eq(json_lines(ask("trend"), "rows", "build changed"), "1 false\n3 false\n");
}
END_TEST

SUITE("diff", a_target_that_is_never_built_hides_no_unit_of_another,
      a_class_template_and_its_members_are_named_together, a_new_include_is_blamed_on_its_line,
      each_kind_of_cause_is_named, load_and_harmless_edits_raise_no_alarm, a_broken_unit_is_no_improvement,
      without_dependencies_the_evidence_is_called_weaker, without_traces_a_new_include_still_has_its_line,
      the_documented_workflow_gates_a_pull_request, a_renamed_unit_is_the_same_unit_under_any_load,
      a_new_unit_is_priced_on_the_old_clock, a_past_diff_does_not_change_with_later_builds,
      check_passes_no_edit_that_it_has_not_seen, a_unit_that_moved_to_an_unbuilt_target_was_not_removed,
      a_commit_is_not_blamed_for_another_branch, the_trend_of_a_header_is_in_cpu_time_as_the_projects_is,
      a_header_that_leaves_a_precompiled_header_slows_the_build,
      units_that_come_and_go_together_are_one_cause, a_build_that_took_just_as_long_is_still_the_one_before,
      a_new_unit_counts_though_its_first_compile_failed, check_sees_an_edit_that_came_before_anyone_watched,
      a_commit_whose_renamed_unit_breaks_is_no_gain_in_the_trend)
