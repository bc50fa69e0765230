/* The members of a unity build: sources that are no unit themselves, because a unit includes them. */
#pragma once

#include "commands/query.h"

struct unity_member {
    size_t unit; /* A position among the entries. */
    const char *name;
};

struct unity_members {
    struct unity_member *items;
    size_t count, capacity;
};

struct unity_search {
    const struct state_entries *entries; /* Those of a whole selection. */
    const bool *skips;                   /* By position: the units not to look into. NULL for none. */
    bool (*accepts)(const void *context, const char *name); /* NULL for every member. */
    const void *context;
};

/* In the order of their units. The result belongs to the query. */
struct unity_members unity_find_members(const struct query *query, const struct database *database,
                                        const struct unity_search *wanted);
/* Adds the table `members`, unless there are none. */
void unity_add_table(struct query *query, const struct state_entries *entries,
                     const struct unity_members *members, int64_t limit);
