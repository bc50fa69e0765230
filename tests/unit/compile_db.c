#include "support/suite.h"

#include "buildtally/file.h"
#include "formats/command/compile_db.h"
#include "formats/command/include_flags.h"

#include <cJSON.h>

static struct compile_command last;
static size_t visits;
static struct error err;

static void keep(void *context, const struct compile_command *command)
{
    last = *command;
    const char **texts[] = {&last.directory, &last.source,   &last.output,     &last.trace,
                            &last.flags,     &last.launcher, &last.stat_report};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_string(context, *texts[i]);
    last.arguments.items = arena_alloc(context, last.arguments.count, sizeof *last.arguments.items);
    for (size_t i = 0; i < last.arguments.count; i++)
        last.arguments.items[i] = arena_string(context, command->arguments.items[i]);
    visits++;
}

static bool parse(const char *json)
{
    visits = 0;
    return compile_db_parse(slice_of(json), keep, &scratch, &err);
}

static bool is_visited(const char *directory, const char *file, const char *command)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "directory", directory);
    cJSON_AddStringToObject(entry, "file", file);
    cJSON_AddStringToObject(entry, "command", command);
    ck_assert_msg(parse(arena_format(&scratch, "[%s]", (char *)arena_adopt(&scratch, cJSON_Print(entry)))),
                  "%s", err.message);
    cJSON_Delete(entry);
    return visits == 1;
}

static const char *trace_of(const char *options)
{
    ck_assert(is_visited(test_directory(), "a.cpp", arena_format(&scratch, "clang++ %s a.cpp", options)));
    return last.trace;
}

