/* Puts right the header spans of clang 18 and earlier.
 *
 * On leaving a header, those versions end whichever span is on top. When a header ends with a declaration,
 * the parser is already in the next header as that declaration ends, so the spans' ends are swapped: the
 * first header's span takes in the next header, whose own span is cut short and mostly dropped. Still, each
 * span begins at the right time, and ends when some header ends. */
#pragma once

#include "analysis/repair/walk.h"

/* Replaces `spans`, which are in tree order, with those that clang 19 would have written, as far as they can
 * be known. The other arguments are as for walk_includes(). On failure, `spans` stay as they are. */
bool repair_header_spans(const struct include_graph *graph, const struct nesting_evidence *evidence,
                         struct header_spans *spans);
