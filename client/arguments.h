/* The command line, read by the command table. */
#pragma once

#include "buildtally/request.h"

enum intent { INTENT_COMMAND, INTENT_SHORT_HELP, INTENT_VERSION };

/* `words` follow the program's name and end with NULL; `request` points into them. For INTENT_COMMAND it
 * has passed request_check(), and --help has become the `help` command. */
bool arguments_parse(const char *const *words, enum intent *intent, struct request *request,
                     struct arena *arena, struct error *err);
