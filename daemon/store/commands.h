/* The commands that `run` has recorded, one for each unit. */
#pragma once

#include "store/store.h"

struct stored_command {
    const char *directory, *source;
    struct strings arguments;
};

/* The command lasts for the visit. */
typedef void (*command_visitor)(void *context, const struct stored_command *command);

void store_put_command(struct store *store, int64_t unit, const struct stored_command *command);
/* Those of the units that count in the current state. */
void store_visit_commands(struct store *store, command_visitor visit, void *context);
