/* Format versions. */
#pragma once

#include "store/store.h"

/* The scripts of schema/, in order, ended by NULL. Script N takes a database from version N - 1 to N. */
extern const char *const store_migrations[];

/* Whether a buildtally database, or an empty file, lacks some of `migrations`. Any other file, and a database
 * from a newer release, is a failure. Writes nothing. */
bool store_is_outdated(struct store *store, const char *const *migrations);
/* Runs the missing migrations and recreates the views, all in one transaction. */
bool store_migrate(struct store *store, const char *const *migrations, struct error *err);
