/* The kinds of `buildtally export` that have files of their own. */
#pragma once

#include "commands/query.h"

bool export_speedscope(struct query *query);
bool export_folded(struct query *query);
bool export_perfetto(struct query *query);
bool export_ndjson(struct query *query);
