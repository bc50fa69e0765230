#include "draw/draw.h"
#include "draw/visible.h"
#include "support/suite.h"

#include <locale.h>

/* An escape sequence, a C1 control, a right-to-left override and a byte that is not UTF-8. */
#define HOSTILE                                                                                              \
    "\033[2J\xC2\x9B\xE2\x80"                                                                                \
    "\xAE\xE2\x80\xAC\xFF"
#define HOSTILE_SHOWN "\\x1b[2J\\u009b\\u202e\\u202c\\xff"

typedef void drawer(const struct canvas *, const struct reply *);

static const struct column columns[] = {
    {"total_us", "time", COLUMN_TIME}, {NULL, "share", COLUMN_SHARE}, {"units", "units", COLUMN_COUNT},
    {"peak", "memory", COLUMN_BYTES},  {"id", NULL, COLUMN_NUMBER},   {"name", "name", COLUMN_NAME},
};
static const struct canvas piped = {0};
static struct reply reply;

/* Releases the reply. */
static char *drawn(drawer *draw, struct canvas canvas)
{
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    char *text = NULL;
    size_t length = 0;
    canvas.stream = open_memstream(&text, &length);
    draw(&canvas, &reply);
    ck_assert_int_eq(fclose(canvas.stream), 0);
    reply_release(&reply);
    return arena_adopt(&scratch, text);
}

static void add_ranking(const char *key, const char *name)
{
    struct table *table = reply_table(&reply, key, NULL, columns, COUNT_OF(columns));
    table_row(table, (struct cell[]){cell_integer(1500000), cell_real(62.5), cell_integer(1200), cell_null(),
                                     cell_integer(INT64_MAX), cell_text(name)});
    table_row(table, (struct cell[]){cell_integer(900000), cell_real(37.5), cell_null(), cell_null(),
                                     cell_integer(2), cell_text("b")});
    table_footer(table, (struct cell[]){cell_integer(2400000), cell_integer(100), cell_null(), cell_null(),
                                        cell_null(), cell_text("total")});
}

static void add_only_cell(const char *text, enum column_type type)
{
    struct column *column = arena_alloc(&reply.arena, 1, sizeof *column);
    *column = (struct column){"k", "", type};
    table_row(reply_table(&reply, "rows", NULL, column, 1), (struct cell[]){cell_text(text)});
}

START_TEST(a_table_aligns_what_it_has_and_drops_what_it_lacks)
{
    add_ranking("rows", "a");
    ck_assert_str_eq(drawn(draw_text, piped), "  time   share             units  name\n"
                                              "1.50 s   62.5% ##########  1,200  a\n"
                                              "900 ms   37.5% ######          -  b\n"
                                              "2.40 s  100.0%                    total\n");
}
END_TEST

START_TEST(blocks_stand_one_blank_line_apart)
{
    reply_say(&reply, BLOCK_TITLE, "Title");
    reply_table(&reply, "empty", "Nothing", columns, COUNT_OF(columns));
    reply_say(&reply, BLOCK_NOTE, "elsewhere");
    add_only_cell("no heading", COLUMN_TEXT);
    reply_say(&reply, BLOCK_CODE, "a\n\n\tb\n");
    reply_say(&reply, BLOCK_TEXT, "run `x y`\nthen");
    ck_assert_str_eq(drawn(draw_text, piped), "Title\n\nno heading\n\n    a\n\n    \tb\n\nrun `x y`\nthen\n");
}
END_TEST

START_TEST(a_terminal_gets_colour_and_wrapped_text_with_whole_commands)
{
    reply_say(&reply, BLOCK_TITLE, "Title");
    reply_say(&reply, BLOCK_TEXT, "to see more, run `buildtally headers` now, or later");
    add_ranking("rows", "a");
    const char *text = drawn(draw_text, (struct canvas){.width = 24, .colour = true});
    ck_assert_contains(
        text, "\033[1mTitle\033[0m\n\nto see more, run\n\033[36mbuildtally headers\033[0m now,\nor later\n");
    ck_assert_contains(text, "\033[2m2.40 s");
}
END_TEST

START_TEST(tables_fit_every_width_and_bars_go_first)
{
    for (size_t width = 32; width < 120; width++) {
        add_ranking("rows",
                    "storage::日本語::Table<std::string, std::vector<int>>::insert(std::string const&)");
        char *text = drawn(draw_text, (struct canvas){.width = width, .unicode = true});
        ck_assert_int_eq(strstr(text, "█") != NULL, width >= 74);
        for (const char *line = text_next_line(&text); line; line = text_next_line(&text))
            ck_assert_uint_le(visible_width(slice_of(line)), width);
    }
}
END_TEST

