/* What `advise` gives to paste builds, and the program still does what it did. */
#include "support/user.h"

#define CONFIGURE CMAKE_WITH_TRACES " -DCMAKE_C_COMPILER=clang-19" WITHOUT_PROBES " -B build "
#define FOUR "a.cpp b.cpp c.cpp d.cpp"

/* Its trace is long, but it compiles at once. */
static void write_library(const char *name, const char *body)
{
    const char *path = arena_format(&scratch, "vendor/%s", name);
    write_text(path, body);
    shell("seq -f 'struct %.3s%%g { int a; };' 1000 >>%s", name, path);
}

/* Each of FOUR has `text`, with its own letter for each @. */
static void write_project(const char *languages, const char *body, const char *text)
{
    use_steady_clang();
    write_text(
        "CMakeLists.txt",
        arena_format(&scratch,
                     "cmake_minimum_required(VERSION 3.22)\nproject(p %s)\ninclude_directories(vendor)\n%s\n",
                     languages, body));
    write_library("slow.hpp", "#pragma once\n");
    write_text("unit.txt", text);
    shell("for unit in a b c d; do sed s/@/$unit/g unit.txt >$unit.cpp; done");
}

/* Without ninja's log, whose times depend on the load. */
static const cJSON *advise(const char *options)
{
    shell("rm -f build/.ninja_log");
    return ask("-C build advise -n 0 %s", options);
}

static const char *paste_and_build(const char *target, const char *options)
{
    const char *text = json_string(json_row(advise(options), "rows", target), "apply");
    write_text("pasted.txt", text);
    shell("cat pasted.txt >>CMakeLists.txt && cmake --build build && find build -name '*.pch' | grep .");
    return text;
}

static void write_mixed_target(const char *other, const char *text)
{
    write_project("C CXX", arena_format(&scratch, "add_library(p " FOUR " %s)", other),
                  "#include <slow.hpp>\n");
    write_text(other, text);
}

START_TEST(beside_a_c_source_that_has_no_trace)
{
    write_mixed_target("z.c", "int z;\n");
    shell(CONFIGURE "-G Ninja && ninja -C build");
    paste_and_build("p", "");
}
END_TEST

START_TEST(beside_a_c_source_that_nothing_shows_yet)
{
    write_mixed_target("z.c", "int z;\n");
    shell(CONFIGURE "-DCMAKE_EXPORT_COMPILE_COMMANDS=OFF && make -C build a.o b.o c.o d.o");
    paste_and_build("p", "");
}
END_TEST

START_TEST(beside_a_c_source_with_the_extension_of_cxx)
{
    write_mixed_target("z.cpp", "int class;\n");
    shell("echo 'set_source_files_properties(z.cpp PROPERTIES LANGUAGE C)' >>CMakeLists.txt && " CONFIGURE
          "-G Ninja -DCMAKE_C_FLAGS=-ftime-trace && ninja -C build");
    paste_and_build("p", "");
}
END_TEST

START_TEST(beside_a_source_whose_own_flags_only_the_makefiles_show)
{
    write_mixed_target("z.cpp", "int z;\n");
    shell("echo 'set_source_files_properties(z.cpp PROPERTIES COMPILE_OPTIONS -std=c++20)' >>CMakeLists.txt "
          "&& " CONFIGURE "-DCMAKE_EXPORT_COMPILE_COMMANDS=OFF && make -C build");
    ck_assert_contains(paste_and_build("p", ""), "(\"z.cpp\"\n");
}
END_TEST

START_TEST(beside_other_languages_that_are_not_selected)
{
    write_project("CXX OBJC ASM", "add_library(p " FOUR " y.m z.S)", "#include <slow.hpp>\n");
    shell("echo 'int y;' >y.m && touch z.S && OBJC=clang-19 " CONFIGURE
          "-G Ninja -DCMAKE_OBJC_FLAGS=-ftime-trace && ninja -C build");
    paste_and_build("p", "--in '*.cpp'");
}
END_TEST

