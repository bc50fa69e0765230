/* All output fits a narrow terminal, and a name is accepted as it is printed there. */
#include "buildtally/command.h"
#include "support/tiny_trace.h"
#include "support/user.h"

enum { WIDTH = 60 };

#define FOLDER "sources/of_a_component/with_a_long_name/and_many_levels/"
#define HEADER FOLDER "a_header_with_a_long_name.h"
#define TARGET "a_library_whose_name_is_longer_than_a_column"
#define TEMPLATE "a_long_namespace::a_container_of_things"

static void create_project(const char *settings)
{
    write_text("system/stream", "struct stream {};\n");
    write_text("system/experimental/stream", "#include <stream>\n");
    write_text("system/streams.h", "struct streams {};\n");
    write_text(
        HEADER,
        "#pragma once\n#include <experimental/stream>\n#include <streams.h>\n"
        "namespace a_long_namespace {\nstruct an_element_with_a_long_name {};\n"
        "template <class T> struct a_container_of_things { static int size(T *, T *) { return 1; } };\n"
        "using things = a_container_of_things<a_container_of_things<an_element_with_a_long_name>>;\n}\n");
    write_text(FOLDER "first.cpp", "#include \"a_header_with_a_long_name.h\"\nint f() { return "
                                   "a_long_namespace::things::size(0, 0); }\n");
    write_text(FOLDER "second.cpp", "int g();\nint main() { return 0; }\n");
    write_text("alone.cpp", "int h() { return 2; }\n");
    write_text(".gitignore", "build\n");
    write_text("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
                                 "include_directories(system)\nadd_library(alone alone.cpp)\n"
                                 "add_executable(" TARGET " " FOLDER "first.cpp " FOLDER "second.cpp)\n");
    shell("git init -q -b a-branch-whose-name-is-longer-than-a-column && git add -A && "
          "git commit -qm 'Write a subject that is too long to stand beside all the figures' "
          "&& " CMAKE_WITH_MODULE
          " -B build -G Ninja -DCMAKE_CXX_COMPILER_WORKS=1 -DBUILDTALLY_GRANULARITY=0 %s",
          settings);
    shell("buildtally run -- ninja -C build");
}

/* With stdout and stderr on one terminal. `locale` decides how an ellipsis is written. */
static char *on_terminal(const char *locale, const char *arguments)
{
    write_text("build/line.sh", arena_format(&scratch, "buildtally %s\n", arguments));
    const struct outcome outcome =
        attempt("LC_ALL=%s TERM=dumb COLUMNS=%d script -qefc 'bash build/line.sh' build/screen </dev/null",
                locale, WIDTH);
    ck_assert_msg(outcome.status <= 1, "%s: %s", arguments, outcome.out);
    return arena_string(&scratch, outcome.out);
}

/* Text to paste is indented by four, and progress is one line. Outside a table, a path or a command stays
 * whole. */
static bool may_stick_out(const char *line)
{
    const char *start =
        line + (text_starts(line, "note: ") || text_starts(line, "hint: ") ? strlen("note: ") : 0);
    start += strspn(start, " ");
    const bool is_one_word = !strchr(start, ' ') || (*start == '`' && !strchr(strrchr(start, '`'), ' '));
    return start == line + 4 || text_starts(line, "buildtally: ") || (is_one_word && start != line + 2);
}

static void assert_fits(const char *arguments)
{
    char *rest = on_terminal("C", arguments);
    ck_assert_msg(*rest, "%s printed nothing", arguments);
    for (const char *line = text_next_line(&rest); line; line = text_next_line(&rest))
        ck_assert_msg(strlen(line) <= WIDTH || may_stick_out(line), "%s: %s", arguments, line);
}

