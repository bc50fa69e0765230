#include "support/suite.h"

#include "formats/depfile.h"

static const char *rule_in(const char *text)
{
    struct depfile depfile;
    if (!depfile_parse(&depfile, text, &scratch))
        return "none";
    const char *rule = depfile.target;
    for (size_t i = 0; i < depfile.inputs.count; i++)
        rule = arena_format(&scratch, "%s|%s", rule, depfile.inputs.items[i]);
    return rule;
}

START_TEST(escapes_of_both_compilers_are_undone)
{
    const char *expected =
        "my main.o|my main.c|my "
        "dir/caf\u00E9.h|a#b.h|c$d.h|a_header_with_a_name_long_enough_to_need_a_second_line.h";
    ck_assert_str_eq(rule_in(read_text(fixture_path("depfiles/clang.d"))), expected);
    ck_assert_str_eq(rule_in(read_text(fixture_path("depfiles/gcc.d"))), expected);
    ck_assert_str_eq(rule_in("a.o: b\\\\\\ c d\\\\ e\\:f"), "a.o|b\\ c|d\\|e:f");
}
END_TEST

START_TEST(windows_files_read_the_same)
{
    ck_assert_str_eq(rule_in("\xEF\xBB\xBF"
                             "C:\\b\\a.o: C:\\s\\a.c\\\r\n  C:/s/a.h \\\r\n b.h\r\nb.h:\r\n"),
                     "C:\\b\\a.o|C:\\s\\a.c|C:/s/a.h|b.h");
}
END_TEST

START_TEST(only_the_first_target_of_the_first_rule_counts)
{
    ck_assert_str_eq(rule_in("\na.o a.d \\\n : a.c\nb.o: b.c\n"), "a.o|a.c");
    ck_assert_str_eq(rule_in(""), "none");
    ck_assert_str_eq(rule_in("a.o:"), "none");
    ck_assert_str_eq(rule_in(": a.c"), "none");
    ck_assert_str_eq(rule_in("module main;\nimport a : b;\n"), "none");
}
END_TEST

SUITE("depfile", escapes_of_both_compilers_are_undone, windows_files_read_the_same,
      only_the_first_target_of_the_first_rule_counts)
