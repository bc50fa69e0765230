/* The client's own parsers: of its arguments, and of the names and prose that it shortens and escapes. */
#include "fuzz.h"

#include "arguments.h"
#include "draw/draw.h"

#include <locale.h>

static void parse_lines_as_arguments(char *text, struct arena *arena)
{
    struct strings words = {0};
    for (const char *line = NULL; (line = text_next_line(&text));)
        VECTOR_PUSH(&words, line);
    VECTOR_PUSH(&words, NULL);
    enum intent intent = INTENT_COMMAND;
    struct request request;
    struct error err = {0};
    require(arguments_parse(words.items, &intent, &request, arena, &err) || err.message[0]);
    free((void *)words.items);
}

/* Whatever the text, nothing that is drawn can steer a terminal, and JSON stays JSON. */
static void check_drawing(const struct reply *reply,
                          void (*draw)(const struct canvas *, const struct reply *), size_t width)
{
    char *text = NULL;
    size_t length = 0;
    const struct canvas canvas = {memory_checked(open_memstream(&text, &length)), width,
                                  .unicode = width % 2};
    draw(&canvas, reply);
    require(fclose(canvas.stream) == 0 && strlen(text) == length && !strpbrk(text, "\033\a\b"));
    const bool is_json = draw == draw_json || draw == draw_sarif;
    cJSON *json = is_json ? cJSON_Parse(text) : NULL;
    require(json || !is_json);
    cJSON_Delete(json);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct column columns[] = {
        {"a", "name", COLUMN_NAME}, {"b", "path", COLUMN_PATH}, {"c", "text", COLUMN_TEXT}};
    static void (*const drawers[])(const struct canvas *, const struct reply *) = {
        draw_text, draw_json, draw_csv, draw_markdown, draw_sarif, draw_gnu};
    struct reply reply = {0};
    char *text = fuzz_text(&reply.arena, data, size);
    require(setlocale(LC_CTYPE, "C.UTF-8"));
    table_row(reply_table(&reply, "rows", text, columns, COUNT_OF(columns)),
              (struct cell[]){cell_text(text), cell_text(text), cell_text(text)});
    reply_say(&reply, BLOCK_TEXT, "%s", text);
    reply_say(&reply, BLOCK_CODE, "%s", text);
    VECTOR_PUSH(&reply.findings, (struct finding){text, FINDING_ERROR, text, 1, text});
    for (size_t i = 0; i < COUNT_OF(drawers); i++)
        check_drawing(&reply, drawers[i], size % 131);
    parse_lines_as_arguments(text, &reply.arena);
    reply_release(&reply);
    return 0;
}