START_TEST(every_command_fits_60_columns)
{
    const char *const *const questions[COMMAND_COUNT] = {
        [COMMAND_WATCH] = ANY_OF("build"),
        [COMMAND_STATUS] = ANY_OF(""),
        [COMMAND_SUMMARY] = ANY_OF("", "--since 1d"),
        [COMMAND_UNITS] = ANY_OF("", "--since 1d", "--by dir --since 1d", "--by target"),
        [COMMAND_HEADERS] = ANY_OF("", "--by dir"),
        [COMMAND_TEMPLATES] = ANY_OF("", "--by template"),
        [COMMAND_FUNCTIONS] = ANY_OF("", "--by class"),
        [COMMAND_PASSES] = ANY_OF(""),
        [COMMAND_LINKS] = ANY_OF("", "--since 1d"),
        [COMMAND_SHOW] = ANY_OF("first.cpp", "'<stream>'", TEMPLATE, "main"),
        [COMMAND_TIMELINE] = ANY_OF(""),
        [COMMAND_RUN] = ANY_OF("-- sh -c 'touch alone.cpp && ninja --quiet -C build'"),
        [COMMAND_LOG] = ANY_OF(""),
        [COMMAND_MARK] = ANY_OF("another-label"),
        [COMMAND_DIFF] = ANY_OF("@1 @2 --max-time 0ms --max-percent 0"),
        [COMMAND_CHECK] = ANY_OF("@1 @2 --max-time 0ms --max-percent 0", "--update"),
        [COMMAND_TREND] = ANY_OF("", "first.cpp"),
        [COMMAND_GC] = ANY_OF("--dry-run"),
        [COMMAND_ADVISE] = ANY_OF(""),
        [COMMAND_FIX] = ANY_OF("-o build/faster.patch"),
        [COMMAND_INCLUDES] = ANY_OF("", "--verify 1"),
        [COMMAND_TRY] = ANY_OF(HEADER ":3"),
        [COMMAND_IMPACT] = ANY_OF(""),
        [COMMAND_LIVE] = ANY_OF("& timeout 60 sh -c 'until grep -q ^Slowest build/screen; do sleep 0.01; "
                                "done' || exit 2; kill $!"),
        [COMMAND_REPORT] = ANY_OF("-o build/page.html"),
        [COMMAND_EXPORT] = ANY_OF("db -o build/all.db", "ndjson -o build/rows"),
        [COMMAND_SQL] =
            ANY_OF("'SELECT * FROM builds'", "'SELECT * FROM compiles'",
                   "'SELECT sum(total_us) + sum(frontend_us) + sum(backend_us) + sum(wall_us) FROM units'"),
        [COMMAND_ADD] = ANY_OF("build/report.txt"),
        [COMMAND_MERGE] = ANY_OF("-o build/merged.db build/all.db"),
        [COMMAND_GCC_PLUGIN] = ANY_OF("--help"), /* It prints one path. */
        [COMMAND_COMPLETIONS] = ANY_OF("--help"),
        [COMMAND_HELP] = ANY_OF(""),
        [COMMAND_UNWATCH] = ANY_OF("--missing"),
        [COMMAND_STOP] = ANY_OF(""),
    };
    create_project("");
    shell("buildtally mark a-label-that-is-longer-than-a-column && sed -i '1i #include "
          "<initializer_list>' " FOLDER
          "second.cpp && git commit -qam Again && buildtally run -- ninja -C build && "
          "clang++-19 -O1 -ftime-report -mllvm -track-memory -c alone.cpp -o /dev/null 2>build/report.txt && "
          "buildtally add build/report.txt");
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        ck_assert_msg(questions[id], "nothing asks '%s'", commands[id].name);
        for (const char *const *arguments = questions[id]; *arguments; arguments++)
            assert_fits(arena_format(&scratch, "%s %s", commands[id].name, *arguments));
        assert_fits(arena_format(&scratch, "help %s", commands[id].name));
    }
}
END_TEST

/* The cell that has an ellipsis, and `part` too. */
static const char *shortened_cell(const char *locale, const char *question, const char *part)
{
    char *rest =
        arena_string(&scratch, text_replace_all(on_terminal(locale, question), "  ", "\n", &scratch));
    for (const char *cell = text_next_line(&rest); cell; cell = text_next_line(&rest))
        if (strstr(cell, part) && (strstr(cell, "…") || strstr(cell, "...")))
            return cell;
    ck_abort_msg("%s shortened no name with '%s'", question, part);
    return NULL;
}

