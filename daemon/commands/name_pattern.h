/* A name that a user typed, or pasted from any of our output: whole, in part, or shortened with an ellipsis.
 */
#pragma once

#include "buildtally/text.h"

/* From worst to best. */
enum name_fit {
    FIT_NONE,
    FIT_PART,
    FIT_END,       /* The end of a path, or a function's name without its return type and parameters. */
    FIT_SHORTENED, /* The whole name, but for what an ellipsis stands for. */
    FIT_WHOLE,
};

struct name_pattern {
    const char *typed;
    struct strings pieces; /* What stands around the ellipses. There is at least one, and any may be empty. */
    struct strings words;  /* Every name that fits has these, however it is spelled. */
    const char *longest_word; /* NULL if there is none. */
    bool is_file;
    bool is_include;     /* It is `<name>` or `"name"`, which fits only the end of a path. */
    bool may_be_spelled; /* It may fit only the short spelling of a C++ name, as `std::string` does. */
};

/* All belongs to `arena`. In each of these, `…` and `...` stand for anything. */
struct name_pattern name_pattern_of_text(const char *typed, struct arena *arena);
/* Also takes `#include <name>`, FILE:LINE, and the last file of a chain such as `a.h > b.h`. */
struct name_pattern name_pattern_of_file(const char *typed, struct arena *arena);
/* Also takes a mangled symbol, the short spelling, and `<$>` for any template arguments. */
struct name_pattern name_pattern_of_code(const char *typed, struct arena *arena);

enum name_fit name_pattern_fit(const struct name_pattern *pattern, const char *name);

static inline bool name_pattern_is_shortened(const struct name_pattern *pattern)
{
    return pattern->pieces.count > 1;
}