/* The top CMakeLists.txt is not at the root of the repository, and the target is in a directory below it. */
START_TEST(sources_with_their_own_flags_or_macros_are_exempt)
{
    write_project("CXX", "", "#include <slow.hpp>\n#include <limits.h>\n#define _LATE_SOURCE\n");
    write_library("slow.hpp", "#pragma once\n#ifdef _GLIBCXX_DEBUG\nstruct Checked {};\n#endif\nclass Secret "
                              "{ private: int n; };\n");
    write_text("top/CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p "
                                     "CXX)\ninclude_directories(../vendor)\nadd_subdirectory(lib)\n");
    write_text("top/lib/CMakeLists.txt",
               "file(WRITE ${CMAKE_BINARY_DIR}/made.cpp \"\")\n"
               "add_library(p " FOUR " \"0 (#1).cpp\" ${CMAKE_BINARY_DIR}/made.cpp abi.cpp open.cpp)\n"
               "set_source_files_properties(\"0 (#1).cpp\" ${CMAKE_BINARY_DIR}/made.cpp\n"
               "  PROPERTIES COMPILE_OPTIONS -std=c++20)\n");
    write_text("top/lib/0 (#1).cpp", "#include <slow.hpp>\n");
    write_text("top/lib/abi.cpp", "#define _GLIBCXX_DEBUG\n#include <slow.hpp>\nChecked checked;\n");
    write_text("top/lib/open.cpp", "#define private public\n#include <slow.hpp>\nint n = Secret().n;\n");
    shell("git init -q && mv " FOUR " top/lib && " CONFIGURE "-S top -G Ninja && ninja -C build");
    const cJSON *row = json_row(advise(""), "rows", "p");
    ck_assert_int_eq(json_integer(row, "units"), 4);
    write_text("pasted.txt", json_string(row, "apply"));
    shell("cat pasted.txt >>top/CMakeLists.txt && ninja -C build");
    ck_assert_str_eq(shell("grep -c -e -include-pch build/compile_commands.json"), "4");
}
END_TEST

START_TEST(only_headers_that_mean_the_same_go_in)
{
    write_project("C CXX", "add_executable(p " FOUR " main.cpp z.c)",
                  "#include \"config.h\"\n#include <cstdio>\n#include <after_stdio.h>\n#include <tuned.hpp>\n"
                  "extern \"C\" {\n#include <plain.h>\n}\n#include <unguarded.h>\n"
                  "static_assert(TUNED);\nint @() { return plain(); }\n");
    write_text("config.h", "#pragma once\n#define TUNE\n#ifdef _WIN32\n#define fopen other\n#endif\n");
    write_library("after_stdio.h", "#pragma once\nextern FILE *out;\n");
    write_library("tuned.hpp", "#pragma once\n#ifdef TUNE\n#define TUNED 1\n#endif\n");
    write_library("plain.h", "#pragma once\nint plain(void);\n");
    write_library("unguarded.h", "");
    shell("echo 'int main() {}' >main.cpp && echo 'int plain(void) { return 0; }' >z.c && " CONFIGURE
          "-G Ninja && ninja -C build");
    ck_assert_contains(attempt("rm build/.ninja_log && buildtally -C build advise").err,
                       "such as <tuned.hpp>, cannot be precompiled");
    ck_assert_contains(paste_and_build("p", ""), "after_stdio.h");
}
END_TEST

START_TEST(a_program_whose_sources_are_all_exempt_shares_nothing)
{
    write_project("CXX", "foreach(name 0 a b c d)\n  add_executable(t${name} ${name}.cpp)\nendforeach()",
                  "#include <slow.hpp>\nint main() {}\n");
    shell("{ echo '#define _XOPEN_SOURCE 700'; cat a.cpp; } >0.cpp && " CONFIGURE
          "-G Ninja && ninja -C build");
    ck_assert_contains(paste_and_build("ta and 3 other programs", ""), "REUSE_FROM ta");
}
END_TEST

