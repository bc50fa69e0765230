/* The answers that a large build keeps, which must never be out of date. */
#include "support/tiny_trace.h"
#include "support/user.h"

enum { UNITS = 200 };

static void compile(int unit, int64_t header_us)
{
    write_text(arena_format(&scratch, "build/u%d.d", unit),
               arena_format(&scratch, "u%d.o: ../u%d.c ../a.h ../b.h\n", unit, unit));
    WRITE_TRACE(arena_format(&scratch, "build/u%d.json", unit), PHASES(header_us + 2000, 1000),
                {"Source", 0, header_us + 1000, "../a.h"}, {"Source", 500, header_us, "../b.h"});
}

static void build_project(void)
{
    write_text("a.h", "#include \"b.h\"\n");
    write_text("b.h", "int b;\n");
    for (int unit = 0; unit < UNITS; unit++)
        write_text(arena_format(&scratch, "u%d.c", unit), "#include \"a.h\"\n");
    for (int unit = 0; unit < UNITS; unit++)
        compile(unit, 10000);
    shell("buildtally -C build --source-root . log");
}

static int64_t saving_us(void)
{
    return json_integer(json_row(ask("includes"), "rows", "a.h:1"), "saving_us");
}

START_TEST(an_answer_is_the_same_when_asked_again)
{
    static const char *const questions[] = {"includes", "includes -n 1", "includes --format gnu",
                                            "advise",   "advise --json", "show b.h",
                                            "show a.h"};
    const char *answers[COUNT_OF(questions)];
    build_project();
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        answers[i] = shell("buildtally %s 2>&1", questions[i]);
        ck_assert(i == 0 || strcmp(answers[i], answers[i - 1]) != 0);
    }
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        ck_assert_str_eq(shell("buildtally %s 2>&1", questions[i]), answers[i]);
}
END_TEST

START_TEST(a_compile_or_an_edit_changes_the_answer)
{
    build_project();
    ck_assert_int_eq(saving_us(), UNITS * 10000);
    compile(7, 15000);
    ck_assert_int_eq(saving_us(), UNITS * 10000 + 5000);
    shell("buildtally log");
    ck_assert_ptr_null(strstr(attempt("buildtally includes").err, "changed since"));
    write_text("b.h", "int c;\n");
    ck_assert_contains(attempt("buildtally includes").err, "1 file changed since the last build");
}
END_TEST

/* `advise` asks git for the history each time that it is worked out. */
START_TEST(an_answer_is_not_worked_out_again_a_second_later)
{
    shell("git init -q && git commit -q --allow-empty -m first");
    build_project();
    shell("mkdir bin && printf '#!/bin/sh\\necho \"$@\" >>%%s/calls\\nexec %%s \"$@\"\\n' \"$PWD\" $(which "
          "git) >bin/git && chmod +x bin/git");
    /* Midnight may come once in between. */
    for (int i = 0; i < 4; i++) {
        shell("PATH=$PWD/bin:$PATH buildtally advise && date +%%s >second");
        wait_until("[[ $(date +%%s) != $(<second) ]]");
    }
    ck_assert(text_is_any(shell("grep -c -e --diff-filter=M calls"), ANY_OF("1", "2")));
}
END_TEST

SUITE("kept answers", an_answer_is_not_worked_out_again_a_second_later,
      an_answer_is_the_same_when_asked_again, a_compile_or_an_edit_changes_the_answer)
