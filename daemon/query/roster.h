/* The members of a state with their names. Reading ten thousand takes longer than a whole answer should, so
 * the current state's are remembered until the database changes. */
#pragma once

#include "store/compiles.h"

/* Safe on any thread. */
struct roster;

struct roster *roster_create(void);
void roster_forget(struct roster *roster);
void roster_destroy(struct roster *roster);
struct members roster_members(struct roster *roster, struct store *store, enum member_source source,
                              int64_t when, const char *build_prefix, struct arena *arena);
void roster_name_members(struct members *members, const char *build_prefix, struct arena *arena);
