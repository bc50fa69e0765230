/* Gives each name its number, storing those that are new, and makes the paths in names relative. */
#pragma once

#include "base/roots.h"
#include "formats/resolver.h"
#include "ingest/parse/parsed_trace.h"
#include "store/names.h"

/* Zero it, then set the first two fields. A span kind is read from the database when it is first needed. */
struct names {
    struct store *store;
    const struct roots *roots;

    struct map ids[SPAN_KIND_COUNT];
    uint32_t last_ids[SPAN_KIND_COUNT];
    bool is_loaded[SPAN_KIND_COUNT];
    struct new_names unstored[SPAN_KIND_COUNT]; /* Only while a trace is being numbered. */
    struct strings file_keys;                   /* By id. */
    struct arena arena;

    struct resolver resolver;
    struct map files_by_spelling;
};

/* For a name that has no path to resolve. */
uint32_t names_intern(struct names *names, enum span_kind kind, const char *name);
uint32_t names_file(struct names *names, struct place place, struct slice spelling);
/* "" for an id that names no file. */
const char *names_file_key(struct names *names, uint32_t file);
void names_number_trace(struct names *names, struct place place, struct parsed_trace *parsed);

/* Symbolic links may have changed, so resolve paths anew from here on. */
void names_forget_paths(struct names *names);
/* Rewrites the stored paths, which are relative to `old`, for the present roots. */
void names_reroot(struct names *names, const struct roots *old);
void names_release(struct names *names);
