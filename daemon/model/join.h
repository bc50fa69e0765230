/* Makes one compile of the traces of one step, such as a module interface's two jobs. */
#pragma once

#include "model/compile.h"

/* The values of a joined compile. Release them with joined_spans_release(). */
struct joined_spans {
    struct buffer values[SPAN_KIND_COUNT];
};

/* Adds `part` to `compile` and `packed`, which then points into `spans`. The jobs are laid end to end, the
 * part first. */
void compile_join(struct compile *compile, struct packed *packed, const struct compile *part,
                  const struct packed *part_packed, struct joined_spans *spans);
void joined_spans_release(struct joined_spans *spans);
