/* Reading a build step's command as the shell, launchers and the compiler's driver do. */
#include "support/user.h"

#include "formats/command/build_tool.h"
#include "formats/command/compiler_call.h"
#include "formats/command/replay.h"
#include "formats/command/shell.h"

enum { RANDOM_LINES = 400, MOST_COMMANDS = 4, MOST_WORDS = 4, MOST_PIECES = 4 };

static const char *joined(const struct strings *words)
{
    struct buffer text = {0};
    for (size_t i = 0; i < words->count; i++)
        buffer_format(&text, "%s%s", i ? "|" : "", words->items[i]);
    return arena_adopt(&scratch, buffer_text(&text));
}

static void add_random_line(uint64_t *seed, struct buffer *line)
{
    static const char *const pieces[] = {
        "a",        "-D",         "=",      "2",      "x#",       "\\ ",
        "\\\"",     "\\\\",       "\\$",    "\\;",    "''",       "'a b'",
        "'\\'",     "'\"$x`'",    "'&&'",   "\"\"",   "\"a  b\"", "\"\\n\\\"\\$\\\\\"",
        "\"'|;>\"", "\"a\\\nb\"", "b\\\nc", "\u00E9", "\"(\""};
    static const char *const gaps[] = {
        " ", "  ", "\t", " \\\n ", " 2>/dev/null ", " </dev/null ", " 2>&1 ", " 3>> '/dev/null' "};
    static const char *const joints[] = {" && ", "&&", ";", " ; ", "\n", " # no ; more\n", " &&\n"};
    for (uint64_t commands = 1 + random_below(seed, MOST_COMMANDS); commands--;) {
        const bool is_in_subshell = !random_below(seed, 4);
        buffer_add_text(line, is_in_subshell ? "(show" : "show");
        for (uint64_t words = random_below(seed, MOST_WORDS); words--;) {
            buffer_add_text(line, gaps[random_below(seed, COUNT_OF(gaps))]);
            for (uint64_t count = 1 + random_below(seed, MOST_PIECES); count--;)
                buffer_add_text(line, pieces[random_below(seed, COUNT_OF(pieces))]);
        }
        buffer_add_text(line, is_in_subshell ? ")" : "");
        buffer_add_text(line, commands ? joints[random_below(seed, COUNT_OF(joints))] : "\n");
    }
}

START_TEST(words_are_those_that_the_real_shell_sees)
{
    uint64_t seed = 1;
    struct buffer lines = {0};
    for (size_t i = 0; i < RANDOM_LINES; i++)
        add_random_line(&seed, &lines);
    write_text("lines.sh",
               arena_format(&scratch,
                            "show() { printf show; for w; do printf '|%%s' \"$w\"; done; echo; }\n%s",
                            buffer_text(&lines)));
    char *expected = arena_string(&scratch, shell("/bin/sh lines.sh"));
    const struct shell_script script = shell_parse(buffer_text(&lines), &scratch);
    ck_assert_pstr_eq(script.problem, NULL);
    for (size_t i = 0; i < script.commands.count; i++) {
        ck_assert_pstr_eq(joined(&script.commands.items[i].words), text_next_line(&expected));
        ck_assert_pstr_eq(script.commands.items[i].expansion, NULL);
    }
    ck_assert_pstr_eq(text_next_line(&expected), NULL);
    free(lines.items);
}
END_TEST

START_TEST(the_compile_is_found_in_lists_and_behind_launchers)
{
    static const char *const rows[][3] = {
        /* The line, the directory, and the changes to the environment. */
        {": && cc -c a.c && :", "/b", ""},
        {"rm -f a.o; echo $PWD cc -c a.c; cc -c a.c >log 2>&1 || (cat log; exit 1)", "/b", ""},
        {"cd sub || exit; A=1 B='x y' cc -c a.c | tee log", "/b/sub", "A=1|B=x y"},
        {"(cd no; export N=1); cd no | true; (cd /x && (cd y; cc -c a.c))", "/x/y", ""},
        {"export A=1; unset B; C=1 true; env -u D -C sub E=1 cc -c a.c; cd no", "/b/sub", "A=1|B|D|E=1"},
        {"/usr/bin/time -o t nice -n 5 timeout 9 ccache max_size=1G distcc cc -c a.c", "/b", ""},
        {"cmake -E chdir sub cmake -E env --unset=A B=1 -- sccache cc -c a.c", "/b/sub", "A|B=1"},
        {"cmake -E __run_co_compile --tidy='clang-tidy;-p' --source=a.c -- cc -c a.c", "/b", ""},
        {"A=1 /bin/sh -c 'cd sub && exec cc -c a.c'", "/b/sub", "A=1"},
        {"cc -MM a.c >a.d && cc -c a.c && cc a.o -o a", "/b", ""}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct invocation call = compiler_call_in_line(rows[i][0], "/b", "a.c", &scratch);
        ck_assert_msg(!call.problem, "%s: %s", rows[i][0], call.problem);
        ck_assert_str_eq(joined(&call.words), "cc|-c|a.c");
        ck_assert_str_eq(call.directory, rows[i][1]);
        ck_assert_str_eq(joined(&call.environment), rows[i][2]);
    }
}
END_TEST

