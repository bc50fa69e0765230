/* An edit can go only if the compiler makes the same code in every unit that it reaches. */
#include "support/gcc.h"

/* Each line of `edges` is a ninja build statement, for the rules `cxx`, `untraced` and `gcc`. */
static void build(const char *compiler, const char *edges)
{
    static const char rest[] = "$flags -MD -MF $out.d -c $in -o $out\n  depfile = $out.d\n  deps = gcc\n";
    const bool is_gcc = text_starts(compiler, "g++");
    if (is_gcc)
        use_gcc_plugin();
    const char *tracing = is_gcc ? text_for_shell(getenv("PLUGIN"), &scratch) : "-ftime-trace";
    write_text("build/build.ninja",
               arena_format(&scratch,
                            "rule cxx\n  command = %s %s %srule untraced\n  command = clang-19 %s"
                            "rule gcc\n  command = gcc %s%s",
                            compiler, tracing, rest, rest, rest, edges));
    shell("ninja -C build");
}

/* "compiles same_code", after a check that the exit status agrees. */
static const char *verdict(const char *arguments)
{
    const struct outcome outcome = attempt("buildtally -C build --json try %s", arguments);
    cJSON *json = cJSON_Parse(outcome.out);
    ck_assert_msg(json, "%s", outcome.err);
    ck_assert_int_eq(outcome.status, 0);
    const char *text =
        arena_format(&scratch, "%s %s", (char *)arena_adopt(&scratch, cJSON_Print(json_at(json, "compiles"))),
                     (char *)arena_adopt(&scratch, cJSON_Print(json_at(json, "same_code"))));
    cJSON_Delete(json);
    return text;
}

static void write_feature(void)
{
    write_text("config.h", "#define CHECKED 1\n");
    write_text("unused.h", "#pragma once\nstruct unused { int a; };\n");
    write_text("h.h", "#include \"unused.h\"\n#include \"config.h\"\n");
    write_text("a.cpp", "#include \"h.h\"\nint a() { return 1; }\n");
    write_text("b.cpp",
               "#include \"h.h\"\nint b(int x) {\n#if CHECKED\nif (x < 0) return 0;\n#endif\nreturn x; }\n");
}

START_TEST(what_may_differ_does_not_count_under_any_flags)
{
    static const char *const compilers[] = {"clang++-19 -O0 -g",
                                            "clang++-19 -O2 -g -flto=thin",
                                            "clang++-19 -O1 -g -fsanitize=address,undefined",
                                            "clang++-14 -O0 -g",
                                            "g++-12 -O0 -g",
                                            "g++-12 -O2 -g -flto"};
    write_text("config.h", "#define LIMIT 2\n");
    write_text("b.cpp", "#include <iostream>\nint b() { return 1; }\n");
    write_text(
        "a.cpp",
        "#include <iostream>\n#include \"config.h\"\n#include <cassert>\n"
        "#ifndef LIMIT\n#define LIMIT 1\n#endif\n"
        "int start();\nstatic int first = start();\nstatic const int limits[] = {0, LIMIT};\n"
        "int a(int x) { assert(x); asm(\"\"); return [&] { return first + limits[x] + __LINE__; }(); }\n");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        /* The real <iostream> is slow, so the later compilers get only its static initialiser. */
        if (i == 1)
            write_text("include/iostream",
                       "namespace std { struct ios_base { struct Init { Init(); ~Init(); }; };\n"
                       "static ios_base::Init __ioinit; }\n");
        build(arena_format(&scratch, "%s -isystem ../include", compilers[i]),
              "build a.o: cxx ../a.cpp\nbuild b.o: cxx ../b.cpp\n");
        ck_assert_str_eq(verdict("b.cpp:1"), "true true");
        ck_assert_str_eq(verdict("a.cpp:1"), "true true");
        ck_assert_str_eq(verdict("a.cpp:2"), "true false");
    }
}
END_TEST

static void check_that_each_change_counts(const char *compiler)
{
    static const char *const headers[] = {
        "int defined_here() { return 1; }",
        "int datum = 1;",
        "int enrol(); static int enrolled = enrol();",
        "void f(); __attribute__((constructor)) static void early() { f(); }",
        "#pragma pack(1)",
        "long pick(int);",
        "asm(\".globl marker\\nmarker:\");",
        "#pragma GCC visibility push(hidden)",
        "template <class T> T twice(T x) { return x + x; } template int twice(int);"};
    struct buffer source = {0};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        write_text(arena_format(&scratch, "%zu.h", i), arena_format(&scratch, "%s\n", headers[i]));
        buffer_format(&source, "#include \"%zu.h\"\n", i);
    }
    buffer_add_text(&source,
                    "struct s { char c; int i; };\nlong pick(long);\nlong a(s *p) { return pick(p->i); }\n");
    write_text("a.cpp", arena_adopt(&scratch, buffer_text(&source)));
    build(compiler, "build a.o: cxx ../a.cpp\n");
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        ck_assert_msg(text_same(verdict(arena_format(&scratch, "a.cpp:%zu", i + 1)), "true false"), "%s",
                      headers[i]);
    const char *told = attempt("buildtally -C build try a.cpp:2").out;
    ck_assert_contains(told, "in a.cpp, 'datum' is no longer defined");
    ck_assert(!strstr(told, "can go"));
}

