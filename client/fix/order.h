/* Which change to try next. */
#pragma once

#include "fix/search.h"

/* Best first by predicted saving, which is predicted anew after each change that is kept. */
bool try_changes_in_order(struct search *search, struct error *err);
