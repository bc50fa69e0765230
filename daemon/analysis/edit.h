/* Advice: a change to the project, with what it is predicted to save. */
#pragma once

#include "analysis/outline.h"
#include "analysis/target.h"
#include "model/compile.h"

enum edit_kind {
    EDIT_PCH,
    EDIT_OWN_PCH,
    EDIT_INCLUDE,
    EDIT_EXTERN_TEMPLATE,
    EDIT_DUPLICATE,
    EDIT_UNITY,
    EDIT_KIND_COUNT
};

struct saving {
    int64_t us;       /* The low end, where there is a range. */
    int64_t most_us;  /* The high end, or FIGURE_UNKNOWN. */
    int64_t units;    /* That it speeds up. */
    int64_t scope_us; /* Their time; 0 where it is not known. */
};

/* Give targets a precompiled header. */
struct pch_edit {
    const struct target *target; /* Builds it, and those in its chain of `next` reuse it. Each has a unit. */
    struct strings headers;      /* For between angle brackets, in an order in which they compile. */
    size_t earlier_count;        /* How many precompiled headers were proposed before it. */
    struct strings own_headers;  /* The keys of rarely edited ones that could follow, if a compile allows. */
    const char *unguarded;       /* The key of a header that must get a guard first, or NULL. */
};

/* Delete or replace an #include line. */
struct include_edit {
    uint32_t file, line;
    const char *key;                   /* Of the file. */
    const char *spelling;              /* Of the header, with its quotes or angle brackets. */
    const char *replacement;           /* NULL to delete the line. */
    const char *header;                /* Its key. */
    const struct include_edit *others; /* The lines that must go with it. */
    size_t other_count;
};

/* Give a static library the objects of a shared one that has the same sources. */
struct duplicate_edit {
    const struct target *borrower, *lender;
};

/* Instantiate a class template in one source, and declare it `extern` for the others. */
struct extern_edit {
    const char *name; /* With its arguments. */
    enum class_key class_key;
};

struct edit {
    enum edit_kind kind;
    struct saving saving;
    union {
        struct pch_edit pch;
        struct include_edit include;
        struct extern_edit extern_template;
        struct duplicate_edit duplicate;
    };
};

struct edit_list {
    struct edit *items;
    size_t count, capacity;
};

struct edit_limits {
    int64_t least_us; /* For the high end of a saving. */
    size_t most;
    size_t most_unsure; /* Of each kind that only a compiler can confirm, which is all but EDIT_PCH. */
};

/* Sorts by saving, and drops what exceeds the limits. */
void edit_list_keep_best(struct edit_list *list, struct edit_limits limits);