START_TEST(whatever_changes_or_vanishes_counts)
{
    check_that_each_change_counts("clang++-19 -O2 -g");
    check_that_each_change_counts("g++-12 -O2 -g");
}
END_TEST

START_TEST(with_gcc_order_does_not_count_and_literals_and_handlers_do)
{
    write_text("one.h", "#pragma once\nconst char *one() { return \"one\"; }\n");
    write_text("two.h", "#pragma once\nconst char *two() { return \"two\"; }\n");
    write_text("text.h", "#undef TEXT\n#define TEXT \"b\"\n");
    write_text("caught.h", "#undef CAUGHT\n#define CAUGHT unsigned\n");
    write_text("start.h", "#undef START\n#define START 2\n");
    write_text("a.cpp", "#include \"two.h\"\n#include \"one.h\"\n#include \"two.h\"\n"
                        "#include \"text.h\"\n#include \"caught.h\"\n#include \"start.h\"\n"
                        "int f(const char *, int);\nint first = f(\"\", START);\n"
                        "int a() { try { return f(TEXT, 0); } catch (CAUGHT) { return 1; } }\n");
    build("g++-12 -O2 -DTEXT='\"a\"' -DCAUGHT=int -DSTART=1", "build a.o: cxx ../a.cpp\n");
    ck_assert_str_eq(verdict("a.cpp:1"), "true true");
    ck_assert_str_eq(verdict("a.cpp:4"), "true false");
    ck_assert_str_eq(verdict("a.cpp:5"), "true false");
    ck_assert_str_eq(json_string(ask("-C build try a.cpp:6"), "reason"),
                     "in a.cpp, static initialisation changes");
}
END_TEST

START_TEST(some_of_the_units_prove_nothing)
{
    write_feature();
    build("clang++-19", "build a.o: cxx ../a.cpp\nbuild b.o: cxx ../b.cpp\n");
    ck_assert_str_eq(verdict("h.h:1"), "true true");
    ck_assert_str_eq(verdict("h.h:1 --sample 1"), "true null");
    ck_assert_str_eq(verdict("h.h:2 --in a.cpp"), "true null");
    ck_assert_str_eq(verdict("h.h:2"), "true false");
    ck_assert_str_eq(json_lines(ask("-C build includes --verify 1 config.h"), "rows", "compiles verified"),
                     "true false\n");
    ck_assert_str_eq(
        json_lines(ask("-C build includes --verify 1 --sample 1 unused.h"), "rows", "compiles verified"),
        "true null\n");
}
END_TEST

START_TEST(untraced_units_are_compared_too)
{
    write_feature();
    shell("cp b.cpp b.c && echo 'int c;' >c.c");
    build("clang++-19", "build a.o: cxx ../a.cpp\nbuild b.o: untraced ../b.c\nbuild c.o: gcc ../c.c\n");
    ck_assert_str_eq(verdict("h.h:1"), "true true");
    ck_assert_str_eq(verdict("h.h:2"), "true false");
    ck_assert_str_eq(verdict("h.h:1 --sample 1"), "true null");
    build("clang++-19", "build a.o: cxx ../a.cpp\nbuild b.o: gcc ../b.c\n");
    ck_assert_str_eq(verdict("h.h:2"), "true false");
}
END_TEST

START_TEST(a_unit_that_came_to_read_the_file_after_the_build_is_compared)
{
    write_feature();
    shell("mv b.cpp later.cpp && echo 'int b;' >b.cpp");
    build("clang++-19", "build a.o: cxx ../a.cpp\nbuild b.o: cxx ../b.cpp\n");
    ck_assert_str_eq(verdict("h.h:2"), "true true");
    shell("cat later.cpp >b.cpp");
    ck_assert_str_eq(verdict("h.h:2"), "true false");
}
END_TEST

START_TEST(a_unit_that_did_not_see_the_edit_proves_nothing)
{
    write_feature();
    shell("ln -s h.h link.h && sed -i s/h.h/link.h/ b.cpp");
    build("clang++-19", "build a.o: cxx ../a.cpp\nbuild b.o: cxx ../b.cpp\n");
    ck_assert_str_ne(verdict("h.h:2"), "true true");
}
END_TEST

