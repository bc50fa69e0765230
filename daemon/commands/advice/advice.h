/* The kinds of advice that `advise` lists. Texts belong to the query. */
#pragma once

#include "commands/advice/includes.h"
#include "commands/advice/outlines.h"
#include "commands/advice/step_loader.h"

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

struct advisor {
    struct query *query;
    struct selection *selection;
    struct steps steps;
    const int64_t *times_us; /* Of the selected units. */
    int64_t whole_us;        /* Their sum, which savings are shares of. */
    int64_t least_us;        /* A smaller saving is not worth a mention. */
    struct include_graph graph;
    struct outlines outlines;
    struct line_savings lines;
    bool knows_lines;
    struct advice_list list;
};

/* Loads each selected unit into the graph once, and adds it to `lines` on the way. */
void advise_precompiled_headers(struct advisor *advisor);
void advise_extern_templates(struct advisor *advisor);
/* Adds its facts and, where any peak is known, a paragraph. */
void advise_jobs(struct query *query, const struct selection *selection);
