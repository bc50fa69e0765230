#include "fix/proposal.h"

#include "trial/trial.h"

struct request request_for_command(const struct request *request, enum command_id command)
{
    struct request other = *request;
    other.command = command;
    other.argument_count = 0;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (id != OPTION_DIRECTORY && (id != OPTION_SOURCE_ROOT || !command_has(&commands[command], id)))
            other.options[id] = NULL;
    return other;
}

static char *text_of(const struct table *rows, size_t row, const char *key, struct arena *arena)
{
    const struct cell cell = table_cell(rows, row, key);
    return cell.kind == CELL_TEXT ? arena_string(arena, cell.text) : NULL;
}

static struct strings lines_of(const struct table *rows, size_t row, const char *key, struct arena *arena)
{
    struct strings lines = {0};
    char *rest = text_of(rows, row, key, arena);
    for (const char *line = NULL; rest && (line = text_next_line(&rest));)
        VECTOR_PUSH(&lines, line);
    arena_adopt(arena, (void *)lines.items);
    return lines;
}

static struct proposal read_row(const struct table *rows, size_t row, struct arena *arena)
{
    const struct cell percent = table_cell(rows, row, "saving_percent");
    const char *plain = text_of(rows, row, "apply", arena);
    const char *with_own = text_of(rows, row, "apply_with_own", arena);
    const char *kind = text_of(rows, row, "kind", arena);
    const bool is_all_own = text_same(kind, "own_pch");
    return (struct proposal){.kind = is_all_own ? "pch" : kind,
                             .title = text_of(rows, row, "title", arena),
                             .apply = with_own ? with_own : plain,
                             .fallback = with_own && !is_all_own ? plain : NULL,
                             .header = text_of(rows, row, "header", arena),
                             .how = text_of(rows, row, "how", arena),
                             .targets = lines_of(rows, row, "targets", arena),
                             .lines = lines_of(rows, row, "lines", arena),
                             .exempt = lines_of(rows, row, "exempt", arena),
                             .percent = percent.kind == CELL_REAL ? percent.real : (double)percent.integer};
}

bool proposals_ask(const struct request *request, struct proposals *proposals, struct arena *arena,
                   struct error *err)
{
    struct request advise = request_for_command(request, COMMAND_ADVISE);
    struct reply reply = {0};
    advise.options[OPTION_LIMIT] = "0";
    const bool ok = trial_ask(&advise, &reply, err);
    const struct table *rows = ok ? reply_find_table(&reply, "rows") : NULL;
    *proposals = (struct proposals){0};
    for (size_t row = 0; rows && row < table_row_count(rows); row++)
        VECTOR_PUSH(proposals, read_row(rows, row, arena));
    arena_adopt(arena, proposals->items);
    reply_release(&reply);
    return ok;
}

struct place place_of(const char *text, struct arena *arena)
{
    const char *colon = strrchr(text, ':');
    return colon ? (struct place){arena_copy(arena, text, (size_t)(colon - text)),
                                  (uint32_t)strtoul(colon + 1, NULL, 10)}
                 : (struct place){text, 0};
}
