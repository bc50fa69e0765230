/* Finds out how spans nest, which a trace does not record. */
#pragma once

#include "formats/trace/trace.h"

/* Gives each span its depth and puts parents before their children. Returns the number of levels. */
uint32_t tree_arrange(struct trace_tree *tree);
