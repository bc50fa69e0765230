#include "buildtally/privacy.h"
#include "buildtally/file.h"
#include "buildtally/flags.h"
#include "support/suite.h"

static const char *const spellings[] = {"-DA=secret",
                                        "/DA=secret",
                                        "/DA#secret",
                                        "-DF(x)=secret",
                                        "-DF(x, y)=secret",
                                        "-Wp,-DA=secret,-DB=secret",
                                        "--define-macro=A=secret",
                                        "/clang:-DA=secret",
                                        "A=secret",
                                        "-DA=two secret words",
                                        "-DA=\"a -b secret\"",
                                        "-DA=\"a \\\" -b secret\"",
                                        "-DA=-----BEGIN secret -----END secret",
                                        "-DA=a -b --secret -c secret",
                                        "/DA=a /secret",
                                        "A=\"a\" -secret",
                                        "-DA=a -O2 -fsecret -I/secret secret=1",
                                        "-DA='a' -secret",
                                        "-DA='\\ ' secret'",
                                        "--copt=-O2 -DA=secret",
                                        "-DA= -secret"};

static const char *line_of(const char *const *words)
{
    struct buffer line = {0};
    buffer_add_text(&line, "cc");
    for (; *words; words++)
        flags_add_word(&line, *words, false);
    return arena_adopt(&scratch, buffer_text(&line));
}

static const char *hidden_whole(const char *line)
{
    const char *hidden = privacy_hide_values(line, &scratch);
    ck_assert_msg(!strstr(hidden, "secret") && text_starts(hidden, "cc -std=c++17 "), "%s", hidden);
    ck_assert_str_eq(privacy_hide_values(hidden, &scratch), hidden);
    return hidden;
}

START_TEST(every_spelling_of_a_value_is_hidden)
{
    for (size_t i = 0; i < COUNT_OF(spellings) * COUNT_OF(spellings); i++) {
        const char *first = spellings[i / COUNT_OF(spellings)];
        const char *line =
            line_of(ANY_OF("-std=c++17", first, "-O2", spellings[i % COUNT_OF(spellings)], "-I/a/b=c"));
        const char *hidden = hidden_whole(line);
        ck_assert_msg(strstr(hidden, ">' -O2 ") && text_ends(hidden, ">' -I/a/b=c"), "%s", hidden);
        ck_assert_str_eq(flags_split(line, &scratch).items[2].text, first);
        ck_assert(!flags_have_unquoted_value(line));
        /* As format 1 stored it. */
        ck_assert_contains(hidden_whole(flags_without_quotes(line, &scratch)), " -O2 ");
    }
    ck_assert_str_ne(privacy_hide_values("-DA=1", &scratch), privacy_hide_values("-DA=2", &scratch));
    ck_assert_str_eq(privacy_hide_values("-DA -DB= -O2", &scratch), "-DA -DB= -O2");
}
END_TEST

/* Else a baseline of format 1 would show changed flags for every unit. */
START_TEST(exported_flags_of_either_format_compare_equal)
{
    const char *line =
        line_of(ANY_OF("-DA=1", "-Wextra", "-DB=\"two words\"", "-I$SOURCE/a", "-fno-rtti", "-O2"));
    const char *old = privacy_hide_values(flags_without_quotes(line, &scratch), &scratch);
    const char *exported = flags_without_quotes(privacy_hide_values(line, &scratch), &scratch);
    ck_assert_str_eq(privacy_hide_values(exported, &scratch), old);
    ck_assert_contains(old, "> -I$SOURCE/a <hidden:");
}
END_TEST

static const char *without(const char *home, const char *text)
{
    return privacy_hide_home(text, (struct user_home){{home}}, &scratch);
}

START_TEST(only_the_home_itself_is_replaced)
{
    ck_assert_str_eq(without("/home/al", "-I/home/al/x (lambda at /home/al/a.h:1) /home/al."),
                     "-I~/x (lambda at ~/a.h:1) ~.");
    ck_assert_str_eq(without("/home/al", "/home/alice /home/al.old /home/al-2"),
                     "/home/alice /home/al.old /home/al-2");
    ck_assert_str_eq(without("/home/al", "x.dir/home/al/a.o"), "x.dir~/a.o");
    ck_assert_str_eq(without("/root", "-isystem/root/x /usr/include/root/a.h src/root"),
                     "-isystem~/x /usr/include/root/a.h src/root");
}
END_TEST

START_TEST(only_known_file_systems_are_local)
{
    ck_assert(file_is_local("/dev/shm"));
    ck_assert(!file_is_local("/proc"));
}
END_TEST

SUITE("privacy", every_spelling_of_a_value_is_hidden, exported_flags_of_either_format_compare_equal,
      only_the_home_itself_is_replaced, only_known_file_systems_are_local)
