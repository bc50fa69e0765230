/* Every command that the daemon answers. Each reads its options, loads, calls an analysis and words the
 * reply. */
#pragma once

#include "commands/query.h"

/* Opens the database, runs the command's handler, and closes all. A failure of a store is a failure of the
 * query, so a handler need check only those that it would act on. */
bool query_answer(struct query *query);

bool query_watch(struct query *query);
bool query_status(struct query *query);
bool query_summary(struct query *query);
bool query_units(struct query *query);
bool query_headers(struct query *query);
bool query_templates(struct query *query);
bool query_functions(struct query *query);
bool query_passes(struct query *query);
bool query_links(struct query *query);
bool query_show(struct query *query);
bool query_timeline(struct query *query);
bool query_advise(struct query *query);
bool query_includes(struct query *query);
bool query_try(struct query *query);
bool query_impact(struct query *query);
bool query_run(struct query *query);
bool query_log(struct query *query);
bool query_mark(struct query *query);
bool query_diff(struct query *query);
bool query_check(struct query *query);
bool query_trend(struct query *query);
bool query_gc(struct query *query);
bool query_live(struct query *query);
bool query_report(struct query *query);
bool query_sql(struct query *query);
bool query_add(struct query *query);
bool query_merge(struct query *query);
bool query_export(struct query *query);
