#include "buildtally/format.h"
#include "draw/shorten.h"
#include "draw/visible.h"
#include "support/suite.h"

#include <locale.h>

static const char *fit(const char *text, enum column_type type, size_t width)
{
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    return shorten(&scratch, text, type, (struct limit){width, "…"});
}

START_TEST(a_name_loses_its_least_telling_parts_first)
{
    const char *name = "ns::Map<Key, List<Pair<int, long>>>::insert(Key const&, bool)";
    ck_assert_str_eq(fit(name, COLUMN_NAME, 61), name);
    ck_assert_str_eq(fit(name, COLUMN_NAME, 60), "ns::Map<Key, List<Pair<…>>>::insert(Key const&, bool)");
    ck_assert_str_eq(fit(name, COLUMN_NAME, 50), "ns::Map<Key, List<…>>::insert(Key const&, bool)");
    ck_assert_str_eq(fit(name, COLUMN_NAME, 40), "ns::Map<…>::insert(Key const&, bool)");
    ck_assert_str_eq(fit(name, COLUMN_NAME, 30), "ns::Map<…>::insert(…)");
    ck_assert_str_eq(fit(name, COLUMN_NAME, 14), "ns::…insert(…)");
}
END_TEST

START_TEST(only_real_brackets_count)
{
    static const char *const cases[][2] = {
        {"operator<<<char, Traits>", "operator<<<…>"},
        {"operator<<char, Traits>", "operator<<…>"},
        {"A<long, long>::operator>>", "A<…>::operator>>"},
        {"A<&B::operator->, int>::f", "A<…>::f"},
        {"A<auto () -> int, int>::f", "A<…>::f"},
        {"Ch<'<', '>', '>', int>::f", "Ch<…>::f"},
        {"If<(1>2), (1<2), int>::f", "If<…>::f"},
        {"my_operator<char, int>::f", "my_operator<…>::f"},
        {"(anonymous namespace)::f(int, int)", "(anonymous namespace)::f(…)"},
        {"L::operator()(int, int)", "L::operator()(…)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(fit(cases[i][0], COLUMN_NAME, strlen(cases[i][0]) - 1), cases[i][1]);
}
END_TEST

START_TEST(a_path_loses_its_middle_and_text_its_end)
{
    ck_assert_str_eq(fit("src/storage/engine/cache/lru/table.cpp", COLUMN_PATH, 26),
                     "src/…/cache/lru/table.cpp");
    ck_assert_str_eq(fit("src/a_very_long_file_name.cpp", COLUMN_PATH, 16), "src/a…e_name.cpp");
    ck_assert_str_eq(fit("src/db/table.h > src/util/hash.h", COLUMN_PATH, 26), "table.h > hash.h");
    ck_assert_str_eq(fit("the file ends early", COLUMN_TEXT, 9), "the file…");
    ck_assert_str_eq(fit("日本語の名前", COLUMN_TEXT, 8), "日本語…");
}
END_TEST

START_TEST(any_text_fits_any_width)
{
    static const char *const pieces[] = {"<",  ">", "(",  ")",  "/",  "operator",
                                         "->", "'", "ab", "::", "語", "e\u0301"};
    static const enum column_type types[] = {COLUMN_NAME, COLUMN_PATH, COLUMN_TEXT};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct buffer text = {0};
        for (uint64_t left = random_below(&seed, 60); left > 0; left--)
            buffer_add_text(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        const size_t width = 1 + random_below(&seed, 50);
        const char *result = fit(buffer_text(&text), types[round % 3], width);
        ck_assert_msg(visible_width(slice_of(result)) <= width && visible_line(&scratch, result) == result,
                      "'%s' in %zu columns became '%s'", text.items, width, result);
        free(text.items);
    }
}
END_TEST

START_TEST(megabyte_names_are_quick)
{
    static const char *const shapes[][2] = {{"A<", ">"}, {"<", ")"}, {"f(", ">"}, {"a/", "A<int, int>"}};
    const int64_t start_us = cpu_time_us();
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct buffer name = {0};
        for (int piece = 0; piece < 1000000; piece++)
            buffer_add_text(&name, shapes[i][piece >= 500000]);
        ck_assert_uint_le(visible_width(slice_of(fit(buffer_text(&name), COLUMN_NAME, 80))), 80);
        free(name.items);
    }
    /* Quadratic work would take many minutes. */
    ck_assert_int_lt(cpu_time_us() - start_us, 20000000);
}
END_TEST

SUITE("client shorten", a_name_loses_its_least_telling_parts_first, only_real_brackets_count,
      a_path_loses_its_middle_and_text_its_end, any_text_fits_any_width, megabyte_names_are_quick)
