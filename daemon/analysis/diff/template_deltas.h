/* Which templates a CAUSE_INSTANTIATION is about. Instantiations near clang's threshold come and go by
 * chance, so that is decided over all units together. */
#pragma once

#include "analysis/diff/cause.h"

/* By an instantiation's number, a bit for each side on which any unit had it. */
struct template_sides {
    struct ids bits;
};

void template_sides_add(struct template_sides *sides, const struct pair *pair);
/* Counts a delta as certain, however short, if three in four of its cause's units have it. */
void template_deltas_confirm(struct causes *causes, const struct template_sides *sides);
/* Once causes have their `delta_us`: drops the deltas that cannot name one, so that few need looking up. */
void template_deltas_keep_candidates(struct causes *causes, const struct template_sides *sides);
/* Names each cause after the template that changed most, if that explains over a tenth of it. */
void template_deltas_name_causes(struct causes *causes);
