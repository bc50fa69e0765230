#include "store/commands.h"

#include "store/sql.h"

void store_put_command(struct store *store, int64_t unit, const struct stored_command *command)
{
    struct buffer words = {0};
    for (size_t i = 0; i < command->arguments.count; i++)
        buffer_add(&words, command->arguments.items[i], strlen(command->arguments.items[i]) + 1);
    sql_run(store, SQL_PUT_COMMAND, NO_SPAN_KIND,
            VALUES(as_integer(unit), as_text(command->directory), as_text(command->source),
                   as_blob(buffer_slice(&words))));
    free(words.items);
}

void store_visit_commands(struct store *store, command_visitor visit, void *context)
{
    struct cursor rows = sql_select(store, SQL_COMMANDS, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&rows)) {
        struct arena arena = {0};
        struct stored_command command = {.directory = cursor_required_copy(&rows, &arena)};
        command.source = cursor_required_copy(&rows, &arena);
        const struct slice blob = cursor_blob(&rows);
        const char *words = arena_copy(&arena, blob.length ? blob.bytes : "", blob.length);
        for (size_t at = 0; at < blob.length; at += strlen(words + at) + 1)
            VECTOR_PUSH(&command.arguments, words + at);
        visit(context, &command);
        free((void *)command.arguments.items);
        arena_release(&arena);
    }
}
