/* `fix` on small CMake projects, whose planted savings are far larger than any noise. */
#include "support/user.h"

#define FIX "-C build fix -o faster.patch --time 10m"

/* A header outside the project that takes long to parse, and makes no code. */
static void write_slow_header(void)
{
    shell("mkdir -p outside p && { echo '#pragma once'; seq 3500 | "
          "sed 's/.*/static inline int slow&(int x) { return x * & + (x ^ 3) - (x | 5); }/'; } "
          ">outside/slow.h");
}

static void configure(const char *language, const char *rest)
{
    write_text("p/CMakeLists.txt", arena_format(&scratch,
                                                "cmake_minimum_required(VERSION 3.18)\nproject(p %s)\n"
                                                "include_directories(%s/outside)\n%s",
                                                language, test_directory(), rest));
    shell("CC=clang-19 CXX=clang++-19 cmake -S p -B build -G Ninja" WITHOUT_PROBES);
}

static void write_users(const char *header, const char *extension, const char *value)
{
    for (int i = 1; i <= 6; i++)
        write_text(arena_format(&scratch, "p/u%d.%s", i, extension),
                   arena_format(&scratch, "#include %s\nint f%d(void) { return %s; }\n", header, i, value));
}

START_TEST(a_patch_shares_objects_precompiles_and_leaves_the_tree_alone)
{
    write_slow_header();
    write_users("<slow.h>", "c", "slow1(2)");
    configure("C", "file(GLOB all *.c)\nadd_library(a STATIC ${all})\nadd_library(so SHARED ${all})");
    const char *before = shell("find p build -type f | sort | xargs cksum");
    const cJSON *fix = ask(FIX " --test 'nm liba.a | grep -q f6'");
    ck_assert(text_is_any(json_lines(fix, "rows", "kind"), ANY_OF("duplicate\npch\n", "pch\nduplicate\n")));
    ck_assert_ptr_null(strstr(read_text("faster.patch"), "target_precompile_headers(a "));
    ck_assert(json_real(fix, "saving_percent") > 50);
    ck_assert_str_eq(shell("find p build -type f | sort | xargs cksum"), before);
    ck_assert_int_eq(json_length(ask("status"), "directories"), 0);
    shell("patch -d p -p1 <faster.patch && ninja -C build && nm build/liba.a | grep -q f6");
}
END_TEST

START_TEST(lines_that_hold_a_header_together_move_to_the_source_that_needs_it)
{
    write_slow_header();
    write_users("\"b.h\"", "c", "__LINE__");
    write_text("p/a.h", "#pragma once\r\n#include <slow.h>\r\n#ifdef _WIN32\r\n#endif");
    write_text("p/b.h", "#pragma once\n#include \"a.h\"\n#include <slow.h>\n");
    write_text("p/user.c", "#include \"b.h\"\nint g(void) { return slow1(__LINE__); }\n");
    configure("C", "file(GLOB all *.c)\nadd_library(a ${all})\n");
    const cJSON *fix = ask(FIX);
    ck_assert_str_eq(json_string(fix, "rows.0.kind"), "include");
    ck_assert_str_eq(json_string(fix, "review.0"), "a.h");
    shell("cd p && git apply ../faster.patch && ninja -C ../build");
    ck_assert_str_eq(read_text("p/a.h"), "#pragma once\r\n#ifdef _WIN32\r\n#endif");
    ck_assert_contains(read_text("p/user.c"), "#include \"b.h\"\n#include <slow.h>\n");
}
END_TEST

