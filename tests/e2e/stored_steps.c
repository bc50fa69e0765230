/* Ninja's files, as they shape answers and as they are stored. */
#include "support/daemon.h"

#define RULES                                                                                                \
    "rule cxx\n  command = clang++-19 -ftime-trace -ftime-trace-granularity=0 $flags -MD -MF $out.d -c $in " \
    "-o $out\n"                                                                                              \
    "  depfile = $out.d\n  deps = gcc\nrule link\n  command = cat $in >$out\n"
#define TWO_UNITS "build a.o: cxx ../a.cpp\nbuild b.o: cxx ../b.cpp\nbuild app: link a.o b.o\n"

static void write_project(const char *manifest)
{
    write_text("p/h.h", "#pragma once\nstruct H {};\n");
    write_text("p/a.cpp", "#include \"h.h\"\nint a() { return 1; }\n");
    write_text("p/b.cpp", "int b() { return 2; }\n");
    write_text("p/build/build.ninja", manifest);
}

static void build(const char *label)
{
    shell("buildtally -C p/build run -- ninja -C p/build && buildtally -C p/build mark %s", label);
}

static const char *answers(const char *place)
{
    return shell("for c in timeline impact advise; do buildtally %s $c --json || exit; done; "
                 "buildtally %s export perfetto -o -",
                 place, place);
}

static const char *count_rows(const char *table)
{
    return database_query("p/build", arena_format(&scratch, "SELECT count(*) FROM %s", table));
}

START_TEST(past_answers_outlast_the_files)
{
    write_project(RULES TWO_UNITS);
    build("full");
    shell("echo >>p/b.cpp");
    build("small");
    shell("buildtally -C p/build export db -o all.db && buildtally merge -o merged.db all.db all.db");
    const char *const places[] = {"-C p/build --at full", "-C p/build --build small", "--db all.db"};
    const char *before[COUNT_OF(places)];
    for (size_t i = 0; i < COUNT_OF(places); i++)
        before[i] = answers(places[i]);
    const char *path = json_lines(ask("-C p/build timeline --at full"), "critical_path", "name duration_us");
    ck_assert_contains(path, "app");

    shell("rm -r p/build p/*.h p/*.cpp && buildtally stop");
    for (size_t i = 0; i < COUNT_OF(places); i++)
        ck_assert_str_eq(answers(places[i]), before[i]);
    ck_assert_str_eq(
        json_lines(ask("--db merged.db timeline --at full"), "critical_path", "name duration_us"), path);
    ck_assert_str_eq(json_lines(ask("--db merged.db sql 'SELECT count(*) AS n FROM _run'"), "rows", "n"),
                     "2\n");
}
END_TEST

START_TEST(each_build_keeps_its_graph_and_gc_drops_what_none_needs)
{
    write_project(RULES TWO_UNITS);
    build("first");
    shell("touch p/build/build.ninja && echo >>p/a.cpp");
    build("second");
    ck_assert_str_eq(count_rows("_graph"), "1");
    shell("sed -i s/app/tool/ p/build/build.ninja && echo >>p/a.cpp && echo >>p/b.cpp");
    build("third");
    ck_assert_contains(json_lines(ask("-C p/build timeline --build first"), "critical_path", "name"), "app");
    ck_assert_str_eq(count_rows("_run"), "3");

    shell("buildtally -C p/build gc --older-than 0s --drop-labels");
    ck_assert_contains(json_lines(ask("-C p/build timeline"), "critical_path", "name"), "tool");
    ck_assert_str_eq(count_rows("_run"), "1");
    ck_assert_str_eq(count_rows("_graph"), "1");
    ck_assert_str_eq(count_rows("_step_name WHERE name = 'app'"), "0");
}
END_TEST

START_TEST(an_export_hides_the_home_in_the_names_of_steps)
{
    write_project(RULES TWO_UNITS);
    shell("sed -i \"s|build app|build $PWD/p/app|\" p/build/build.ninja");
    build("only");
    shell("HOME=$PWD buildtally -C p/build export db -o out.db && ! grep -aF \"$PWD\" out.db");
    ck_assert_contains(shell("HOME=/home/other buildtally --db out.db timeline --json"), "/home/other/p/app");
}
END_TEST

START_TEST(builddir_moves_the_log_and_the_deps)
{
    write_project("builddir = out\n" RULES TWO_UNITS);
    build("only");
    ck_assert_int_eq(json_integer(ask("-C p/build timeline"), "steps"), 3);
    ck_assert_str_eq(json_lines(ask("-C p/build impact h.h"), "rows", "dependents"), "1\n");
}
END_TEST

