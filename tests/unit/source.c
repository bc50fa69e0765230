#include "formats/source.h"
#include "support/suite.h"

/* Each case is a text and its list. */
static void assert_lists(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct buffer list = {0};
        source_list_includes(cases[i][0], &list);
        ck_assert_str_eq(buffer_text(&list), cases[i][1]);
        free(list.items);
    }
}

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
    assert_lists(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(only_what_the_preprocessor_takes_for_a_directive_is_listed)
{
    static const char *const cases[][2] = {
        {"#include \"b\" /* was:\n#include <a>\n*/\n#include <c>\n", "1 0 \"b\"\n4 0 <c>\n"},
        {"s = u8R\"x(\n#include <a>\n)\"\n#include <b>\n)x\";\n#include <c>\n", "6 0 <c>\n"},
        {"s = \"/*\", c = '\"', t = BAR\"(\";\n#include <a>\n", "2 0 <a>\n"},
        {"n = 0xff'ff'ff + 1'0'0; /*\n#include <a>\n*/ n = 1'0; /*\n#include <b>\n*/", ""},
        {"// so \\\r\n#include <a>\n#define S(include) \\\n#include <b>\n#include <c>\n", "5 0 <c>\n"},
        {"/* a\n*/ # /* b */ include /* c */ \\\n <a>\n#include <b>", "2 0 <a>\n4 0 <b>\n"},
        {"#error don't\n#include <a>\n/*/\n#include <b>\n*/", "2 0 <a>\n"},
        {"#if 0\n#if A\n#else\n#include <a>\n#endif\n#include <b>\n#else\n#include <c>\n#endif\n",
         "8 2 <c>\n"},
        {"#if 0 || A\n#include <a>\n#endif\n", "2 2 <a>\n"}};
    assert_lists(cases, COUNT_OF(cases));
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

SUITE("source", only_what_the_preprocessor_takes_for_a_directive_is_listed,
      includes_are_listed_outside_comments, only_a_condition_that_defines_its_own_macro_is_a_guard,
      a_long_line_takes_time_in_proportion)
