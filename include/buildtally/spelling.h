/* C++ names as people write them: `std::map<std::string, int>`, without the standard library's inline
 * namespaces and default template arguments. */
#pragma once

#include "buildtally/reply.h"

/* Overwrites `out`. `text` may be a name, or prose that holds some. */
void spelling_shorten(const char *text, struct buffer *out);
/* The result is `text` itself, or belongs to `arena`. */
const char *spelling_of(const char *text, struct arena *arena);
/* The same for a cell that holds names; any other stays as it is. */
const char *spelling_of_cell(const char *text, enum column_type type, struct arena *arena);
/* For an answer that people will read. Lines to paste stay as they are. */
void spelling_apply(struct reply *reply);
