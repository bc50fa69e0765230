#include "buildtally/privacy.h"
#include "buildtally/file.h"
#include "support/suite.h"

START_TEST(every_spelling_of_a_value_is_hidden)
{
    static const char *const spellings[] = {"-DA=secret",
                                            "-D A=secret",
                                            "/DA=secret",
                                            "/DA#secret",
                                            "-DF(x)=secret",
                                            "-Wp,-DA=secret,-DB=secret",
                                            "-Xclang -DA=secret",
                                            "--define-macro=A=secret",
                                            "/clang:-DA=secret",
                                            "A=secret",
                                            "-DA=two secret words",
                                            "-DA=\"a -b secret\"",
                                            "-DA=\"a \\\" -b secret\"",
                                            "-DA=-----BEGIN secret -----END secret"};
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        const char *first = spellings[random_below(&seed, COUNT_OF(spellings))];
        const char *second = spellings[random_below(&seed, COUNT_OF(spellings))];
        const char *hidden = privacy_hide_values(
            arena_format(&scratch, "cc -std=c++17 %s -O2 %s -I/a/b=c", first, second), &scratch);
        ck_assert_msg(!strstr(hidden, "secret"), "%s", hidden);
        ck_assert_msg(text_starts(hidden, "cc -std=c++17 ") && strstr(hidden, "> -O2 ") &&
                          text_ends(hidden, "> -I/a/b=c"),
                      "%s", hidden);
        ck_assert_ptr_eq(privacy_hide_values(hidden, &scratch), hidden);
    }
    ck_assert_str_ne(privacy_hide_values("-DA=1", &scratch), privacy_hide_values("-DA=2", &scratch));
    ck_assert_str_eq(privacy_hide_values("-DA -DB= -O2", &scratch), "-DA -DB= -O2");
}
END_TEST

START_TEST(a_value_that_looks_like_options_is_hidden_whole)
{
    static const char *const words[] = {"-DA=a -secret", "-DA=a -b --secret -c secret", "/DA=a /secret",
                                        "A=\"a\" -secret", "-DA=\"a -b\" -secret"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct buffer line = {0};
        privacy_add_word(&line, words[i]);
        buffer_add_text(&line, " -O2");
        const char *hidden = privacy_hide_values(arena_adopt(&scratch, buffer_text(&line)), &scratch);
        ck_assert_msg(!strstr(hidden, "secret") && text_ends(hidden, "> -O2"), "%s", hidden);
    }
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

SUITE("privacy", every_spelling_of_a_value_is_hidden, a_value_that_looks_like_options_is_hidden_whole,
      only_the_home_itself_is_replaced, only_known_file_systems_are_local)
