#include "support/user.h"

static void write_project(void)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
               "add_link_options(-fuse-ld=lld)\nadd_subdirectory(lib)\ninclude(tool.cmake)\n"
               "add_executable(app main.cpp)\ntarget_link_libraries(app my_core+)\n"
               "set_target_properties(app PROPERTIES OUTPUT_NAME main)\n");
    write_text("tool.cmake", "add_executable(tool tool.cpp)\n");
    write_text("lib/CMakeLists.txt", "add_library(my_core+ SHARED core.cpp)\n");
    write_text("lib/core.cpp", "int core() { return 0; }\n");
    write_text("main.cpp", "int core();\nint main() { return core(); }\n");
    write_text("tool.cpp", "int main() {}\n");
}

static const cJSON *assert_links(int count, int failed)
{
    const cJSON *links = ask("-C build links");
    ck_assert_int_eq(json_length(links, "rows"), count);
    ck_assert_int_eq(json_integer(links, "failed"), failed);
    ck_assert(cJSON_Compare(links, ask_afresh("-C build links"), true));
    return links;
}

static const cJSON *follow_links(const char *generator)
{
    write_project();
    shell("buildtally watch build && " CMAKE_WITH_MODULE " -B build -G '%s' && cmake --build build -j2",
          generator);
    const cJSON *links = assert_links(3, 0);
    ck_assert_str_eq(json_string(json_row(links, "rows", "main"), "target"), "app");
    ck_assert_str_eq(json_string(json_row(links, "rows", "lib/libmy_core+.so"), "target"), "my_core+");
    ck_assert_int_eq(json_length(ask("links --target app"), "rows"), 1);
    ck_assert_int_eq(json_integer(ask("summary"), "units"), 3);
    ck_assert_int_eq(json_integer(ask("summary"), "link_us"), json_integer(links, "rows.0.total_us") +
                                                                  json_integer(links, "rows.1.total_us") +
                                                                  json_integer(links, "rows.2.total_us"));

    ck_assert_int_ne(attempt("sed -i s/core/lost/ main.cpp && cmake --build build").status, 0);
    assert_links(2, 1);
    ck_assert_contains(attempt("buildtally links").err, "1 link failed, and is left out: main");
    shell("sed -i s/lost/core/ main.cpp && cmake --build build");
    assert_links(3, 0);
    ck_assert_int_eq(json_integer(json_row(ask("links --since 1h"), "rows", "main"), "runs"), 2);

    shell("echo >tool.cmake && cmake --build build && test -e build/tool.time-trace");
    ck_assert_ptr_null(json_row(assert_links(2, 0), "rows", "tool"));
    assert_equals_fresh_scan("build");
    return links;
}

START_TEST(links_are_ranked_until_they_fail_or_leave_beside_ninja)
{
    ck_assert_int_gt(json_integer(follow_links("Ninja"), "rows.0.wall_us"), 0);
}
END_TEST

START_TEST(links_are_ranked_until_they_fail_or_leave_beside_make)
{
    follow_links("Unix Makefiles");
}
END_TEST

START_TEST(the_links_of_another_configuration_have_not_left)
{
    write_project();
    shell(CMAKE_WITH_MODULE
          " -B build -G 'Ninja Multi-Config' && cmake --build build --config Release -t tool && cmake build");
    ck_assert_str_eq(json_string(assert_links(1, 0), "rows.0.name"), "Release/tool");
}
END_TEST

static void write_sources(void)
{
    write_text("a.c", "__attribute__((noinline)) int first(int n) { return n * n + 1; }\n");
    write_text("b.c", "int first(int);\nint main(int n, char **v) { return first(n) + **v; }\n");
}

/* The oracle is SQLite's own JSON reader: the machine-code time of one function, on whatever thread. */
static int64_t machine_code_us(const char *trace, const char *function)
{
    return strtoll(
        shell("sqlite3 :memory: \"SELECT sum(value->>'dur') FROM json_each(CAST(readfile('%s') AS TEXT), "
              "'$.traceEvents') WHERE value->>'name' = 'OptFunction' AND value->>'$.args.detail' = '%s'\"",
              trace, function),
        NULL, 10);
}

