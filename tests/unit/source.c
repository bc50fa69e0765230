#include "formats/source.h"
#include "support/suite.h"

START_TEST(includes_are_listed_outside_comments)
{
    struct buffer list = {0};
    ck_assert_int_eq(source_list_includes(read_text(fixture_path("sources/guarded.h")), &list), 7);
    ck_assert_str_eq(buffer_text(&list), "3 0 <vector>\n7 3 \"b/c.h\"\n");
    free(list.items);
}
END_TEST

START_TEST(only_a_condition_that_defines_its_own_macro_is_a_guard)
{
    static const char *const cases[][2] = {
        {"#ifndef _WIN32\n#include <a>\n#endif\n#include <b>\n", "2 2 <a>\n4 0 <b>\n"},
        {"#pragma once\n#ifndef _WIN32\n#define _WIN32_X\n#include <a>\n#endif\n", "4 2 <a>\n"},
        {"#ifndef A\n#include <a>\n#endif\n#define A\n", "2 2 <a>\n"},
        {"#if !defined(A) && B\n#define A\n#include <a>\n#endif\n", "3 2 <a>\n"},
        {"#if ! defined ( A ) // Why.\n#define A\n#include <a>\n#endif\n", "3 0 <a>\n"},
        {"#ifndef A\n#include <a>\n#define A\n#endif", "2 0 <a>\n"},
        {"#ifndef A\n#define A\n#if B\n#else\n#endif\n#include <a>\n#else\n#include <b>\n#endif\n#include "
         "<c>\n",
         "6 0 <a>\n8 2 <b>\n10 0 <c>\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer list = {0};
        source_list_includes(cases[i][0], &list);
        ck_assert_str_eq(buffer_text(&list), cases[i][1]);
        free(list.items);
    }
}
END_TEST

/* Generated tables can be one line. */
START_TEST(a_long_line_takes_time_in_proportion)
{
    enum { DIVISIONS = 2000000 };
    struct buffer text = {0};
    struct buffer list = {0};
    for (int i = 0; i < DIVISIONS; i++)
        buffer_add_text(&text, "1/");
    const int64_t began_us = cpu_time_us();
    ck_assert_int_eq(source_list_includes(buffer_text(&text), &list), 1);
    ck_assert_int_lt(cpu_time_us() - began_us, 5000000);
    free(text.items);
}
END_TEST

SUITE("source", includes_are_listed_outside_comments, only_a_condition_that_defines_its_own_macro_is_a_guard,
      a_long_line_takes_time_in_proportion)