START_TEST(a_batch_leaves_out_the_sources_whose_meaning_it_would_change)
{
    write_slow_header();
    shell("sed -i '1a #ifdef WANTED' outside/slow.h && echo '#endif' >>outside/slow.h");
    write_text("p/own.h", "#define WANTED\n#include <slow.h>\n");
    write_users("\"own.h\"", "cpp", "slow1(2)");
    write_text("p/a.cpp", "#define LIMIT 1\nstatic int count;\nstatic int pick(int) { return 1; }\n"
                          "static int same() { return 1; }\nint a() { return pick(count++) + same(); }\n");
    write_text("p/macro.cpp", "#ifndef LIMIT\n#define LIMIT 2\n#endif\nint macro() { return LIMIT; }\n");
    write_text("p/overload.cpp", "static int pick(long) { return 2; }\nint overload() { return pick(1); }\n");
    write_text("p/same.cpp", "static int same() { return 2; }\nint other() { return same(); }\n");
    configure("CXX", "file(GLOB all *.cpp)\nadd_library(a ${all})\ninstall(FILES own.h TYPE INCLUDE)\n");
    ck_assert_contains(json_lines(ask(FIX " --unity"), "rows", "kind"), "unity");
    ck_assert_contains(
        read_text("faster.patch"),
        "(\n+      macro.cpp # its code would change\n+      overload.cpp # its code would change\n"
        "+      same.cpp # redefinition of 'same'\n+      TARGET");
    ck_assert_contains(read_text("faster.patch"), "option(P_UNITY_BUILD");
}
END_TEST

START_TEST(a_change_that_alters_code_or_fails_the_test_gives_no_patch)
{
    write_slow_header();
    write_users("<slow.h>", "c", "slow1(KIND)");
    configure(
        "C", "file(GLOB all *.c)\nadd_library(a STATIC ${all})\nadd_library(so SHARED ${all})\n"
             "target_compile_definitions(a PRIVATE KIND=1)\ntarget_compile_definitions(so PRIVATE KIND=2)\n");
    const cJSON *fix = ask(FIX " --test '! grep -q cmake_pch build.ninja'");
    ck_assert_int_eq(json_length(fix, "rows"), 0);
    ck_assert_contains(json_lines(fix, "rejected", "reason"), "'f1' changes");
    ck_assert_contains(json_lines(fix, "rejected", "reason"), "the test fails");
    shell("test ! -e faster.patch");
}
END_TEST

START_TEST(an_interrupt_writes_what_is_proved)
{
    write_slow_header();
    write_users("<slow.h>", "c", "slow1(2)");
    configure("C", "file(GLOB all *.c)\nadd_library(a STATIC ${all})\nadd_library(so SHARED ${all})\n");
    const cJSON *fix =
        ask(FIX " --test 'echo >>runs; if [ $(wc -l <runs) = 3 ]; then kill -INT $PPID; exec sleep 600; fi'");
    ck_assert_str_eq(json_string(fix, "stopped"), "interrupted");
    ck_assert_int_eq(json_length(fix, "rows"), 1);
    ck_assert_str_eq(shell("grep -c -e TARGET_OBJECTS -e target_precompile_headers faster.patch"), "1");
    ck_assert_str_eq(json_string(ask("-C build fix -o late.patch --time 1ms"), "stopped"), "out of time");
}
END_TEST

/* Each compiler interrupts `fix` as soon as it is shown edits of both headers, so the signal comes twice. */
START_TEST(without_cmake_an_interrupt_writes_the_deletions_that_are_proved)
{
    write_slow_header();
    write_text("clang", "#!/bin/sh\nfor word; do\n"
                        "  if grep -qs one.h -- \"$word\" && grep -qs two.h -- \"$word\"; then\n"
                        "    kill -INT $PPID; exec sleep 600\n  fi\ndone\nexec clang-19 \"$@\"\n");
    write_text("p/build/build.ninja",
               "rule cc\n  command = ../../clang -ftime-trace -I../../outside -MD -MF $out.d -c $in -o $out\n"
               "  depfile = $out.d\n  deps = gcc\nbuild one1.o: cc ../one1.c\nbuild one2.o: cc ../one2.c\n"
               "build two1.o: cc ../two1.c\nbuild two2.o: cc ../two2.c\n");
    shell(
        "chmod +x clang && cd p && git init -q && for name in one two; do echo '#include <slow.h>' >$name.h; "
        "echo \"#include \\\"$name.h\\\"\" | tee ${name}1.c >${name}2.c; done && ninja -C build");
    const cJSON *fix = ask("-C p/build fix -o faster.patch");
    ck_assert_str_eq(json_string(fix, "stopped"), "interrupted");
    ck_assert_str_eq(json_lines(fix, "rows", "kind"), "include\n");
    ck_assert_str_eq(shell("cd p && git apply ../faster.patch && cat *.h"), "#include <slow.h>");
}
END_TEST

