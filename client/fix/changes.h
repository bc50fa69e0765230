/* The kinds of change. Each keeps what it can prove. */
#pragma once

#include "fix/search.h"

bool try_duplicate(struct search *search, const struct proposal *proposal, struct error *err);
bool try_include(struct search *search, const struct proposal *proposal, struct error *err);
/* All of them as one change, since no unit has two. */
bool try_precompiled_headers(struct search *search, const struct proposals *proposals, struct error *err);
bool try_unity(struct search *search, struct error *err);