START_TEST(a_precompiled_header_is_judged_by_its_users)
{
    write_feature();
    write_text("other.h", "#pragma once\nstruct other;\n");
    shell("sed -i 's/h.h/other.h/' b.cpp");
    build("clang++-19 -g", "build h.pch: cxx ../h.h\n  flags = -x c++-header\n"
                           "build b.o: cxx ../b.cpp | h.pch\n  flags = -include-pch h.pch\n");
    ck_assert_str_eq(verdict("h.h:1"), "true true");
    ck_assert_str_eq(verdict("h.h:2"), "true false");
    const cJSON *all = ask("-C build includes --verify 3");
    ck_assert(cJSON_IsTrue(json_at(json_row(all, "rows", "h.h:1"), "verified")));
    ck_assert(cJSON_IsFalse(json_at(json_row(all, "rows", "h.h:2"), "verified")));
    ck_assert(cJSON_IsTrue(json_at(json_row(all, "rows", "b.cpp:1"), "verified")));
}
END_TEST

START_TEST(gccs_precompiled_header_is_judged_by_its_users)
{
    const struct {
        const char *header, *flags, *first_line;
    } ways[] = {
        {"all.h", arena_format(&scratch, "-include %s/build/all.h", test_directory()), ""}, /* CMake's */
        {"../all.h", "-I. -fpch-preprocess -include all.h", ""},                            /* Meson's */
        {"all.h", "-I.", "#include <all.h>"}};
    write_feature();
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        shell("rm -f all.h build/all.h");
        shell("mkdir -p build && echo '#include <h.h>' >build/%s", ways[i].header);
        shell("sed -i '1s/.*/%s/' b.cpp", ways[i].first_line);
        build("g++-12 -I..",
              arena_format(&scratch,
                           "build all.h.gch: cxx %s\nbuild b.o: cxx ../b.cpp | all.h.gch\n  flags = %s\n",
                           ways[i].header, ways[i].flags));
        ck_assert_str_eq(verdict("h.h:1"), "true true");
        ck_assert_str_eq(verdict("h.h:2"), "true false");
    }
}
END_TEST

START_TEST(lines_are_replaced_and_deleted_together)
{
    write_text("inc/big.h", "#pragma once\nstruct big { long a[4]; };\n");
    write_text("inc/forward.h", "struct big;\n");
    write_text("inc/h.h", "#include \"big.h\"\n#include \"big.h\"\n");
    write_text("a.cpp",
               "#include \"inc/h.h\"\nint use(big &, int);\nint a(big &b) { return use(b, __LINE__); }\n");
    build("clang++-19 -g", "build a.o: cxx ../a.cpp\n");
    ck_assert_str_eq(verdict("inc/h.h:1"), "true true");
    ck_assert_str_eq(verdict("inc/h.h:1 inc/h.h:2"), "false null");
    ck_assert_str_eq(verdict("inc/h.h:1 'inc/h.h:2=#include \"forward.h\"'"), "true true");
    ck_assert_str_eq(verdict("'a.cpp:1=// a:1=b\nstruct big;'"), "true true");
    ck_assert_contains(json_string(ask("-C build try inc/h.h:2=oops"), "error"), "inc/h.h:2:1: error");
    ck_assert_contains(attempt("buildtally -C build try inc/h.h:1 inc/h.h:1").err, "given twice");
}
END_TEST

START_TEST(advice_is_verified_on_request)
{
    write_feature();
    /* So nearly all of the time is in this header, whatever the load. */
    write_text("config.h", "#define CHECKED 1\n#include <vector>\n");
    build("clang++-19", "build a.o: cxx ../a.cpp\nbuild b.o: cxx ../b.cpp\n");
    ck_assert(cJSON_IsNull(json_at(json_row(ask("-C build advise"), "rows", "h.h:2"), "verified")));
    const cJSON *advice = ask("-C build advise --verify 3");
    ck_assert(cJSON_IsFalse(json_at(json_row(advice, "rows", "h.h:2"), "verified")));
    ck_assert(cJSON_IsTrue(json_at(json_row(advice, "rows", "config.h:2"), "verified")));
}
END_TEST

SUITE("same code", what_may_differ_does_not_count_under_any_flags, whatever_changes_or_vanishes_counts,
      with_gcc_order_does_not_count_and_literals_and_handlers_do, some_of_the_units_prove_nothing,
      untraced_units_are_compared_too, a_unit_that_came_to_read_the_file_after_the_build_is_compared,
      a_unit_that_did_not_see_the_edit_proves_nothing, a_precompiled_header_is_judged_by_its_users,
      gccs_precompiled_header_is_judged_by_its_users, lines_are_replaced_and_deleted_together,
      advice_is_verified_on_request)
