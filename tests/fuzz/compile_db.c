#include "fuzz.h"

#include "formats/command/replay.h"

static void check_command(void *context, const struct compile_command *command)
{
    struct arena arena = {0};
    struct strings words = {0};
    struct error err = {0};
    (void)context;
    require(replay_arguments(command, &words, &arena, &err) ? words.count > 1 : *err.message != '\0');
    arena_release(&arena);
    require(command->directory && command->source && command->output && *command->trace && *command->flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {0};
    const struct slice json = {(const char *)data, size};
    require(compile_db_parse(json, check_command, NULL, &err) || text_starts(err.message, "line "));
    return 0;
}
