/* A file with one content. */
#pragma once

#include "buildtally/text.h"

enum { HASH_UNKNOWN = 0 };

struct version {
    uint32_t file; /* A SPAN_HEADER name. */
    int64_t hash;
    int64_t lines;
    const char *includes; /* As formats/source.h writes them. */
};
