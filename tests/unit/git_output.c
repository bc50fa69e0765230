#include "formats/git_output.h"
#include "support/suite.h"

static int64_t moved_us(const char *second)
{
    char *text = arena_string(&scratch,
                              arena_format(&scratch, "1a2b|Fix|HEAD -> main|HEAD@{%s}|commit: Fix|", second));
    struct git_fields fields = {text, text + strlen(text)};
    struct git_moves moves = {0};
    const char *branch = NULL;
    for (char *at = text; at < fields.end; at++)
        if (*at == '|')
            *at = '\0';
    git_parse_moves(&fields, &moves, &branch, &scratch);
    arena_adopt(&scratch, moves.items);
    ck_assert_uint_eq(moves.count, 1);
    ck_assert_str_eq(branch, "main");
    return moves.items[0].moved_us;
}

START_TEST(a_move_with_an_impossible_date_has_none)
{
    ck_assert_int_eq(moved_us("1700000000"), INT64_C(1700000000000000));
    ck_assert_int_eq(moved_us("33333333333333333333333333"), 0);
    ck_assert_int_eq(moved_us("-9223372036854775807"), 0);
}
END_TEST

SUITE("git's output", a_move_with_an_impossible_date_has_none)
