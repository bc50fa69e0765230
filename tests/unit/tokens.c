#include "formats/tokens.h"
#include "support/suite.h"

/* Each token as LINE:TEXT, with its directive in front. */
static const char *list_tokens(const char *text)
{
    struct buffer list = {0};
    struct tokens tokens = tokens_begin(text);
    for (struct token token; tokens_next(&tokens, &token);)
        buffer_format(&list, "%.*s%u:%.*s ", (int)token.directive.length, token.directive.bytes, token.line,
                      (int)token.text.length, token.text.bytes);
    return arena_adopt(&scratch, buffer_text(&list));
}

START_TEST(comments_and_literals_are_left_out)
{
    ck_assert_str_eq(list_tokens("a /* {\n */ \"\\\"{\" '{' 1'0 // {\nR\"x(\n)\")x\" }"),
                     "1:a 2:1'0 3:R 4:} ");
}
END_TEST

START_TEST(a_directive_ends_with_its_last_continued_line)
{
    ck_assert_str_eq(list_tokens(" # if \\\r\nA\nb # c\n#error can't\nd"),
                     "if1:if if2:A 3:b 3:# 3:c error4:error error4:can 5:d ");
}
END_TEST

START_TEST(text_may_end_anywhere)
{
    static const char text[] = "#if A /* b */ \\\n\"c\\\"\" R\"d(e)d\" 'f' // g";
    for (size_t length = 0; length < sizeof text; length++) {
        char *part = strndup(text, length); /* So that a sanitizer sees a read past its end. */
        ck_assert_ptr_null(strchr(list_tokens(part), 'e'));
        free(part);
    }
}
END_TEST

SUITE("tokens", comments_and_literals_are_left_out, a_directive_ends_with_its_last_continued_line,
      text_may_end_anywhere)
