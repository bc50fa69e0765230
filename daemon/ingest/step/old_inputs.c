#include "ingest/step/old_inputs.h"

#include "buildtally/file.h"
#include "ingest/file_times.h"

/* A file of which some unit may have read an earlier version. */
struct input {
    uint32_t versions_in_use;
    uint32_t newest;    /* Its newest known version; 0 for none yet. */
    int64_t changed_us; /* By then it had that content. */
    bool is_from_disk;  /* So `changed_us` is the time of the edit itself. */
};

struct search {
    struct step_facts *facts;
    const struct version_uses *uses;
    int64_t oldest_us, cutoff_us; /* Only an edit between these can have been missed. */
    VECTOR(struct input) inputs;  /* By file. */
    int64_t unseen_uses;          /* Of replaced versions, by units that have not been looked at. */
    struct ids set;
};

/* NULL for a version of a file outside the project. */
static struct input *input_of(const struct search *search, uint32_t version)
{
    const uint32_t file = version < search->uses->count ? search->uses->items[version].file : 0;
    return file < search->inputs.count && search->inputs.items[file].versions_in_use
               ? &search->inputs.items[file]
               : NULL;
}

static void count_versions(struct search *search)
{
    for (const struct version_use *use = search->uses->items; use < VECTOR_END(search->uses); use++) {
        const char *key = use->users > 0 ? names_file_key(search->facts->units->names, use->file) : "";
        if (*key && !path_is_absolute(key)) {
            VECTOR_EXTEND(&search->inputs, (size_t)use->file + 1);
            search->inputs.items[use->file].versions_in_use++;
        }
    }
}

static void take_time(struct search *search, uint32_t file, int64_t written_us)
{
    struct input *input = &search->inputs.items[file];
    if (written_us > search->oldest_us && written_us <= search->cutoff_us)
        *input =
            (struct input){input->versions_in_use,
                           versions_of(search->facts->versions, file, search->cutoff_us), written_us, true};
}

/* The files that this build's compiles read have been looked at since it began. */
static void check_disk(struct search *search)
{
    const struct units *units = search->facts->units;
    struct file_times times = {0};
    struct ids unseen = {0};
    for (uint32_t file = 0; file < search->inputs.count; file++) {
        if (!search->inputs.items[file].versions_in_use)
            continue;
        const int64_t written_us = versions_seen_written_us(search->facts->versions, file, search->cutoff_us);
        if (written_us) {
            take_time(search, file, written_us);
        } else {
            VECTOR_PUSH(&times, (struct file_time){.key = names_file_key(units->names, file)});
            VECTOR_PUSH(&unseen, file);
        }
    }
    file_times_read(&times, &units->files->layout.roots);
    for (size_t i = 0; i < unseen.count; i++)
        take_time(search, unseen.items[i], times.items[i].written_ns / 1000);
    free(times.items);
    free(unseen.items);
}

/* Whether only the compiles can tell which of some file's versions is the newest. */
static bool has_undated_edit(const struct search *search)
{
    for (const struct input *input = search->inputs.items; input < VECTOR_END(&search->inputs); input++)
        if (input->versions_in_use > 1 && !input->is_from_disk)
            return true;
    return false;
}

/* NULL unless a newer version of its file is known. */
static const struct input *replaced_input(const struct search *search, uint32_t version)
{
    const struct input *input = input_of(search, version);
    return input && input->changed_us && input->newest != version ? input : NULL;
}

static int64_t count_replaced_uses(const struct search *search)
{
    int64_t count = 0;
    for (uint32_t version = 0; version < search->uses->count; version++)
        count += replaced_input(search, version) ? search->uses->items[version].users : 0;
    return count;
}

static void find_newest_read(struct search *search, const struct compile *compile)
{
    store_set(search->facts->units->names->store, compile->inputs, &search->set);
    for (size_t i = 0; i < search->set.count; i++) {
        const uint32_t version = search->set.items[i];
        struct input *input = input_of(search, version);
        if (input && !input->is_from_disk && search->uses->items[version].has_hash &&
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
    bool is_old = false;
    for (size_t i = 0; i < search->set.count; i++) {
        const uint32_t version = search->set.items[i];
        const struct input *input = replaced_input(search, version);
        search->unseen_uses -= input != NULL;
        is_old |= input && input->changed_us > made_us &&
                  (input->is_from_disk || (!is_carried_over && search->uses->items[version].has_hash));
    }
    return is_old;
}

/* The units that read a replaced version before come first, and mostly account for all its uses. */
static bool mark_units(struct search *search)
{
    const struct units *units = search->facts->units;
    VECTOR(struct unit *) others = {0};
    bool has_changed = false;
    search->unseen_uses = count_replaced_uses(search);
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        if (!unit->has_old_inputs)
            VECTOR_PUSH(&others, unit);
        else if (!(unit->has_old_inputs = reads_old_input(search, unit)))
            has_changed = true;
    }
    for (size_t i = 0; i < others.count && search->unseen_uses > 0; i++)
        has_changed |= others.items[i]->has_old_inputs = reads_old_input(search, others.items[i]);
    free((void *)others.items);
    return has_changed;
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

bool old_inputs_mark(struct step_facts *facts, const struct version_uses *uses, int64_t began_us)
{
    const struct units *units = facts->units;
    struct search search = {.facts = facts, .uses = uses};
    find_times(&search, began_us);
    count_versions(&search);
    /* The file times of a copy say nothing. */
    if (text_same(units->files->layout.roots.origin, units->files->layout.roots.build))
        check_disk(&search);
    const size_t readers = has_undated_edit(&search) ? units->count : 0;
    for (size_t i = 0; i < readers; i++)
        find_newest_read(&search, &units->items[i]->counted);
    const bool has_changed = mark_units(&search);
    free(search.inputs.items);
    free(search.set.items);
    return has_changed;
}
