/* Where one build ends and the next begins. */
#include "support/daemon.h"
#include "support/history.h"
#include "support/tiny_trace.h"

/* Each edits another file, since a second edit of one could come before the daemon has hashed the first. */
START_TEST(runs_that_follow_at_once_are_apart)
{
    write_text("src/c.cpp", "int c;\n");
    history_build_first_commit();
    shell("for u in a b c; do echo \"int v$u;\" >>src/$u.cpp; git commit -qam $u; ninja -C build; done");
    const cJSON *log = ask("log");
    ck_assert_int_eq(json_length(log, "rows"), 4);
    ck_assert_str_eq(json_string(log, "rows.1.commit"), shell("git rev-parse HEAD~1"));
    ck_assert_int_eq(json_integer(log, "rows.1.compiles"), 1);
}
END_TEST

/* With no tool to mark its end, the build is still open at each edit. The first compile names the root. */
START_TEST(each_compile_of_one_build_has_the_files_as_they_were)
{
    static const char *const edits[] = {
        "git init -q project && mkdir project/build && buildtally watch project/build",
        "echo 'int more();' >>project/a.cpp", "echo 'int other();' >>outside.h"};
    write_text("outside.h", "#pragma once\n");
    write_text("project/a.cpp", "#include \"../outside.h\"\n");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        shell("%s && cd project && clang++-19 -ftime-trace -MD -c a.cpp -o build/a.o && buildtally -C build "
              "units",
              edits[i]);
        ck_assert_int_eq(
            strtoll(database_query("project/build", "SELECT count(DISTINCT inputs) FROM _compile"), NULL, 10),
            i + 1);
    }
    shell("cd project && git add a.cpp && git commit -qm first");
    ck_assert(cJSON_IsFalse(json_at(ask("-C project/build log"), "rows.0.dirty")));
}
END_TEST

START_TEST(a_regeneration_that_is_noticed_late_is_no_build_of_its_own)
{
    history_build_first_commit();
    shell("kill -STOP %1$d && echo 'int c;' >src/c.cpp && ninja -C build; kill -CONT %1$d", daemon_pid());
    ck_assert_str_eq(json_lines(ask("log"), "rows", "compiles units"), "1 3\n2 2\n");
}
END_TEST

/* The daemon wakes when the log already tells of a compile, and another is still to come. */
START_TEST(nor_is_it_without_traces)
{
    history_commit_project();
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES
          " -DCMAKE_CXX_FLAGS= -G Ninja -B build && ninja -C build && buildtally log");
    write_text("c.cpp", "int c;\n");
    shell("printf '%%s\\n' 'add_custom_target(wake kill -CONT %1$d COMMAND buildtally units)' "
          "'add_library(q OBJECT c.cpp)' 'add_dependencies(wake p)' 'add_dependencies(q wake)' "
          ">>CMakeLists.txt && "
          "kill -STOP %1$d && echo 'int more();' >>src/a.cpp && ninja -C build; kill -CONT %1$d",
          daemon_pid());
    ck_assert_str_eq(json_lines(ask("log"), "rows", "compiles units"), "2 3\n2 2\n");
}
END_TEST

START_TEST(run_makes_exactly_one_build_and_exits_as_its_command)
{
    history_build_first_commit();
    const cJSON *summary =
        ask("-C build run -- sh -c 'touch src/a.cpp; ninja -C build; touch src/b.cpp; ninja -C build'");
    ck_assert_int_eq(json_integer(summary, "compiles"), 2);
    ck_assert_int_eq(json_length(ask("log"), "rows"), 2);
    ck_assert_int_eq(attempt("buildtally -C build run -- sh -c 'exit 7'").status, 7);
    ck_assert_contains(shell("touch src/a.cpp; buildtally run -- ninja -C build"), "1 compile of 1 unit");
}
END_TEST

START_TEST(a_tool_that_exits_while_a_trace_is_read_made_one_build)
{
    write_plain_trace("a.json", 1000);
    write_plain_trace("b.json", 1000);
    shell("{ echo '{\"traceEvents\":['; yes '{\"pid\":1,\"tid\":1,\"ph\":\"M\",\"name\":\"padding\"},' | "
          "head -n 500000; cut -d[ -f2- a.json; } >slow.json");
    shell("mkdir build && buildtally -C build log");
    write_text(
        "build/Makefile",
        arena_format(
            &scratch,
            "all:\n\tmv ../slow.json .\n"
            "\tuntil [ $$(sed -n 's/^rchar: //p' /proc/%d/io) -gt 5000000 ]; do :; done\n\tmv ../b.json .\n",
            daemon_pid()));
    shell("timeout 20 make -C build");
    ck_assert_str_eq(json_lines(ask("-C build log"), "rows", "compiles"), "2\n");
}
END_TEST

SUITE("builds", runs_that_follow_at_once_are_apart, each_compile_of_one_build_has_the_files_as_they_were,
      a_regeneration_that_is_noticed_late_is_no_build_of_its_own, nor_is_it_without_traces,
      run_makes_exactly_one_build_and_exits_as_its_command,
      a_tool_that_exits_while_a_trace_is_read_made_one_build)
