/* The kinds of advice that `advise` lists. Texts belong to the query. */
#pragma once

#include "query/advice/includes.h"

enum advice_kind { ADVICE_PCH, ADVICE_INCLUDE, ADVICE_EXTERN, ADVICE_KIND_COUNT };

struct advice {
    enum advice_kind kind;
    const char *target;      /* NULL unless it is about one, or starts from one. */
    const char *name;        /* What it is about: a target, a line or a class. */
    int64_t saving_us;       /* The low end, where there is a range. */
    int64_t most_us;         /* The high end, or FIGURE_UNKNOWN. */
    int64_t units, scope_us; /* The units that it speeds up, and their time where it is known. */
    const char *title, *how, *apply;
};

struct advice_list {
    struct advice *items;
    size_t count, capacity;
};

/* Loads each selected unit into `graph` once, and adds it to `savings` on the way. */
void advise_precompiled_headers(struct advice_list *list, struct include_graph *graph,
                                const struct selection *selection, struct line_savings *savings);
void advise_extern_templates(struct advice_list *list, struct query *query, struct selection *selection);
