/* The inputs of compiles: file versions, and sets of them. */
#pragma once

#include "model/version.h"
#include "store/store.h"

/* Stores it if it is new, and returns its number. */
uint32_t store_intern_version(struct store *store, const struct version *version);
bool store_version(struct store *store, uint32_t id, struct version *version, struct arena *arena);
/* 0 for a version that is not known. */
uint32_t store_version_file(struct store *store, uint32_t id);
/* The file of each version, by its number. The array belongs to `arena`. */
struct ids store_version_files(struct store *store, struct arena *arena);
/* The result belongs to `arena`. */
struct version_files store_load_version_files(struct store *store, struct arena *arena);

void store_add_users(struct store *store, uint32_t version, int64_t change);
/* How many units of the current state depend on the file. */
int64_t store_dependents(struct store *store, uint32_t file);

struct version_use {
    uint32_t file; /* 0 for a number that no version has. */
    int32_t users; /* The units of the current state that depend on it. */
    bool has_hash;
};

/* By version. */
struct version_uses {
    struct version_use *items;
    size_t count, capacity;
};

/* Appends the versions that `uses` does not have yet. */
void store_read_version_uses(struct store *store, struct version_uses *uses);

typedef void (*version_visitor)(void *context, uint32_t id, int64_t hash, const char *key);
/* The versions of the files under the source root, from the number `first` on. */
void store_visit_source_versions(struct store *store, uint32_t first, version_visitor visit, void *context);
/* The versions that the current state depends on, under the source root or the build directory. */
void store_visit_versions_in_use(struct store *store, version_visitor visit, void *context);
/* Of those files, the ones that have a single version in the current state, even if its hash is unknown. */
void store_visit_settled_versions(struct store *store, version_visitor visit, void *context);
/* The hash of a git object's content, by a digest of its id; 0 when it has not been read. */
int64_t store_object_hash(struct store *store, int64_t object);
void store_put_object_hash(struct store *store, int64_t object, int64_t hash);

/* Stores the set, in order, if it is new. Returns its number, or 0 for an empty set. */
int64_t store_intern_set(struct store *store, const struct ids *versions);
/* Replaces `versions` with the set's. */
void store_set(struct store *store, int64_t id, struct ids *versions);
/* Replaces `files` with the file of each of the set's versions, in order; 0 for one that is not known. */
void store_set_files(struct store *store, const struct version_files *known, int64_t id, struct ids *files);
