/* A cause in words. */
#pragma once

#include "analysis/diff/cause.h"

extern const char *const cause_kind_names[CAUSE_KIND_COUNT];

/* Its name, or for one that has none a placeholder in parentheses. */
const char *cause_name(const struct cause *cause);
/* With the line where that is known, as in "inc/dll.h:12". May be NULL. */
const char *cause_via(const struct cause *cause, struct arena *arena);
/* Such as "`inc/dll.h:12` now includes `<regex>`". */
const char *cause_describe(const struct cause *cause, struct arena *arena);
