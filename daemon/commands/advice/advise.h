/* The answer of `advise`, which the report holds too. */
#pragma once

#include "commands/listing.h"
#include "commands/selection.h"

bool advise_reply(struct query *query, struct selection *selection, struct row_options rows);
