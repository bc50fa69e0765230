/* Rankings of headers, templates, functions and passes as tables. */
#pragma once

#include "commands/costs/ranking.h"

enum rank_column {
    RANK_TOTAL,
    RANK_SHARE,
    RANK_SELF,
    RANK_WALL,
    RANK_COUNT,
    RANK_UNITS,
    RANK_EXTRA,
    RANK_NAME,
    RANK_COLUMN_COUNT
};

/* "header", "template" and so on. */
const char *ranking_noun(enum span_kind kind);
/* RANK_COLUMN_COUNT of them. */
const struct column *ranking_columns(enum span_kind kind);
/* What the rows are shares of. */
int64_t ranking_whole_us(struct query *query, struct selection *selection, enum span_kind kind);
void ranking_fill_cells(struct cell cells[RANK_COLUMN_COUNT], const struct rank_row *row, int64_t whole_us);
/* Adds the rows that are not shown, the time that no row has, and the total. The table starts with the
 * columns of a ranking, and ends with its name. */
void ranking_add_footers(struct query *query, struct table *table, const struct rank_spec *spec,
                         const struct ranking *ranking, int64_t whole_us);

/* The whole table of `buildtally headers` and the like. */
void ranking_table(struct query *query, struct selection *selection, const struct rank_spec *spec,
                   const struct ranking *ranking);
/* Only time, share and name, for an answer that has several tables. */
void ranking_brief(struct query *query, struct selection *selection, const struct rank_spec *spec,
                   const char *key, const char *title);
/* The brief table of headers, templates or functions, as `summary` has it. */
void ranking_top(struct query *query, struct selection *selection, enum span_kind kind, int64_t limit,
                 bool only_project);