START_TEST(a_few_sources_whose_header_sets_a_macro_do_not_cost_the_rest_their_header)
{
    write_project("CXX", "add_library(p " FOUR " e.cpp f.cpp tuned.cpp also.cpp)", "#include <slow.hpp>\n");
    write_library("slow.hpp", "#pragma once\n#ifdef TUNED\nstruct Tuned {};\n#endif\n");
    write_library("needy.hpp", "#pragma once\n#ifndef TUNED\n#error untuned\n#endif\n");
    write_text("tuning.h", "#define TUNED\n");
    write_text("tuned.cpp",
               "#include \"tuning.h\"\n#include <slow.hpp>\n#include <needy.hpp>\nTuned tuned;\n");
    shell("cp tuned.cpp also.cpp && cp a.cpp e.cpp && cp a.cpp f.cpp");
    shell(CONFIGURE "-G Ninja && ninja -C build");
    ck_assert_contains(paste_and_build("p", ""), "\"tuned.cpp\"");
}
END_TEST

/* Only `z` may build the header, as `a` needs it. */
START_TEST(small_libraries_share_a_header_without_a_cycle)
{
    write_project("CXX",
                  "add_library(a a.cpp b.cpp)\nadd_library(m c.cpp)\nadd_library(z d.cpp)\n"
                  "target_link_libraries(a m)\ntarget_link_libraries(m z)",
                  "#include <slow.hpp>\n");
    shell(CONFIGURE "-G Ninja && ninja -C build");
    ck_assert_contains(paste_and_build("z and 2 other targets", ""), "foreach(target a m)");
    ck_assert_str_eq(shell("find build -name '*.pch' | wc -l"), "1");
}
END_TEST

START_TEST(with_several_configurations_no_source_is_exempt)
{
    write_project("CXX", "add_library(p " FOUR ")", "#include <slow.hpp>\n");
    shell(CONFIGURE "-G 'Ninja Multi-Config' && ninja -C build && ninja -C build -f build-Release.ninja");
    ck_assert_str_eq(paste_and_build("p", ""), "target_precompile_headers(p PRIVATE <slow.hpp>)");
}
END_TEST

START_TEST(a_module_is_exempt)
{
    write_project("CXX", "add_compile_options(-std=c++20)\nadd_library(p " FOUR " m.cpp)",
                  "#include <slow.hpp>\n");
    write_text("m.cpp", "// A module.\nmodule;\n#include <slow.hpp>\nexport module m;\n");
    shell(CONFIGURE "-G Ninja && ninja -C build");
    ck_assert_contains(paste_and_build("p", ""), "\"m.cpp\"");
}
END_TEST

START_TEST(a_source_whose_own_name_would_clash_is_exempt)
{
    write_project("CXX", "add_library(p " FOUR " clash.cpp apart.cpp)", "#include <slow.hpp>\n");
    shell("echo '#include <math.h>' >>vendor/slow.hpp");
    write_text("clash.cpp", "namespace {\nint y1 = 2;\n}\nint get() { return y1; }\n");
    write_text("apart.cpp", "namespace n {\nint y1;\n}\nstruct slo1;\nvoid log(char *y0) { int j0; }\n");
    shell(CONFIGURE "-G Ninja && ninja -C build");
    ck_assert_contains(paste_and_build("p", ""), "set_source_files_properties(\"clash.cpp\"\n");
}
END_TEST

START_TEST(none_for_a_target_that_has_one_or_belongs_to_another_project)
{
    write_project("C CXX",
                  "add_library(p " FOUR " z.c)\n"
                  "target_precompile_headers(p PRIVATE \"$<$<COMPILE_LANGUAGE:C>:<stdio.h$<ANGLE-R>>\")",
                  "#include <slow.hpp>\n");
    write_text("other/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(q CXX)\n"
               "include_directories(../vendor)\nfile(GLOB all *.cpp)\nadd_library(q ${all})\n");
    shell("touch z.c && cp *.cpp other && " CONFIGURE "&& make -C build && " CMAKE_WITH_TRACES
          "" WITHOUT_PROBES " -S other -B build/q && make -C build/q");
    ck_assert_int_eq(json_integer(advise(""), "pch_saving_us"), 0);
    ck_assert_int_gt(json_integer(ask_afresh("-C build/q advise"), "pch_saving_us"), 0);
}
END_TEST

