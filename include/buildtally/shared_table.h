/* A list of keys and values in memory, which other processes reach by a path in /proc. It ends with the
 * process that made it, so it leaves no file behind, and whoever outlives that process can tell. */
#pragma once

#include "buildtally/text.h"

/* Both return a descriptor, or -1. Opening fails for NULL, and once the table has ended. */
int shared_table_create(void);
int shared_table_open(const char *path);
/* For the process that made it. */
const char *shared_table_path(int table, struct arena *arena);

/* A key may have several values. Any number of threads and processes may add at once. */
bool shared_table_add(int table, const char *key, const char *value);
/* In the order in which they were added, and followed by NULL. */
struct strings shared_table_values(int table, const char *key, struct arena *arena);
/* The first value, or NULL. */
const char *shared_table_get(int table, const char *key, struct arena *arena);