START_TEST(the_back_end_of_lto_counts_in_functions_and_passes)
{
    static const char *const modes[] = {"thin", "full"};
    write_sources();
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        shell("mkdir %s && cd %s && clang-19 -O2 -flto=%s -c ../a.c ../b.c && clang-19 -O2 -flto=%s a.o b.o "
              "-o a "
              "-fuse-ld=lld -Wl,--thinlto-jobs=2,--time-trace,--time-trace-granularity=0",
              modes[i], modes[i], modes[i], modes[i]);
        const char *trace = arena_format(&scratch, "%s/a.time-trace", modes[i]);
        const cJSON *functions = ask("-C %s functions", modes[i]);
        const int64_t first_us = json_integer(json_row(functions, "rows", "first"), "total_us");
        const int64_t main_us = json_integer(json_row(functions, "rows", "main"), "total_us");
        ck_assert_int_gt(machine_code_us(trace, "first"), 0);
        ck_assert_int_gt(first_us, machine_code_us(trace, "first"));
        ck_assert_int_gt(main_us, machine_code_us(trace, "main"));
        ck_assert_int_ge(json_integer(ask("-C %s links", modes[i]), "rows.0.backend_us"), first_us + main_us);
        const cJSON *passes = ask("-C %s passes -n 0", modes[i]);
        ck_assert_ptr_nonnull(json_row(passes, "rows", "InstCombinePass"));
        ck_assert_int_eq(
            json_integer(json_row(passes, "rows", "X86 DAG->DAG Instruction Selection"), "count"), 2);
        ck_assert_ptr_null(json_row(passes, "rows", "Write output file"));
        ck_assert_contains(shell("buildtally -C %s show a", modes[i]), "first");
    }
}
END_TEST

START_TEST(threads_nest_apart_and_their_sum_is_not_the_elapsed_time)
{
    write_text(
        "build/app.time-trace",
        "{\"traceEvents\":["
        "{\"tid\":1,\"ph\":\"X\",\"ts\":0,\"dur\":1000,\"name\":\"ExecuteLinker\"},"
        "{\"tid\":2,\"ph\":\"X\",\"ts\":110,\"dur\":700,\"name\":\"OptFunction\",\"args\":{\"detail\":\"f\"}}"
        ","
        "{\"tid\":2,\"ph\":\"X\",\"ts\":100,\"dur\":800,\"name\":\"OptModule\",\"args\":{\"detail\":\"a.o\"}}"
        ","
        "{\"tid\":3,\"ph\":\"X\",\"ts\":60,\"dur\":800,\"name\":\"OptFunction\",\"args\":{\"detail\":\"g\"}},"
        "{\"tid\":3,\"ph\":\"X\",\"ts\":50,\"dur\":900,\"name\":\"OptModule\",\"args\":{\"detail\":\"b.o\"}},"
        "{\"tid\":4,\"ph\":\"X\",\"ts\":0,\"dur\":1000,\"name\":\"Total "
        "ExecuteLinker\",\"args\":{\"count\":1}},"
        "{\"tid\":5,\"ph\":\"X\",\"ts\":0,\"dur\":9,\"name\":\"Total Write output "
        "file\",\"args\":{\"count\":1}}]}");
    const cJSON *links = ask("-C build links");
    ck_assert_int_eq(json_integer(links, "rows.0.total_us"), 1000);
    ck_assert_int_eq(json_integer(links, "rows.0.backend_us"), 1700);
    ck_assert_int_eq(json_integer(json_row(ask("-C build functions"), "rows", "f"), "total_us"), 700);
    ck_assert_int_eq(json_integer(json_row(ask("-C build functions"), "rows", "g"), "total_us"), 800);
    ck_assert_str_eq(json_string(ask("-C build sql 'SELECT name FROM links'"), "rows.0.name"), "app");
}
END_TEST

START_TEST(opt_llc_and_an_older_lld_are_read)
{
    write_sources();
    shell("mkdir build && cd build && clang-19 -O1 -emit-llvm -c ../a.c && clang-14 -c ../b.c && "
          "opt-19 -O2 a.bc -o fast.bc -time-trace -time-trace-granularity=0 && "
          "llc-19 fast.bc -filetype=obj -o fast.o -time-trace -time-trace-granularity=0 && "
          "clang-14 -fuse-ld=lld -Wl,--time-trace fast.o b.o -o good && "
          "! clang-14 -fuse-ld=lld -Wl,--time-trace b.o -o bad");
    const cJSON *links = assert_links(3, 1);
    ck_assert_contains(json_string(json_row(links, "rows", "fast.bc"), "tool"), "opt");
    ck_assert_contains(json_string(json_row(links, "rows", "fast.o"), "tool"), "llc");
    ck_assert_contains(json_string(json_row(links, "rows", "good"), "tool"), "lld");
    ck_assert_int_eq(json_integer(json_row(ask("-C build functions"), "rows", "first"), "units"), 2);
}
END_TEST

START_TEST(a_build_without_link_traces_says_how_to_get_them)
{
    write_sources();
    shell("mkdir build && clang-19 -ftime-trace -c a.c -o build/a.o");
    ck_assert_contains(attempt("buildtally -C build links").err, "-Wl,--time-trace");
}
END_TEST

SUITE("links", links_are_ranked_until_they_fail_or_leave_beside_ninja,
      links_are_ranked_until_they_fail_or_leave_beside_make, the_links_of_another_configuration_have_not_left,
      the_back_end_of_lto_counts_in_functions_and_passes,
      threads_nest_apart_and_their_sum_is_not_the_elapsed_time, opt_llc_and_an_older_lld_are_read,
      a_build_without_link_traces_says_how_to_get_them)
