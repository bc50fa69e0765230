/* headers, templates, functions and passes. */
#pragma once

#include "commands/costs/ranking.h"
#include "commands/listing.h"

struct ranking_options {
    enum span_kind span_kind;
    enum grouping grouping;
    const char *pattern; /* May be NULL. */
    bool only_project;
    struct row_options rows;
};

/* `shown` becomes the rows of the table, unless it has the figures of added reports too. */
bool rankings_reply(struct query *query, struct selection *selection, const struct ranking_options *wanted,
                    struct ranking *shown);
/* The table of a ranking that is made already, and the reason if it is empty. */
void rankings_add_table(struct query *query, struct selection *selection, const struct rank_spec *spec,
                        const struct ranking *ranking);
/* For an answer that shows templates. It says nothing unless their figures come from samples. */
void rankings_note_estimates(struct query *query, const struct selection *selection);
