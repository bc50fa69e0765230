#include "commands/history/cause_text.h"
#include "support/suite.h"

static const char *describe_function(const char *name)
{
    return cause_describe(&(struct cause){CAUSE_FUNCTION, name, "a.cpp", .delta_us = 1}, &scratch);
}

START_TEST(only_a_placeholder_loses_its_parentheses)
{
    ck_assert_str_eq(describe_function("(anonymous namespace)::f(int)"),
                     "`a.cpp` makes the back end slower on `(anonymous namespace)::f(int)`");
    ck_assert_str_eq(describe_function("("), "`a.cpp` makes the back end slower on `(`");
    ck_assert_str_eq(describe_function(NULL), "`a.cpp` makes the back end slower on many small functions");
}
END_TEST

SUITE("cause_text", only_a_placeholder_loses_its_parentheses)
