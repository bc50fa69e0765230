/* The include graph against real compilers, and the repair of old clangs' header spans that rests on it. */
#include "support/tiny_trace.h"
#include "support/user.h"

static void write_heavy(const char *path, const char *prefix)
{
    struct buffer text = {0};
    buffer_add_text(&text, "#pragma once\n");
    for (int i = 0; i < 1000; i++)
        buffer_format(&text, "struct %s%d { int a; int f(int x) const { return a * x; } };\n", prefix, i);
    write_text(path, buffer_text(&text));
    free(text.items);
}

static const char *top_header(void)
{
    return json_string(ask("-C p/build headers"), "rows.0.name");
}

START_TEST(clang_14_is_repaired_when_the_dependencies_arrive)
{
    write_text("p/tiny.h", "template <class T> T same(T x) { return x; }\n");
    write_heavy("p/heavy.h", "H");
    write_text("p/a.cpp", "#include \"tiny.h\"\n#include \"heavy.h\"\nint x;\n");
    shell("git init -q p && mkdir p/build && cd p/build && clang++-14 -ftime-trace -MD -MF ../../a.d -c "
          "../a.cpp");
    ck_assert_contains(top_header(), "tiny.h");
    ck_assert_contains(attempt("buildtally -C p/build summary").err,
                       "In 1 unit that could not be fully repaired");

    shell("cp a.d p/build");
    ck_assert_str_eq(top_header(), "heavy.h");
    ck_assert_str_eq(attempt("buildtally -C p/build summary").err, "");
    ck_assert_contains(shell("buildtally -C p/build export folded -o -"), "heavy.h");
    assert_equals_fresh_scan("p/build");
}
END_TEST

START_TEST(a_recorded_trace_of_clang_18_is_repaired)
{
    write_text("p/tiny.h", "struct Tiny { int x; };\n");
    write_heavy("p/heavy.h", "H");
    write_text("p/a.cpp", "#include \"tiny.h\"\n#include \"heavy.h\"\nint x;\n");
    write_text("p/a.d", "a.o: a.cpp tiny.h heavy.h\n");
    shell("cp '%s' p/a.json", fixture_path("traces/clang18-swapped.json"));
    ck_assert_str_eq(json_lines(ask("-C p headers"), "rows", "name"), "heavy.h\n");
}
END_TEST

START_TEST(no_advice_rests_on_one_odd_trace)
{
    for (int i = 0; i < 8; i++)
        WRITE_TRACE(arena_format(&scratch, "build/s%d.json", i), PHASES(950000, 9000),
                    {"Source", 1000, i ? 600 : 903000, "/usr/include/tiny.h"},
                    {"Source", 3000, 900000, "/usr/include/c++/0/regex"},
                    {"OptModule", 951000, 8000, arena_format(&scratch, "/home/me/p/s%d.cpp", i)});
    const char *advice = json_lines(ask("-C build advise"), "rows", "apply");
    ck_assert_contains(advice, "regex");
    ck_assert(!strstr(advice, "tiny.h"));
}
END_TEST

static void build_project(const char *cmake)
{
    write_text("p/CMakeLists.txt",
               arena_format(&scratch, "cmake_minimum_required(VERSION 3.19)\nproject(p CXX)\n%s\n", cmake));
    shell(CMAKE_WITH_TRACES " -DCMAKE_CXX_COMPILER_WORKS=1 -G Ninja -S p -B p/build && ninja -C p/build");
}

START_TEST(the_graph_is_what_clang_says)
{
    write_text("p/forced.h", "#pragma once\n#include \"inner.h\"\n");
    write_text("p/inner.h", "#pragma once\n");
    write_text("p/pre.h", "#pragma once\n#include \"held.h\"\n");
    write_heavy("p/held.h", "H");
    write_text("p/quoted/same.h", "#pragma once\n");
    write_text("p/listed/same.h", "#pragma once\n");
    write_text("p/system/same.h", "#pragma once\n");
    write_text("p/a.cpp", "#include <same.h> /*\n#include \"inner.h\"\n*/\n#include \"same.h\"\n"
                          "const char *s = R\"(\n#include <same.h>\n)\";\n#include \"system/same.h\"\n"
                          "#include \"inner.h\"\n#include \"forced.h\"\n");
    write_text("p/b.cpp", "#include \"held.h\"\n#include \"pre.h\"\n");
    build_project(
        "add_library(a a.cpp)\nset(here ${CMAKE_SOURCE_DIR})\n"
        "target_compile_options(a PRIVATE -isystem ${here}/system -I${here}/listed -iquote ${here}/quoted "
        "-include ${here}/forced.h)\nadd_library(b b.cpp)\ntarget_precompile_headers(b PRIVATE pre.h)");
    ck_assert_contains(shell("'" SOURCE_DIR "/scripts/check-includes' p/build p"), "9 lines: 0 differ");

    /* b.cpp would parse held.h itself. */
    ck_assert_int_eq(json_integer(json_row(ask("-C p/build includes"), "rows", "pre.h:2"), "saving_us"), 0);
    ck_assert_int_eq(json_integer(ask("-C p/build try pre.h:2"), "saving_us"), 0);
}
END_TEST

SUITE("include_graph", clang_14_is_repaired_when_the_dependencies_arrive,
      a_recorded_trace_of_clang_18_is_repaired, no_advice_rests_on_one_odd_trace,
      the_graph_is_what_clang_says)
