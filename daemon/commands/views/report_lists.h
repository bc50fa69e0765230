/* The report's rankings of headers, templates and functions, and of their groups.
 *
 * A ranking that is too long keeps its slowest rows, and any other that a breakdown names. So the lists are
 * opened, then the breakdowns are made, and then the lists are written. */
#pragma once

#include "commands/costs/ranking.h"
#include "commands/views/report_blocks.h"

/* The first three are numbered as their span kinds are. */
enum list_id {
    LIST_HEADERS,
    LIST_TEMPLATES,
    LIST_FUNCTIONS,
    LIST_HEADERS_BY_DIRECTORY,
    LIST_TEMPLATES_BY_TEMPLATE,
    LIST_FUNCTIONS_BY_TEMPLATE,
    LIST_FUNCTIONS_BY_CLASS,
    LIST_COUNT
};

_Static_assert((int)LIST_FUNCTIONS == (int)SPAN_FUNCTION, "a span kind finds its list");

struct report_list {
    const char *id;
    struct rank_spec spec;
    struct answer answer;
    struct top_k all;       /* Every row, without its name. */
    const uint32_t *groups; /* By key; NULL in a list that is not of groups. */
    struct ids members;     /* By group: how many it has. */
    struct ids slowest;     /* The keys that are kept for their own sake. */
    VECTOR(bool) is_kept;   /* By key. */
};

static inline bool report_list_is_whole(const struct report_list *list)
{
    return (int64_t)list->slowest.count == list->all.ranking.count;
}

/* `limit` is that of -n, or 0. */
void report_lists_open(struct report_list lists[LIST_COUNT], const struct query *query,
                       struct selection *selection, int64_t limit);
void report_list_keep(struct report_list *list, uint32_t key);
/* Releases the lists. */
void report_lists_write(struct report_list lists[LIST_COUNT], struct selection *selection,
                        struct blocks *blocks);
