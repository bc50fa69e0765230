/* Finding a database's names by what a user typed. */
#pragma once

#include "commands/name_pattern.h"
#include "commands/query.h"

/* A path that was typed from the working directory, as tables show it. Any other text stays as it is. */
const char *name_from_path(const struct query *query, const struct database *database, const char *typed);
/* The pattern for the names of one span kind; SPAN_HEADER serves for any file. It belongs to the query. */
struct name_pattern name_pattern_for(const struct query *query, const struct database *database,
                                     enum span_kind kind, const char *typed);

typedef void (*fit_visitor)(void *context, uint32_t key, struct slice name, enum name_fit fit);
/* As database_visit_names(), over the names that fit. */
void name_search(const struct database *database, enum span_kind kind, enum grouping grouping,
                 const struct ids *ids, const struct name_pattern *pattern, fit_visitor visit, void *context);
