/* Finding names by a part that a user typed, or pasted from a table. */
#pragma once

#include "commands/database.h"

/* As database_visit_names(), but `part` may also be spelled as tables spell it, with `std::string` and no
 * default template arguments. The visitor gets the spelling that holds it. */
void name_search(const struct database *database, enum span_kind kind, enum grouping grouping,
                 const struct ids *ids, const char *part, text_visitor visit, void *context);
