/* What the recorder must know of a command line, be it a driver's or a front end's. */
#pragma once

#include "buildtally/text.h"

struct call {
    struct strings given; /* As the build gave them. */
    struct strings words; /* With response files read, and with what -Xclang and -Wp hand on. */
    const char *problem;  /* Why not all words could be read, else NULL. */
    const char *output;   /* NULL without -o. */
    const char *source;   /* The first input that a front end reads, or NULL. */
    bool is_step;         /* It compiles or links, and does not only preprocess or print. */
    bool is_preprocessed; /* So its source includes nothing. */
    bool is_cl;           /* It has the options of Microsoft's compiler. */

    bool has_depfile_options;
    const char *depfile; /* What those write, or NULL. */
    bool has_trace_options;
    const char *trace; /* The same. */
};

/* `given` starts with the program. Paths stay as they were spelled. */
struct call call_read(struct strings given, struct arena *arena);
/* Whether a word starts with one of `prefixes`, which end with NULL. */
bool call_has_option(const struct call *call, const char *const *prefixes);
