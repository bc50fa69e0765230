#include "project/source.h"
#include "buildtally/format.h"
#include "support/suite.h"

START_TEST(includes_are_listed_outside_comments)
{
    struct buffer list = {0};
    ck_assert_int_eq(source_list_includes(read_text(fixture_path("sources/guarded.h")), &list), 7);
    ck_assert_str_eq(buffer_text(&list), "3 0 <vector>\n7 3 \"b/c.h\"\n");
    free(list.items);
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
    const int64_t began_us = clock_steady_us();
    ck_assert_int_eq(source_list_includes(buffer_text(&text), &list), 1);
    ck_assert_int_lt(clock_steady_us() - began_us, 5000000);
    free(text.items);
}
END_TEST

SUITE("source", includes_are_listed_outside_comments, a_long_line_takes_time_in_proportion)
