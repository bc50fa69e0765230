/* A budget: the rules of buildtally.json, each with its place in that file. */
#pragma once

#include "buildtally/text.h"

#define BUDGET_FILE "buildtally.json"

struct budget_pattern {
    const char *text;
    uint32_t line;
};

/* No file that matches `from` may reach the header. */
struct forbid_rule {
    const char *header; /* As written, such as `<regex>`. */
    const char *name;   /* Without quotes or angle brackets. */
    struct budget_pattern from;
    const char *why; /* May be NULL. */
};

enum limit_kind { LIMIT_TOTAL, LIMIT_EACH };

/* On the lines of code that the matching units read. An entry with both `total` and `each` is two limits. */
struct line_limit {
    struct budget_pattern in;
    enum limit_kind kind;
    int64_t most;
    uint32_t line;         /* Of the number. */
    size_t offset, length; /* Likewise, in bytes. */
};

/* A zeroed one has no rules. */
struct budget {
    VECTOR(struct forbid_rule) forbidden;
    VECTOR(struct line_limit) limits; /* In the file's order. */
};
