/* Which sources a failed build's messages blame. */
#pragma once

#include "fix/proof.h"

/* Appends at least one objection. `originals` are the objects of the project without changes. */
void diagnostics_blame(const struct tree *tree, const struct objects *originals, const char *output,
                       struct objections *objections);
/* Its reason in a few words, for a comment in the patch. */
const char *objection_in_brief(const struct objection *objection);