START_TEST(every_producer_gives_the_trace_beside_the_output)
{
    static const char *const rows[][2] = {{"cmake3.25-ninja", "sub/CMakeFiles/three.dir/a.cpp"},
                                          {"cmake3.31-ninja", "sub/CMakeFiles/three.dir/a.cpp"},
                                          {"cmake3.31-make", "CMakeFiles/three.dir/a.cpp"},
                                          {"cmake4.4-ninja", "sub/CMakeFiles/three.dir/a.cpp"},
                                          {"gn", "obj/one.a"},
                                          {"meson", "libone.a.p/sub_a.cpp"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *json = read_text(fixture_path(arena_format(&scratch, "compdb/%s.json", rows[i][0])));
        ck_assert(parse(json));
        cJSON *entries = cJSON_Parse(json);
        ck_assert_uint_eq(visits, cJSON_GetArraySize(entries));
        cJSON_Delete(entries);
        ck_assert_str_eq(last.output, arena_format(&scratch, "%s.o", rows[i][1]));
        ck_assert_str_eq(last.trace, arena_format(&scratch, "%s.json", rows[i][1]));
        ck_assert(last.has_time_trace && last.has_bare_flag && !last.launcher);
    }
}
END_TEST

START_TEST(flags_are_what_units_share)
{
    ck_assert(
        is_visited("/b", "/src/a.cpp",
                   "/usr/bin/ccache clang++ -O2 -Xclang -ftime-trace -ftime-trace-granularity=0 -MD -MT a.o "
                   "-MFa.d -Xclang -v -fproc-stat-report=s.csv -o a.o -c ../src/a.cpp"));
    ck_assert_str_eq(last.flags, "clang++ -O2 -Xclang -v -fproc-stat-report=s.csv -c");
    ck_assert_str_eq(last.launcher, "ccache");
    ck_assert_str_eq(last.stat_report, "s.csv");
    ck_assert(last.has_time_trace);
    ck_assert(is_visited("/b", "a.c", "cc -ftime-trace-granularity=0 -c a.c") && !last.has_time_trace);
}
END_TEST

START_TEST(trace_is_where_clang_writes_it)
{
    write_text("traces/keep", "");
    ck_assert_str_eq(trace_of("-c"), "a.json");
    ck_assert_str_eq(trace_of("-c -od.x/foo"), "d.x/foo.json");
    ck_assert_str_eq(trace_of("-ftime-trace -o app"), "app-a.json");
    ck_assert_str_eq(trace_of("-ftime-trace=t.out -c -o d/a.o"), "t.out");
    ck_assert_str_eq(trace_of("-ftime-trace=traces -c -o d/a.cpp.o"), "traces/a.cpp.json");
    ck_assert_str_eq(trace_of("-ftime-trace=new/ -c -o d/a.o"), "new/a.json");
    ck_assert(last.has_time_trace && !last.has_bare_flag);
}
END_TEST

START_TEST(a_shell_line_is_read_for_its_compile)
{
    ck_assert(
        is_visited("/b", "../a.cpp",
                   "rm -f a.o && cd sub && env A=1 ccache clang++ -mllvm -opt -c ../../a.cpp -o a.o >log"));
    ck_assert_str_eq(last.flags, "clang++ -mllvm -opt -c");
    ck_assert_str_eq(last.directory, "/b/sub");
    ck_assert_str_eq(last.output, "a.o");
    ck_assert_str_eq(last.launcher, "ccache");
}
END_TEST

START_TEST(a_response_file_names_the_trace_and_stays_out_of_the_flags)
{
    write_text("options", "-DA -ftime-trace=t.out");
    ck_assert_str_eq(trace_of("@options -c"), "t.out");
    ck_assert_str_eq(last.flags, "clang++ @options -c");
    ck_assert_str_eq(trace_of("@gone -c"), "a.json");
}
END_TEST

START_TEST(posix_quoting_is_undone)
{
    ck_assert(
        is_visited("/b", "caf\u00E9 x.c",
                   "cc -DA=\\\"s\\\" '-DB=\\ \"' \"-DC=\\n\\$'\" '' -o my\\ dir/a.o -c \"caf\u00E9 x.c\""));
    ck_assert_str_eq(last.flags, "cc '-DA=\"s\"' '-DB=\\ \"' '-DC=\\n$'' '' -c");
    ck_assert_str_eq(last.output, "my dir/a.o");
    ck_assert_uint_eq(last.arguments.count, 9);
}
END_TEST

static const char *searched_by(const char *flags)
{
    const struct include_flags found = include_flags_read(flags, &scratch);
    const char *list = "";
    for (size_t i = 0; i < found.searched.count; i++)
        list = arena_format(&scratch, "%s[%s]", list, found.searched.items[i]);
    return list;
}

START_TEST(an_include_directory_keeps_its_spaces)
{
    ck_assert(
        is_visited("/b", "a.c",
                   "cc '-Imy -dir' -I 'a /b' \"-Iit's' @c\" '-DA=x -Ino' -Iinc b.c -isystem 'd -e' -c a.c"));
    ck_assert_str_eq(searched_by(last.flags), "[my -dir][a /b][it's' @c][inc][d -e]");
    /* As format 1 stored them. */
    ck_assert_str_eq(searched_by("cc -I my headers -I/a - b -isystem /c d -O2"),
                     "[my headers][/a - b][/c d]");
}
END_TEST

START_TEST(windows_commands_keep_their_backslashes)
{
    ck_assert(is_visited("C:\\b", "C:\\my src\\a.cpp",
                         "\"C:\\Program Files\\clang-cl.exe\" /MD -MT -DS=\\\"x\\\" /clang:-ftime-trace "
                         "/showIncludes /Fod\\a.cpp.obj -c -- \"C:\\my src\\a.cpp\""));
    ck_assert_str_eq(last.directory, "C:/b");
    ck_assert_str_eq(last.source, "C:/my src/a.cpp");
    ck_assert_str_eq(last.trace, "d/a.cpp.json");
    ck_assert_str_eq(last.flags, "C:\\Program Files\\clang-cl.exe /MD -MT '-DS=\"x\"' -c --");
    ck_assert(last.has_time_trace);
    ck_assert(is_visited("/b", "/Foo/a.c", "clang-cl /c /Foout/ /Foo/a.c"));
    ck_assert_str_eq(last.output, "out/a.obj");
}
END_TEST

START_TEST(other_steps_are_left_out)
{
    ck_assert(!is_visited("/b", "a.o", "clang++ -ftime-trace a.o -o app"));
    ck_assert(!is_visited("/b", "a.h", "moc a.h -o moc_a.cpp"));
    ck_assert(!is_visited("/b", "a.cpp", ""));
    ck_assert(!is_visited("/b", "a.S", "clang -c a.S -o a.o"));
    ck_assert(!is_visited("/b", "a.cpp", "clang++ -E a.cpp -o a.ii -ftime-trace"));
    ck_assert(!is_visited("/b", "a.cpp", "clang-scan-deps-19 -format=p1689 -- clang++ -c a.cpp -o a.o"));
}
END_TEST

START_TEST(arguments_bom_and_crlf_are_read_and_any_cut_fails)
{
    char *json = arena_string(
        &scratch, "\xEF\xBB\xBF[\r\n{\"directory\":\"/b\",\"file\":\"a b.c\",\"output\":\"x.o\",\r\n"
                  "\"arguments\":[\"cc\",\"-c\",\"a b.c\"]}\r\n]");
    ck_assert(parse(json));
    ck_assert_str_eq(last.trace, "x.json");
    ck_assert_str_eq(last.arguments.items[2], "a b.c");
    for (size_t length = strlen(json); length-- > 0;) {
        json[length] = '\0';
        ck_assert(!parse(json) && err.code == ERROR_BAD_INPUT);
    }
}
END_TEST

START_TEST(errors_name_the_line)
{
    ck_assert(parse(" [ ] \n"));
    ck_assert(!parse("[\n\n{\"file\":\"a.c\"}]"));
    ck_assert_contains(err.message, "line 3: an entry lacks");
    ck_assert(!parse("[{\"directory\":\"/\",\n\"file\":?}]"));
    ck_assert_contains(err.message, "line 2");
    ck_assert(!parse("[{\"directory\":\"/\",\"file\":\"a.c\",\"arguments\":[1]}]"));
    ck_assert(!parse("[] []"));
    ck_assert(!parse("\xFF\xFE["));
    ck_assert_contains(err.message, "UTF-16");
}
END_TEST

SUITE("compile database", every_producer_gives_the_trace_beside_the_output, flags_are_what_units_share,
      trace_is_where_clang_writes_it, a_shell_line_is_read_for_its_compile,
      a_response_file_names_the_trace_and_stays_out_of_the_flags, posix_quoting_is_undone,
      an_include_directory_keeps_its_spaces, windows_commands_keep_their_backslashes,
      other_steps_are_left_out, arguments_bom_and_crlf_are_read_and_any_cut_fails, errors_name_the_line)
