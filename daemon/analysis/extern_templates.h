/* Class templates whose members many units instantiate alike. */
#pragma once

#include "analysis/edit.h"
#include "analysis/top_k.h"

/* The rankings are by class: of instantiation, and of back-end time. The edits keep their names. */
void extern_templates_propose(const struct ranking *instantiated, const struct ranking *emitted,
                              const struct outlines *outlines, struct edit_list *edits);