START_TEST(a_refuted_deletion_is_not_offered_until_its_files_change)
{
    write_slow_header();
    write_users("\"a.h\"", "c", "1");
    write_text("p/a.h", "#include <slow.h>\n");
    write_text("p/user.c", "#include \"a.h\"\nint g(void) { return slow1(1); }\n");
    configure("C", "file(GLOB all *.c)\nadd_compile_options(-ftime-trace)\nadd_library(a ${all})\n");
    shell("ninja -C build");
    ck_assert(json_row(ask("-C build advise"), "rows", "a.h:1"));
    ck_assert(cJSON_IsFalse(json_at(ask("-C build try a.h:1"), "compiles")));
    ck_assert(!json_row(ask("-C build advise"), "rows", "a.h:1"));
    ck_assert(!json_row(ask("-C build includes"), "rows", "a.h:1"));
    write_text("p/user.c", "int g;\n");
    ck_assert(json_row(ask("-C build includes"), "rows", "a.h:1"));
}
END_TEST

/* The slow header stands in for <iostream>. */
START_TEST(what_a_header_only_names_is_declared_instead)
{
    write_slow_header();
    shell("mv outside/slow.h outside/iostream && echo '#include <iosfwd>\nstruct std::ostream { int n; };' "
          ">>outside/iostream && echo 'namespace std { struct ostream; }' >outside/iosfwd");
    write_users("\"a.h\"", "cpp", "1");
    write_text("p/big.h", "#pragma once\n#include <iostream>\nnamespace n {\nclass Big { int x; };\n}\n");
    write_text("p/a.h", "#pragma once\n#include \"big.h\"\nvoid take(n::Big &);\n");
    configure("CXX", "file(GLOB all *.cpp)\nadd_library(a ${all})\ninstall(FILES big.h TYPE INCLUDE)\n");
    ck_assert_contains(json_string(ask(FIX), "rows.0.title"), "forward declaration");
    shell("patch -d p -p1 <faster.patch");
    ck_assert_str_eq(read_text("p/a.h"),
                     "#pragma once\n\nnamespace n {\nclass Big;\n}\nvoid take(n::Big &);\n");

    write_text("p/a.h", "#pragma once\n#include <iostream>\nvoid print(std::ostream &);\n");
    write_text("p/print.cpp", "#include \"a.h\"\nvoid print(std::ostream &out) { out.n++; }\n");
    shell("cmake build");
    ck_assert_contains(json_string(ask(FIX), "rows.0.title"), "with <iosfwd>, and include it in 1 source");
    shell("patch -d p -p1 <faster.patch");
    ck_assert_contains(read_text("p/a.h"), "once\n#include <iosfwd>\nvoid");
    ck_assert_contains(read_text("p/print.cpp"), "\"a.h\"\n#include <iostream>\n");
}
END_TEST

START_TEST(a_costly_header_without_a_guard_gets_one)
{
    write_slow_header();
    shell("mkdir p/vendor && sed 1d outside/slow.h >p/vendor/slow.h && rm outside/slow.h");
    write_users("<slow.h>", "c", "slow1(2)");
    configure("C", "file(GLOB all *.c)\ninclude_directories(vendor)\nadd_library(a ${all})\n");
    ck_assert_str_eq(json_lines(ask(FIX), "rows", "kind"), "pch\n");
    ck_assert_contains(read_text("faster.patch"), "+++ b/vendor/slow.h\n@@ -1,3 +1,5 @@\n+#pragma once\n");
}
END_TEST

