#include "ingest/step/old_inputs.h"

#include "buildtally/file.h"
#include "store/versions.h"

/* A file of which some unit may have read an earlier version. */
struct input {
    uint32_t versions_in_use;
    uint32_t newest;    /* Its newest known version; 0 for none yet. */
    int64_t changed_us; /* By then it had that content. */
    bool is_from_disk;  /* So `changed_us` is the time of the edit itself. */
};

struct version_in_use {
    uint32_t file; /* 0 for a version that is not looked at. */
    bool has_hash;
};

struct search {
    struct step_facts *facts;
    int64_t oldest_us, cutoff_us; /* Only an edit between these can have been missed. */
    VECTOR(struct input) inputs;  /* By file. */
    VECTOR(struct version_in_use) versions;
    bool has_suspects;
    struct ids set;
};

static void check_disk(struct search *search, uint32_t file, const char *key)
{
    struct arena arena = {0};
    struct stat status;
    const struct roots *roots = &search->facts->units->files->layout.roots;
    const char *path = text_same(roots->origin, roots->build) ? roots_locate(roots, key, &arena) : NULL;
    const int64_t modified_us = path && file_signature(path, &status) ? file_mtime_ns(&status) / 1000 : 0;
    if (modified_us > search->oldest_us && modified_us <= search->cutoff_us)
        search->inputs.items[file] = (struct input){
            0, versions_of(search->facts->versions, file, search->cutoff_us), modified_us, true};
    arena_release(&arena);
}

static void take_version(void *context, uint32_t id, int64_t hash, const char *key)
{
    struct search *search = context;
    const uint32_t file = names_intern(search->facts->units->names, SPAN_HEADER, key);
    VECTOR_EXTEND(&search->inputs, (size_t)file + 1);
    VECTOR_EXTEND(&search->versions, (size_t)id + 1);
    search->versions.items[id] = (struct version_in_use){file, hash != HASH_UNKNOWN};
    if (!search->inputs.items[file].versions_in_use)
        check_disk(search, file, key);
    struct input *input = &search->inputs.items[file];
    search->has_suspects |= ++input->versions_in_use > 1 || (input->is_from_disk && input->newest != id);
}

/* NULL for a version of a file outside the project. */
static struct input *input_of(const struct search *search, uint32_t version)
{
    const uint32_t file = version < search->versions.count ? search->versions.items[version].file : 0;
    return file ? &search->inputs.items[file] : NULL;
}

static void find_newest_read(struct search *search, const struct compile *compile)
{
    store_set(search->facts->units->names->store, compile->inputs, &search->set);
    for (size_t i = 0; i < search->set.count; i++) {
        const uint32_t version = search->set.items[i];
        struct input *input = input_of(search, version);
        if (input && !input->is_from_disk && search->versions.items[version].has_hash &&
            compile->began_us > input->changed_us) {
            input->newest = version;
            input->changed_us = compile->began_us;
        }
    }
}

/* An object from a cache was made of files that are not known, so only its time can tell. */
static bool reads_old_input(struct search *search, const struct unit *unit)
{
    const bool is_carried_over = unit_is_carried_over(search->facts->units, unit);
    const int64_t made_us = is_carried_over ? unit->output_ns / 1000 : unit->counted.began_us;
    store_set(search->facts->units->names->store, unit->counted.inputs, &search->set);
    for (size_t i = 0; i < search->set.count; i++) {
        const uint32_t version = search->set.items[i];
        const struct input *input = input_of(search, version);
        if (input && input->newest != version && input->changed_us > made_us &&
            (input->is_from_disk || (!is_carried_over && search->versions.items[version].has_hash)))
            return true;
    }
    return false;
}

/* A build without compiles is dated when it is noticed, so the last output bounds it too. */
static void find_times(struct search *search, int64_t began_us)
{
    const struct units *units = search->facts->units;
    int64_t last_us = 0;
    search->oldest_us = INT64_MAX;
    for (size_t i = 0; i < units->count; i++) {
        const struct unit *unit = units->items[i];
        if (unit->counted.inputs)
            search->oldest_us = min_i64(search->oldest_us, unit->counted.began_us);
        last_us = max_i64(last_us, max_i64(unit->output_ns / 1000, unit->counted.began_us));
    }
    search->cutoff_us = min_i64(began_us, last_us);
}

bool old_inputs_mark(struct step_facts *facts, int64_t began_us)
{
    const struct units *units = facts->units;
    struct search search = {.facts = facts};
    bool has_changed = false;
    find_times(&search, began_us);
    store_visit_versions_in_use(units->names->store, take_version, &search);
    for (size_t i = 0; search.has_suspects && i < units->count; i++)
        find_newest_read(&search, &units->items[i]->counted);
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        const bool is_old = search.has_suspects && reads_old_input(&search, unit);
        has_changed |= is_old != unit->has_old_inputs;
        unit->has_old_inputs = is_old;
    }
    free(search.inputs.items);
    free(search.versions.items);
    free(search.set.items);
    return has_changed;
}