START_TEST(a_row_with_too_many_figures_takes_more_lines)
{
    static const struct column many[] = {{"a", "first", COLUMN_TIME},
                                         {"b", "second", COLUMN_BYTES},
                                         {"c", "branch", COLUMN_TEXT},
                                         {"d", "third", COLUMN_COUNT},
                                         {"e", "name", COLUMN_PATH}};
    table_row(reply_table(&reply, "rows", NULL, many, COUNT_OF(many)),
              (struct cell[]){cell_integer(1500000), cell_integer(1), cell_text("feature/a-long-name"),
                              cell_integer(1200), cell_text("src/a.cpp")});
    ck_assert_str_eq(drawn(draw_text, (struct canvas){.width = 30}), " first  second\n"
                                                                     "  branch               third\n"
                                                                     "  name\n"
                                                                     "1.50 s     1 B\n"
                                                                     "  feature/a-long-name  1,200\n"
                                                                     "  src/a.cpp\n");
}
END_TEST

START_TEST(a_pipe_gets_whole_names_without_padding_to_them)
{
    enum { LENGTH = 1 << 20 };
    static const struct column pair[] = {{"a", "a", COLUMN_NAME}, {"b", "b", COLUMN_COUNT}};
    const char *name = memset(arena_alloc(&scratch, LENGTH + 1, 1), 'x', LENGTH);
    struct table *table = reply_table(&reply, "rows", NULL, pair, 2);
    table_row(table, (struct cell[]){cell_text(name), cell_integer(1)});
    table_row(table, (struct cell[]){cell_text("yy"), cell_integer(2)});
    ck_assert(text_same(drawn(draw_text, piped), arena_format(&scratch, "a   b\n%s  1\nyy  2\n", name)));
}
END_TEST

START_TEST(no_format_lets_control_characters_through)
{
    drawer *const drawers[] = {draw_text, draw_json, draw_csv, draw_markdown, draw_remarks};
    for (size_t i = 0; i < COUNT_OF(drawers); i++) {
        static const struct column column = {HOSTILE, HOSTILE, COLUMN_PATH};
        table_row(reply_table(&reply, HOSTILE, HOSTILE, &column, 1), (struct cell[]){cell_text(HOSTILE)});
        for (enum block_kind kind = BLOCK_TITLE; kind < BLOCK_KIND_COUNT; kind++)
            reply_say(&reply, kind, "%s `%s`", HOSTILE, HOSTILE);
        const char *text = drawn(drawers[i], piped);
        ck_assert_msg(!strpbrk(text, "\033\x9B\xAE\xFF"), "%s", text);
        ck_assert_contains(text, "\\u009b\\u202e");
    }
    add_only_cell(HOSTILE "\n", COLUMN_TEXT);
    ck_assert_str_eq(drawn(draw_text, piped), HOSTILE_SHOWN "\\n\n");
}
END_TEST

START_TEST(json_is_exact_with_a_line_for_each_row)
{
    reply.facts = cJSON_Parse("{\"rows\":2,\"nested\":{\"at_us\":[1800000000000000]},\"share\":0.5}");
    add_ranking("rows", "a");
    add_ranking(NULL, "only drawn");
    reply_table(&reply, "empty", NULL, columns, COUNT_OF(columns));
    reply_say(&reply, BLOCK_NOTE, "mind this");
    reply_say(&reply, BLOCK_HINT, "only for people");
    ck_assert_str_eq(
        drawn(draw_json, piped),
        "{\n  \"nested\": {\"at_us\":[1800000000000000]},\n  \"share\": 0.5,\n  \"rows\": [\n"
        "    {\"total_us\":1500000,\"units\":1200,\"peak\":null,\"id\":9223372036854775807,\"name\":\"a\"},\n"
        "    {\"total_us\":900000,\"units\":null,\"peak\":null,\"id\":2,\"name\":\"b\"}\n"
        "  ],\n  \"footers\": [\n"
        "    {\"total_us\":2400000,\"units\":null,\"peak\":null,\"id\":null,\"name\":\"total\"}\n"
        "  ],\n  \"empty\": [],\n  \"notes\": [\n    \"mind this\"\n  ]\n}\n");
    ck_assert_str_eq(drawn(draw_json, piped), "{}\n");
}
END_TEST

