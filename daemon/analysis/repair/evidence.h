/* What the traces of many units show about which header includes which. It stands in for #include lines that
 * are not known. */
#pragma once

#include "base/index.h"
#include "model/pack.h"

struct header_spans {
    struct span *items;
    size_t count, capacity;
};

/* A zeroed one is empty. */
struct nesting_evidence {
    struct header_spans firsts; /* The first span of each file in each unit. */
    struct map by_unit_and_file;
    struct ids files; /* All that have a span, each once. */
    struct index_table is_listed;
    uint32_t units;
};

struct nesting_votes {
    uint32_t inside; /* Units that read the inner file while the outer was open. */
    uint32_t after;  /* Units that read it only after the outer had ended, which therefore lacks it. */
};

void nesting_evidence_add(struct nesting_evidence *evidence, const struct header_spans *spans);
struct nesting_votes nesting_evidence_votes(const struct nesting_evidence *evidence, uint32_t outer,
                                            uint32_t inner);
void nesting_evidence_release(struct nesting_evidence *evidence);