/* The words to run, or why there are none. */
static const char *replayed(const char *line)
{
    const struct invocation call = compiler_call_in_line(line, test_directory(), "a.c", &scratch);
    const struct compile_command command = {.directory = call.directory,
                                            .arguments = call.words,
                                            .environment = call.environment,
                                            .problem = call.problem};
    struct strings words = {0};
    struct error err = {0};
    return replay_arguments(&command, &words, &scratch, &err) ? joined(&words)
                                                              : arena_string(&scratch, err.message);
}

START_TEST(what_cannot_be_known_is_refused_with_its_cause)
{
    static const char *const rows[][2] = {{"cc $FLAGS -c a.c", "expand '$FLAGS'"},
                                          {"cc \"`a; b`\" -c a.c", "expand '\"`a; b`\"'"},
                                          {"cd ~ && cc -c a.c", "expand '~'"},
                                          {"cc -c *a.c", "expand '*a.c'"},
                                          {"cc -c a.c 'x", "unclosed quote"},
                                          {"(cc -c a.c", "unbalanced"},
                                          {"cc -c a.c <<END", "here-document"},
                                          {"if true; then cc -c a.c; fi", "the shell's 'if'"},
                                          {". ./setup && cc -c a.c", "the shell's '.'"},
                                          {"true || cd x; cc -c a.c", "only if a step fails"},
                                          {"cd - && cc -c a.c", "one plain directory"},
                                          {"env -i cc -c a.c", "the option '-i'"},
                                          {"rm a.c && libtool cc -c a.c", "runs 'libtool'"},
                                          {"clang-tidy -c a.c", "runs 'clang-tidy'"},
                                          {"cc -c a.c || cc -O0 -c a.c", "more than one compile"},
                                          {"cc -c a.c b.c", "more than one source"},
                                          {"cat a.c | cc -x c -c -", "no source"},
                                          {"PATH=bin cc -c a.c", "sets PATH"},
                                          {"CCC_OVERRIDE_OPTIONS=x-c cc -c a.c", "'x-c'"},
                                          {"clang-cl /c a.c", "MSVC"},
                                          {"cc @gone -c a.c", "gone', which is missing"},
                                          {"cc @cycle -c a.c", "includes itself"},
                                          {"cc @8 -c a.c", "over 256 files"}};
    write_text("cycle", "@cycle");
    write_text("0", "");
    for (int i = 1; i <= 8; i++)
        write_text(arena_format(&scratch, "%d", i), arena_format(&scratch, "@%d @%d", i - 1, i - 1));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        ck_assert_contains(replayed(rows[i][0]), rows[i][1]);
}
END_TEST

START_TEST(options_go_with_their_values)
{
    ck_assert_str_eq(
        replayed("cc -I -MJ -MJ x -oa.o -Xclang -dependency-dot -Xclang d -Xclang -v -mllvm -stats-file=s "
                 "-Wp,-MD,a.d,-DA -Xlinker -o -save-temps=obj -include b.c -c -- a.c"),
        "cc|-I|-MJ|-Xclang|-v|-Wp,-DA|-Xlinker|-o|-include|b.c|-c|a.c");
    ck_assert_str_eq(replayed("CCC_OVERRIDE_OPTIONS='# +-DA +-ftime-trace=t' cc -c a.c"), "cc|-c|a.c|-DA");
}
END_TEST

START_TEST(option_files_are_read_as_clang_reads_them)
{
    write_text("sub/outer", "'-DA=\\'a b\\''\r\n@inner");
    write_text("inner", "-DB --config-user-dir=etc --config x.cfg");
    write_text("etc/x.cfg", "  # -DNO\n-I<CFGDIR>/inc \\\n@inner\n");
    write_text("etc/inner", "-DC -MJ x");
    ck_assert_str_eq(
        replayed("cc @sub/outer --config=own.cfg -c a.c"),
        arena_format(&scratch,
                     "cc|-I%s/etc/inc|-DC|-DA='a b'|-DB|--config-user-dir=etc|--config=own.cfg|-c|a.c",
                     test_directory()));
}
END_TEST

START_TEST(a_build_command_gives_away_its_directory)
{
    static const char *const cases[][2] = {
        {"ninja -j4 -C out all", "out"},
        {"/usr/bin/ninja -Cfirst -Cout", "out"},
        {"make -C a --directory=b", "a/b"},
        {"cmake --build out -- -C x", "out"},
        {"cmake --build .", "."},
        {"meson compile -C /out", "/out"},
        {"nice -n 5 env A=b ninja -C out", "out"},
        {"sh -c 'cmake -B out && ninja -C out -j$(nproc) && ninja -C ./out install'", "out"},
        {"bash -c '(cd other && ls); cd out; make'", "out"},
        {"sh -c 'ninja -C a && ninja -C b'", NULL},
        {"sh -c 'ninja -C $OUT'", NULL},
        {"sh -c 'cd \"$OUT\" && ninja'", NULL},
        {"make", NULL},
        {"cmake --build --preset x", NULL},
        {"cmake -C cache.cmake", NULL},
        {"cmake", NULL},
        {"env", NULL},
        {"ninja -C", NULL},
        {"tar -C out", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_pstr_eq(
            build_tool_directory(shell_parse(cases[i][0], &scratch).commands.items->words, &scratch),
            cases[i][1]);
}
END_TEST

SUITE("command line", a_build_command_gives_away_its_directory, words_are_those_that_the_real_shell_sees,
      the_compile_is_found_in_lists_and_behind_launchers, what_cannot_be_known_is_refused_with_its_cause,
      options_go_with_their_values, option_files_are_read_as_clang_reads_them)