START_TEST(json_joins_tables_that_share_a_key)
{
    add_ranking("top", "a");
    add_ranking("top", "c");
    cJSON *json = cJSON_Parse(drawn(draw_json, piped));
    ck_assert_int_eq(cJSON_GetArraySize(json), 2);
    ck_assert_int_eq(cJSON_GetArraySize(cJSON_GetObjectItem(json, "top")), 4);
    ck_assert_int_eq(cJSON_GetArraySize(cJSON_GetObjectItem(json, "top_footers")), 2);
    cJSON_Delete(json);
}
END_TEST

START_TEST(csv_has_raw_rows_and_no_formulas)
{
    add_ranking("other", "a");
    add_ranking("rows", "=f(\"a\",\nb)");
    ck_assert_str_eq(drawn(draw_csv, piped), "total_us,units,peak,id,name\r\n"
                                             "1500000,1200,,9223372036854775807,\"'=f(\"\"a\"\",\nb)\"\r\n"
                                             "900000,,,2,b\r\n");
    reply.facts = cJSON_Parse("{\"delta_us\":-1800000000000000,\"name\":\"-x\",\"list\":[1,2]}");
    ck_assert_str_eq(drawn(draw_csv, piped), "delta_us,name,list\r\n-1800000000000000,'-x,\"[1,2]\"\r\n");
}
END_TEST

START_TEST(markdown_has_tables_titles_and_fences)
{
    reply_say(&reply, BLOCK_TITLE, "a_b");
    add_ranking("rows", "A<int>");
    reply_say(&reply, BLOCK_CODE, "```\n");
    ck_assert_str_eq(drawn(draw_markdown, piped),
                     "### a\\_b\n\n"
                     "| time | share | units | name |\n| --: | --: | --: | :-- |\n"
                     "| 1.50 s | 62.5% | 1,200 | `A<int>` |\n"
                     "| 900 ms | 37.5% | - | `b` |\n"
                     "| 2.40 s | 100.0% |  | total |\n\n"
                     "````\n```\n````\n");
}
END_TEST

START_TEST(no_text_breaks_out_into_markdown)
{
    static const char *const names[][2] = {
        {"operator||", "| `operator\\|\\|` |"},
        {"`a`` <b>", "| ``` `a`` <b> ``` |"},
        {"a\\|<b>", "| a\\\\\\|\\<b\\> |"},
        {"a\n<b>", "| `a\\n<b>` |"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        add_only_cell(names[i][0], COLUMN_NAME);
        ck_assert_contains(drawn(draw_markdown, piped), names[i][1]);
    }
    reply_say(&reply, BLOCK_TEXT, "- [x](http://a) @all `<b>``<i>`\n1. 2.5 s");
    ck_assert_str_eq(drawn(draw_markdown, piped),
                     "\\- \\[x\\](http\\://a) @&#8288;all `<b>`\\`\\<i\\>\\`  \n1\\. 2.5 s\n");
}
END_TEST

START_TEST(a_narrow_terminal_loses_no_word_of_a_sentence)
{
    static const struct column row[] = {
        {"a", "change", COLUMN_TIME}, {"b", "commit", COLUMN_TEXT}, {"c", "cause", COLUMN_TEXT}};
    static const char *const expected[] = {
        "change  commit  cause\n1.50 s  Fix it  `include/shop/money.h:4` now\n                includes "
        "`<regex>`\n",
        "change  commit\n  cause\n1.50 s  Fix it\n  `include/shop/money.h:4` now\n  includes `<regex>`\n"};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        table_row(reply_table(&reply, "rows", NULL, row, COUNT_OF(row)),
                  (struct cell[]){cell_integer(1500000), cell_text("Fix it"),
                                  cell_text("`include/shop/money.h:4` now includes `<regex>`")});
        ck_assert_str_eq(drawn(draw_text, (struct canvas){.width = i ? 32 : 48}), expected[i]);
    }
}
END_TEST

SUITE("client draw", a_table_aligns_what_it_has_and_drops_what_it_lacks, blocks_stand_one_blank_line_apart,
      a_terminal_gets_colour_and_wrapped_text_with_whole_commands, tables_fit_every_width_and_bars_go_first,
      a_row_with_too_many_figures_takes_more_lines, a_pipe_gets_whole_names_without_padding_to_them,
      no_format_lets_control_characters_through, json_is_exact_with_a_line_for_each_row,
      json_joins_tables_that_share_a_key, csv_has_raw_rows_and_no_formulas,
      markdown_has_tables_titles_and_fences, no_text_breaks_out_into_markdown,
      a_narrow_terminal_loses_no_word_of_a_sentence)
