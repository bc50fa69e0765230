/* The kinds of change. Each tries what there is of its kind, and keeps what it can prove. */
#pragma once

#include "fix/search.h"

bool try_duplicates(struct search *search, struct error *err);
bool try_includes(struct search *search, struct error *err);
bool try_precompiled_headers(struct search *search, struct error *err);
bool try_unity(struct search *search, struct error *err);
