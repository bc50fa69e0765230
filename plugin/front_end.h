/* Tells which code the front end is working for, from the parser's hooks and from samples. */
#pragma once

#include "gcc.h"

namespace buildtally
{

void front_end_start(const char *plugin_name);
/* Writes its spans and returns when it ended. Later calls only return that. */
int64_t front_end_finish();

} // namespace buildtally
