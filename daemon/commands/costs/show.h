/* show. */
#pragma once

#include "commands/listing.h"
#include "commands/selection.h"

/* Of a loaded selection. */
bool show_reply(struct query *query, struct selection *selection, const char *name, struct row_options rows);
