/* Databases that leave the machine. Each is one file that needs nothing beside it, and holds no secret. */
#pragma once

#include "buildtally/privacy.h"
#include "store/store.h"

/* Writes the open snapshot to `path`. */
bool store_export(struct store *store, const char *path, struct user_home home, struct error *err);
/* Removes the secrets from a database after store_stand_alone(). Call it outside a transaction. */
void store_remove_secrets(struct store *store, struct user_home home);
/* From now on, paths that were in the exporter's home are read as if they were in `home`, which must last as
 * long as the store. They then compare with the paths of this machine. */
void store_read_home_as(struct store *store, struct user_home home);
