#include "commands/views/output.h"

#include "buildtally/file.h"
#include "commands/coverage.h"

#include <stdarg.h>

/* An empty file would look like a result, so the remarks of an empty answer become an error. */
static bool fail_with_remarks(struct query *query)
{
    for (size_t i = 0; i < query->reply->blocks.count; i++) {
        const struct block *block = &query->reply->blocks.items[i];
        if (block->kind == BLOCK_NOTE)
            error_set(query->err, ERROR_MISSING, "there is nothing to write: %s", block->text);
        else if (block->kind == BLOCK_HINT)
            error_hint(query->err, "%s", block->text);
    }
    return false;
}

FILE *output_open(struct query *query, struct selection_options wanted, struct selection *selection)
{
    const bool ok = selection_make(query, wanted, selection) &&
                    (!coverage_explain_empty(query, selection) || fail_with_remarks(query));
    return ok ? query_open_output(query) : NULL;
}

const char *output_title(struct query *query, const struct selection *selection)
{
    const struct roots *roots = &selection->database->layout.roots;
    const char *root = roots->source ? roots->source : roots->build;
    const char *glob = selection->filter.glob;
    const char *target = selection->filter.target;
    return arena_format(query->arena, "%s%s%s%s%s%s", root ? path_base(root) : "build", glob ? ", " : "",
                        glob ? glob : "", target ? ", target " : "", target ? target : "",
                        selection->description);
}

void output_put(FILE *output, const char *text)
{
    (void)fputs_unlocked(text, output);
}

void output_format(FILE *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(output, format, arguments);
    va_end(arguments);
}

void output_put_string(FILE *output, const char *text)
{
    struct buffer json = {0};
    json_append_text(&json, text);
    output_put(output, buffer_text(&json));
    free(json.items);
}