START_TEST(with_meson_each_target_gets_a_file_of_its_own)
{
    static const char *const targets[] = {"one", "two"};
    write_project("", "", "#include <slow.hpp>\n");
    write_text("meson.build", "project('p', 'c', 'cpp', default_options: ['werror=true'])\n"
                              "add_project_arguments('-I../vendor', language: 'cpp')\n"
                              "all = ['a.cpp', 'b.cpp', 'c.cpp', 'd.cpp', 'z.c']\n"
                              "executable('one', all,\n)\nexecutable('two', all,\n)\n");
    shell("echo 'int main(void) { return 0; }' >z.c && "
          "CC=clang-19 CXX=clang++-19 meson setup build -Dcpp_args=-ftime-trace && ninja -C build");
    const cJSON *advice = advise("");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const cJSON *row = json_row(advice, "rows", targets[i]);
        write_text("how.txt", json_string(row, "how"));
        write_text(shell("cut -d ' ' -f 4 how.txt"), json_string(row, "apply"));
        shell("sed -i \"/'%s'/a $(grep -o \"cpp_pch.*'\" how.txt)\" meson.build", targets[i]);
    }
    ck_assert_str_eq(shell("ninja -C build >&2 && ls pch build/*.p/*.pch | grep -c 'hpp'"), "4");
    ck_assert_int_eq(json_integer(advise(""), "pch_saving_us"), 0);
}
END_TEST

START_TEST(an_extern_template_has_the_keyword_of_its_definition)
{
    write_project(
        "CXX", "add_compile_options(-Wall -Werror)\nadd_library(p " FOUR ")",
        "#include \"own.h\"\nint @() { return n::Box<int>().get() + Any<char>().get() + n::free<int>(); }\n");
    write_text("own.h",
               "#pragma once\ntemplate <int K, int N> constexpr int deep() {\n"
               "  if constexpr (N) return deep<K, N - 1>(); else return 0; }\n"
               "namespace n { template <class T> struct Box final { int get() { return deep<10 + sizeof(T), "
               "30>(); } };\n"
               "template <class T> int free() { return deep<20 + sizeof(T), 30>(); } }\n"
               "template <class T> union Any { int get() { return deep<30 + sizeof(T), 30>(); } };\n");
    shell(CONFIGURE "-G Ninja && ninja -C build");
    write_text("pasted.txt", json_lines(advise(""), "rows", "apply"));
    shell("grep '^extern' pasted.txt >>own.h && "
          "grep '^template' pasted.txt >>a.cpp && ninja -C build");
    ck_assert_str_eq(shell("grep '^template' pasted.txt | sort"),
                     "template struct n::Box<int>;\ntemplate union Any<char>;");
}
END_TEST

SUITE("pasted advice", beside_a_c_source_that_has_no_trace, beside_a_c_source_that_nothing_shows_yet,
      beside_a_c_source_with_the_extension_of_cxx, beside_a_source_whose_own_flags_only_the_makefiles_show,
      beside_other_languages_that_are_not_selected, sources_with_their_own_flags_or_macros_are_exempt,
      only_headers_that_mean_the_same_go_in, small_libraries_share_a_header_without_a_cycle,
      a_few_sources_whose_header_sets_a_macro_do_not_cost_the_rest_their_header,
      a_program_whose_sources_are_all_exempt_shares_nothing, with_several_configurations_no_source_is_exempt,
      a_module_is_exempt, a_source_whose_own_name_would_clash_is_exempt,
      none_for_a_target_that_has_one_or_belongs_to_another_project,
      with_meson_each_target_gets_a_file_of_its_own, an_extern_template_has_the_keyword_of_its_definition)