/* The manifest and the dyndep file are what CMake 3.28 would write, without the steps that scan. */
START_TEST(an_edit_behind_a_module_costs_its_importers)
{
    write_project(RULES "build dd: phony\nflags = -std=c++20 -fprebuilt-module-path=. -fmodule-output\n"
                        "build x.o: cxx ../x.cppm || dd\n  dyndep = dd\n"
                        "build y.o: cxx ../y.cppm || dd\n  dyndep = dd\n"
                        "build m.o: cxx ../m.cpp || dd\n  dyndep = dd\nbuild b.o: cxx ../b.cpp\n"
                        "build app: link m.o\n");
    write_text("p/build/dd", "ninja_dyndep_version = 1.0\nbuild x.o | x.pcm: dyndep\n"
                             "build y.o | y.pcm: dyndep | x.pcm\nbuild m.o: dyndep | y.pcm\n");
    write_text("p/x.cppm", "module;\n#include \"h.h\"\nexport module x;\n");
    write_text("p/y.cppm", "export module y;\nexport import x;\n");
    write_text("p/m.cpp", "import y;\n");
    build("only");
    ck_assert_str_eq(json_lines(ask("-C p/build impact h.h"), "rows", "dependents"), "3\n");
    ck_assert_int_eq(json_length(ask("-C p/build timeline"), "critical_path"), 4);
}
END_TEST

START_TEST(an_edit_of_a_precompiled_header_costs_its_own_compile)
{
    write_project("");
    shell("cd p && rm -r build && clang++-19 -ftime-trace -MD -x c++-header -c h.h -o pre.pch && "
          "clang++-19 -ftime-trace -MD -c a.cpp");
    const cJSON *answer = ask("-C p impact");
    ck_assert_str_eq(json_lines(answer, "rows", "name dependents"), "h.h 2\n");
}
END_TEST

START_TEST(a_file_that_was_only_touched_is_named)
{
    write_project(RULES TWO_UNITS);
    build("first");
    wait_until("touch p/h.h && [ p/h.h -nt p/build/a.o ] && echo >>p/b.cpp");
    build("second");
    const cJSON *answer = ask("-C p/build summary --build second");
    ck_assert_int_eq(json_length(answer, "edits"), 2);
    ck_assert_int_eq(json_integer(json_row(answer, "edits", "h.h"), "touches"), 1);
    ck_assert(cJSON_IsNull(json_at(json_row(answer, "edits", "b.cpp"), "touches")));
}
END_TEST

START_TEST(a_run_stays_whole_after_ninja_has_dropped_its_steps)
{
    write_project(RULES TWO_UNITS);
    build("full");
    shell("echo >>p/b.cpp");
    build("small");
    shell("ninja -C p/build -t recompact");
    ck_assert_int_eq(json_integer(ask("-C p/build timeline --at full"), "steps"), 3);
    ck_assert_int_eq(json_integer(ask("-C p/build timeline --in a.cpp"), "steps"), 1);
    ck_assert_contains(attempt("buildtally -C p/build timeline --in a.cpp").err, "timeline --at @1");
    ck_assert_str_eq(count_rows("_run"), "2");
}
END_TEST

START_TEST(each_build_tree_has_its_own_runs_and_graph)
{
    write_project(RULES TWO_UNITS);
    shell("cd p && mv build one && cp -r one two && sed -i s/app/tool/ two/build.ninja && "
          "{ ninja -C one & ninja -C two; wait; }");
    const cJSON *answer = ask("-C p timeline --in '*two/*'");
    ck_assert_int_eq(json_integer(answer, "steps"), 3);
    ck_assert_str_eq(json_string(answer, "critical_path.1.name"), "two/tool");
    ck_assert_str_eq(json_string(ask("-C p timeline --in '*one/*'"), "critical_path.1.name"), "one/app");
}
END_TEST

START_TEST(units_without_traces_have_a_timeline_and_an_impact)
{
    write_project(RULES TWO_UNITS);
    shell("sed -i 's/clang++-19 .*=0/g++/' p/build/build.ninja");
    build("only");
    ck_assert_contains(json_lines(ask("-C p/build timeline"), "rows", "name"), "a.cpp");
    const cJSON *answer = ask("-C p/build impact h.h");
    ck_assert_int_eq(json_integer(answer, "rows.0.dependents"), 1);
    ck_assert_int_gt(json_integer(answer, "rows.0.link_us"), 0);
}
END_TEST

SUITE("stored steps", past_answers_outlast_the_files, each_build_keeps_its_graph_and_gc_drops_what_none_needs,
      an_export_hides_the_home_in_the_names_of_steps, builddir_moves_the_log_and_the_deps,
      an_edit_behind_a_module_costs_its_importers, an_edit_of_a_precompiled_header_costs_its_own_compile,
      a_file_that_was_only_touched_is_named, a_run_stays_whole_after_ninja_has_dropped_its_steps,
      each_build_tree_has_its_own_runs_and_graph, units_without_traces_have_a_timeline_and_an_impact)