START_TEST(a_shortened_name_finds_its_row)
{
    static const char *const rankings[][2] = {{"units", "first"},
                                              {"headers", "long_name.h"},
                                              {"templates", "::size"},
                                              {"functions", "::size"},
                                              {"impact", "long_name.h"}};
    create_project("");
    for (size_t i = 0; i < 2 * COUNT_OF(rankings); i++) {
        const char *ranking = rankings[i / 2][0];
        const char *part = rankings[i / 2][1];
        const char *name = json_string(ask("%s %s", ranking, part), "rows.0.name");
        const char *printed = shortened_cell(i % 2 ? "C" : "C.UTF-8", ranking, part);
        ck_assert_str_eq(json_string(ask("%s '%s'", ranking, printed), "rows.0.name"), name);
        ck_assert_str_eq(json_string(ask("show '%s'", printed), "name"), name);
        ask("trend '%s'", printed);
    }
    const char *unit = shortened_cell("C.UTF-8", "units", "first");
    ck_assert_int_eq(json_integer(ask("summary --in '%s'", unit), "units"), 1);
    const char *line = shortened_cell("C.UTF-8", "includes streams", ".h:3");
    ck_assert_str_eq(json_lines(ask("includes '%s'", line), "rows", "include"), "<streams.h>\n");
    ck_assert_str_eq(json_string(ask("show '%s'", line), "name"), HEADER);
    ck_assert_contains(shell("buildtally try '%s'", line), "<streams.h>");

    ck_assert_str_eq(json_string(ask("show '<stream>'"), "name"), "system/stream");
    ck_assert_str_eq(json_lines(ask("headers '<stream>' --sort name"), "rows", "name"),
                     "system/experimental/stream\nsystem/stream\n");
    ck_assert_str_eq(json_lines(ask("impact '\"streams.h\"'"), "rows", "name"), "system/streams.h\n");
    ck_assert_str_eq(json_lines(ask("headers \"$PWD/system/streams.h\""), "rows", "name"),
                     "system/streams.h\n");
    ck_assert_str_eq(json_string(ask("show CMakeFiles/alone.dir/alone.cpp.o"), "name"), "alone.cpp");
    ck_assert_int_eq(json_integer(ask("summary --in sources/of_a_component"), "units"), 2);
    ask("summary --at \"@1 ($(git rev-parse --short=7 HEAD))\"");
    ck_assert_int_eq(json_integer(ask("summary --in ."), "units"), 3);
    ck_assert_contains(attempt("buildtally show '%s'", json_string(ask("passes"), "rows.0.name")).err,
                       "it is a pass");
    ck_assert_int_eq(json_integer(ask("summary --target a_library_wh…"), "units"), 2);
}
END_TEST

START_TEST(a_header_too_quick_for_a_span_has_its_dependents)
{
    shell("mkdir build && touch quick.h a.c b.c && for u in a b; do echo \"$u.o: ../$u.c ../quick.h\" "
          ">build/$u.d; done");
    write_plain_trace("build/a.json", 10000);
    write_plain_trace("build/b.json", 20000);
    ck_assert_int_eq(json_integer(ask("-C build show quick.h"), "dependents"), 2);
    ck_assert_int_eq(json_integer(ask("-C build show quick.h --in '*a.c*'"), "dependents"), 1);
}
END_TEST

START_TEST(the_members_of_a_unity_build_are_found_among_the_units)
{
    const char *unit = "build/CMakeFiles/" TARGET ".dir/Unity/unity_0_cxx.cxx";
    create_project("-DCMAKE_UNITY_BUILD=ON");
    const cJSON *found = ask("units second.cpp");
    ck_assert_str_eq(json_lines(found, "rows", "name"), arena_format(&scratch, "%s\n", unit));
    ck_assert_str_eq(json_lines(found, "members", "name unit"),
                     arena_format(&scratch, FOLDER "second.cpp %s\n", unit));
    ck_assert_str_eq(json_lines(ask("show %s", unit), "members", "name"),
                     FOLDER "first.cpp\n" FOLDER "second.cpp\n");
    ck_assert_str_eq(json_lines(ask("units --in '*/first.cpp'"), "rows", "name"),
                     json_lines(found, "rows", "name"));
    ck_assert_contains(json_string(ask("show first.cpp"), "notes.0"), "part of a unit");
    ck_assert_int_eq(json_length(ask("units third.cpp"), "rows"), 0);
}
END_TEST

SUITE("printed_names", every_command_fits_60_columns, a_shortened_name_finds_its_row,
      a_header_too_quick_for_a_span_has_its_dependents,
      the_members_of_a_unity_build_are_found_among_the_units)
