#include "analysis/repair/evidence.h"

void nesting_evidence_add(struct nesting_evidence *evidence, const struct header_spans *spans)
{
    for (const struct span *span = spans->items; span < VECTOR_END(spans); span++) {
        const size_t next = evidence->firsts.count;
        if (index_intern(&evidence->by_unit_and_file, digest_pair(evidence->units, span->key), next) == next)
            VECTOR_PUSH(&evidence->firsts, *span);
        if (index_table_get(&evidence->is_listed, span->key) == NO_INDEX)
            VECTOR_PUSH(&evidence->files, span->key);
        index_table_put(&evidence->is_listed, span->key, 0);
    }
    evidence->units++;
}

static const struct span *first_span(const struct nesting_evidence *evidence, uint32_t unit, uint32_t file)
{
    const uint32_t position = index_get(&evidence->by_unit_and_file, digest_pair(unit, file));
    return position == NO_INDEX ? NULL : &evidence->firsts.items[position];
}

struct nesting_votes nesting_evidence_votes(const struct nesting_evidence *evidence, uint32_t outer,
                                            uint32_t inner)
{
    struct nesting_votes votes = {0};
    for (uint32_t unit = 0; unit < evidence->units; unit++) {
        const struct span *around = first_span(evidence, unit, outer);
        const struct span *within = around ? first_span(evidence, unit, inner) : NULL;
        if (!within || within->start_us < around->start_us)
            continue;
        if (within->start_us < around->start_us + around->duration_us)
            votes.inside++;
        else
            votes.after++;
    }
    return votes;
}

void nesting_evidence_release(struct nesting_evidence *evidence)
{
    free(evidence->firsts.items);
    free(evidence->files.items);
    free(evidence->is_listed.items);
    map_release(&evidence->by_unit_and_file);
}
