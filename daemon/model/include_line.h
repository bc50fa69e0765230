/* One #include line of a file. */
#pragma once

#include "buildtally/text.h"

struct include_line {
    uint32_t line;
    bool is_next;          /* #include_next */
    bool is_conditional;   /* Inside an #if other than the file's guard, so it may not have been reached. */
    struct slice spelling; /* With its quotes or angle brackets. */
    struct slice name;     /* Without them. */
};