/* Read before the sources' own macro, api.h hides their functions. The code is the same. */
START_TEST(own_headers_that_would_hide_a_symbol_stay_out)
{
    write_slow_header();
    write_text("p/api.h",
               "#pragma once\n#ifdef BUILDING\n#define API __attribute__((visibility(\"default\")))\n"
               "#else\n#define API\n#endif\n");
    write_users("<slow.h>\n#define BUILDING\n#include \"api.h\"\nAPI", "c", "slow1(2)");
    configure("C",
              "file(GLOB all *.c)\nadd_compile_options(-fvisibility=hidden)\nadd_library(a SHARED ${all})\n");
    shell("cd p && git init -q && git add . && git -c user.name=t -c user.email=t@invalid commit -qm Add");
    const cJSON *fix = ask(FIX);
    ck_assert_contains(json_lines(fix, "rejected", "reason"), "'f1' is no longer exported");
    ck_assert_str_eq(json_lines(fix, "rows", "title"), "Precompile headers for a\n");
}
END_TEST

START_TEST(a_header_that_configures_the_others_is_precompiled_first)
{
    write_slow_header();
    shell("sed -i '1a #ifdef WANTED' outside/slow.h && echo '#endif' >>outside/slow.h");
    write_text("p/config.h.in", "#define WANTED\n");
    write_text("p/common.h", "#pragma once\n#include <slow.h>\n");
    write_users("\"config.h\"\n#include \"common.h\"", "c", "slow1(2)");
    write_text("p/apart.c", "int slow1;\n");
    configure("C", "configure_file(config.h.in config.h)\ninclude_directories(${CMAKE_BINARY_DIR})\n"
                   "file(GLOB all *.c)\nadd_library(a ${all})\ninstall(FILES common.h TYPE INCLUDE)\n");
    shell("cd p && git init -q && git add . && git -c user.name=t -c user.email=t@invalid commit -qm Add");
    ck_assert_str_eq(json_lines(ask(FIX), "rows", "kind"), "pch\n");
    ck_assert_contains(read_text("faster.patch"), "(a PRIVATE \"${CMAKE_BINARY_DIR}/config.h\"");
    ck_assert_contains(read_text("faster.patch"), "set_source_files_properties(\"apart.c\"");
    shell("patch -d p -p1 <faster.patch && ninja -C build");
}
END_TEST

/* The precompiled header saves most, and own.h is much of the rest. */
START_TEST(lines_are_edited_on_top_of_a_precompiled_header)
{
    write_slow_header();
    shell("head -1200 outside/slow.h | sed s/slow/own/ >p/own.h && sed s/slow/other/ outside/slow.h "
          ">>outside/both.h"
          " && echo '#include <slow.h>' >>outside/both.h");
    write_text("p/a.h", "#pragma once\n#include \"own.h\"\n");
    write_users("<both.h>\n#include \"a.h\"", "c", "slow1(other1(2))");
    configure("C", "file(GLOB all *.c)\nadd_library(a ${all})\n");
    ck_assert_str_eq(json_lines(ask(FIX), "rows", "kind"), "pch\ninclude\n");
    ck_assert_ptr_null(strstr(read_text("faster.patch"), "DISABLE_PRECOMPILE_HEADERS ON"));
    shell("patch -d p -p1 <faster.patch && ninja -C build");
}
END_TEST

SUITE("fix", a_header_that_configures_the_others_is_precompiled_first,
      without_cmake_an_interrupt_writes_the_deletions_that_are_proved,
      a_costly_header_without_a_guard_gets_one, own_headers_that_would_hide_a_symbol_stay_out,
      lines_are_edited_on_top_of_a_precompiled_header,
      a_refuted_deletion_is_not_offered_until_its_files_change, what_a_header_only_names_is_declared_instead,
      a_patch_shares_objects_precompiles_and_leaves_the_tree_alone,
      lines_that_hold_a_header_together_move_to_the_source_that_needs_it,
      a_batch_leaves_out_the_sources_whose_meaning_it_would_change,
      a_change_that_alters_code_or_fails_the_test_gives_no_patch, an_interrupt_writes_what_is_proved)
