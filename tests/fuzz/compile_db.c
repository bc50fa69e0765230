#include "fuzz.h"

#include "project/compile_db.h"

static void check_command(void *context, const struct compile_command *command)
{
    (void)context;
    require(command->directory && command->source && command->output && *command->trace && *command->flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {0};
    const struct slice json = {(const char *)data, size};
    require(compile_db_parse(json, check_command, NULL, &err) || text_starts(err.message, "line "));
    return 0;
}
