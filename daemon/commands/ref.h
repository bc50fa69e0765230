/* What a REF names: `@N`, a label, an exported database or a git revision. */
#pragma once

#include "commands/query.h"
#include "store/builds.h"

struct ref {
    struct database *database;
    struct build build; /* The state is the one that this build left. */
};

bool ref_resolve(struct query *query, const char *text, struct ref *ref);
/* The newest listed build up to `newest`; its id is 0 when there is none. */
struct ref ref_latest(struct query *query, struct database *database, int64_t newest);
/* Such as "@12 (3f9a2c1)". */
const char *ref_describe(const struct query *query, const struct ref *ref);
