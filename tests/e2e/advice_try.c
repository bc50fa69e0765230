/* `try` and `includes --verify`, with the real compiler. */
#include "support/user.h"

static void write_project(const char *folder, const char *more_cmake)
{
    shell("mkdir -p '%s' tmp", folder);
    ck_assert_int_eq(setenv("TMPDIR", arena_format(&scratch, "%s/tmp", test_directory()), true), 0);
    const char *const files[][2] = {
        {"CMakeLists.txt",
         arena_format(
             &scratch,
             "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_library(p a.cpp b.cpp c.cpp)\n"
             "target_include_directories(p PRIVATE inc)\ntarget_compile_options(p PRIVATE -Werror "
             "\"-DTEXT=\\\"a b\\\"\")\n%s\n",
             more_cmake)},
        {"inc/shared.h", "#pragma once\r\n#include \"heavy.h\" /* unused,\r\n and slow */\r\n#include "
                         "\"one.h\"\r\n#include \"two.h\"\r\n#if OFF\r\n#include \"one.h\"\r\n#endif\r\n"},
        {"inc/heavy.h", "#pragma once\n#include <vector>\n"},
        {"inc/one.h", "#pragma once\n#include \"number.h\"\n"},
        {"inc/two.h", "#pragma once\n#include \"number.h\"\n"},
        {"inc/number.h", "#pragma once\nusing number = int;\n"},
        {"a.cpp", "#include <shared.h>\nnumber a = sizeof TEXT;\n"},
        {"b.cpp", "#include <shared.h>\n#include \"inc/shared.h\"\nint b;\n"},
        {"c.cpp", "#include <shared.h>\nint c;\n"}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_text(arena_format(&scratch, "%s/%s", folder, files[i][0]), files[i][1]);
}

static void build(const char *folder)
{
    shell(CMAKE_WITH_TRACES " -S '%s' -B build -G Ninja && ninja -C build", folder);
}

static const char *list_files(void)
{
    return shell("find p* build tmp -type f -printf '%%p %%s %%T@\\n' | sort; ls tmp");
}

static void assert_refused(const char *arguments, const char *reason)
{
    const struct outcome outcome = attempt("buildtally -C build %s", arguments);
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_contains(outcome.err, reason);
}

START_TEST(a_line_is_tried_without_writing_in_the_project)
{
    write_project("p é", "target_compile_options(p PRIVATE -fproc-stat-report=stats.csv "
                         "\"SHELL:--serialize-diagnostics all.dia\")");
    build("p é");
    const char *before = list_files();
    const cJSON *unused = ask("-C build try inc/shared.h:2");
    ck_assert(cJSON_IsTrue(json_at(unused, "compiles")));
    ck_assert_int_eq(json_integer(unused, "tried"), 3);
    ck_assert(cJSON_IsTrue(json_at(unused, "same_code")));
    ck_assert(cJSON_IsNumber(json_at(unused, "saving_us")));

    const cJSON *needed = ask("-C build try 'p é/a.cpp:1'");
    ck_assert(cJSON_IsFalse(json_at(needed, "compiles")));
    ck_assert_contains(json_string(needed, "error"), "a.cpp:2:1: error: unknown type name 'number'");
    ck_assert(cJSON_IsNull(json_at(ask("-C build try inc/shared.h:7 --sample 1"), "compiles")));
    ck_assert_contains(attempt("buildtally -C build try inc/shared.h:2 --sample 1").out,
                       "a sample of 1 of 3 units");
    ck_assert_str_eq(list_files(), before);

    /* Each of these is enough for a.cpp, so only one can go. */
    const cJSON *verified = ask("-C build includes --verify 2 number.h");
    /* Their order goes by measured time. */
    ck_assert_str_eq(json_lines(verified, "rows", "compiles verified"), "true true\nfalse false\n");

    assert_refused("try inc/shared.h", "FILE:LINE");
    assert_refused("try inc/shared.h:1", "the nearest is line 2");
    assert_refused("try nothing.h:1", "no unit depends on 'nothing.h'");
    assert_refused("includes --verify 1 --at @1", "as they are now");
    shell("echo broken >>'p é/c.cpp'");
    assert_refused("try inc/shared.h:2", "'c.cpp' does not compile even with the line");
}
END_TEST

START_TEST(a_line_is_tried_through_a_link_and_a_precompiled_header)
{
    write_project("p", "target_precompile_headers(p PRIVATE inc/one.h)");
    shell("ln -s p link && echo '#include \"number.h\"' >p/inc/two.h && echo 'number one();' >>p/inc/one.h");
    build("link");
    const char *before = list_files();
    ck_assert(cJSON_IsTrue(json_at(ask("-C build try inc/shared.h:2"), "same_code")));
    ck_assert(cJSON_IsTrue(json_at(ask("-C build try inc/shared.h:4"), "same_code")));
    ck_assert_contains(json_string(ask("-C build try inc/one.h:2 --in a.cpp"), "error"),
                       "unknown type name 'number'");
    ck_assert_str_eq(list_files(), before);

    shell("echo '#include <stddef.h>' >>p/inc/one.h && ninja -C build");
    const cJSON *inside = ask("-C build try inc/one.h:4");
    ck_assert(cJSON_IsTrue(json_at(inside, "same_code")));
    ck_assert_int_eq(json_integer(inside, "tried"), 4);
}
END_TEST

START_TEST(a_moved_project_is_tried_where_it_is_now_and_stops_on_ctrl_c)
{
    write_project("p", "");
    build("p");
    shell("mv p elsewhere && mv build moved");
    ck_assert(cJSON_IsTrue(
        json_at(ask("-C moved --source-root elsewhere try inc/shared.h:2 --sample 1"), "compiles")));

    /* The compiler blocks on the pipe, and opening its other end waits for that. */
    shell("mkfifo elsewhere/pipe.h && echo '#include \"pipe.h\"' >>elsewhere/a.cpp");
    ck_assert_str_eq(shell("env --default-signal=INT buildtally -C moved try a.cpp:1 & "
                           "exec 3>elsewhere/pipe.h; kill -INT $!; wait $!; echo $? $(ls tmp)"),
                     "130");
    ck_assert_str_eq(attempt("grep -sl 'ivfsoverlay.%s/tm[p]' /proc/[0-9]*/cmdline", test_directory()).out,
                     "");
}
END_TEST

SUITE("try", a_line_is_tried_without_writing_in_the_project,
      a_line_is_tried_through_a_link_and_a_precompiled_header,
      a_moved_project_is_tried_where_it_is_now_and_stops_on_ctrl_c)
