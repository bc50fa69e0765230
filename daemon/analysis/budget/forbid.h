/* Finds the #include lines by which a rule's files reach the header that it forbids. */
#pragma once

#include "analysis/include_graph.h"
#include "model/budget.h"

/* It starts in the last of the rule's files on the way, as that line is the one to change. */
struct forbidden_chain {
    uint32_t file;
    uint32_t first,
        count; /* A range of `directives`; empty where no line shows how a source gets the header. */
};

/* For each file or directive: whether a pattern matches it, once that has been asked. */
struct match_cache {
    uint8_t *items;
    size_t count, capacity;
};

/* Zero it, then set the first two fields. */
struct forbid_search {
    const struct forbid_rule *rule;
    const char *build_prefix;

    bool has_files;                        /* Whether `from` matches any file that a unit reads. */
    VECTOR(struct forbidden_chain) chains; /* One for each first line. */
    struct ids directives;

    struct map first_lines;
    struct match_cache from_files, header_files, header_lines;
};

/* Takes the linked graph of each unit in turn. */
void forbid_search_add_unit(struct forbid_search *search, const struct include_graph *graph);
void forbid_search_release(struct forbid_search *search);
