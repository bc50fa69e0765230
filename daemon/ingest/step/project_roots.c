#include "ingest/step/project_roots.h"

#include "buildtally/file.h"
#include "ingest/project/source_root.h"
#include "store/names.h"

static void list_sources(struct units *units, struct strings *sources, struct arena *arena)
{
    for (size_t i = 0; i < units->files->commands.entries.count; i++) {
        const struct command_entry *entry = &units->files->commands.entries.items[i];
        VECTOR_PUSH(sources, resolver_path(&units->names->resolver, (struct place){entry->directory, false},
                                           entry->source, arena));
    }
    for (size_t i = 0; i < units->count && !units->files->top.listed_us; i++) {
        const struct stored_unit *unit = &units->items[i]->stored;
        if (!unit->source || units->items[i]->command || !unit_has_compile(units->items[i]))
            continue;
        const char *path =
            roots_expand(&units->files->layout.roots, names_file_key(units->names, unit->source), arena);
        /* A script's probes may have come from anywhere, and are gone. */
        if (unit->last_step == LAST_STEP_IN_TRACE || file_exists(path))
            VECTOR_PUSH(sources, path);
    }
}

static void list_headers(struct units *units, struct strings *headers, struct arena *arena)
{
    (void)names_file_key(units->names, 0); /* Loads the keys. */
    for (size_t i = 0; i < units->names->file_keys.count; i++) {
        const char *key = units->names->file_keys.items[i];
        if (key && !text_starts(key, "/usr/") && !text_starts(key, BUILD_MARK) && strstr(key, "inc"))
            VECTOR_PUSH(headers, roots_expand(&units->files->layout.roots, key, arena));
    }
}

/* A root that only became known, wider or narrower changes the keys of the same files. Any other change is
 * a move of the whole project, across which the keys must stay. */
static bool changes_keys(const struct roots *old, const struct roots *new)
{
    if (text_same(old->source, new->source) || !new->source)
        return false;
    return !old->source || (text_same(old->origin, new->origin) &&
                            (path_below(old->source, new->source) || path_below(new->source, old->source)));
}

/* Otherwise the next compile of each unit would seem to have other flags. */
static void reroot_flags(struct units *units, const struct roots *old, struct arena *arena)
{
    struct ids flags = {0};
    for (size_t i = 0; i < units->count; i++)
        if (units->items[i]->stored.compile.flags)
            VECTOR_PUSH(&flags, units->items[i]->stored.compile.flags);
    ids_sort_distinct(&flags, 0);
    for (size_t i = 0; i < flags.count; i++) {
        const char *text = store_name(units->names->store, SPAN_OTHER, flags.items[i], arena);
        const char *expanded = roots_expand_in_flags(old, text ? text : "", arena);
        store_put_name(units->names->store, SPAN_OTHER, flags.items[i],
                       slice_of(roots_mark_in_flags(&units->files->layout.roots, expanded, arena)));
    }
    free(flags.items);
}

void project_roots_update(struct units *units)
{
    struct arena arena = {0};
    struct layout *layout = &units->files->layout;
    const struct roots old = layout->roots;
    struct roots roots = old;
    struct root_clues clues = {.chosen = layout->chosen_root,
                               .cmake_source = units->files->commands.cmake_source};
    if (!clues.cmake_source) {
        list_sources(units, &clues.sources, &arena);
        list_headers(units, &clues.headers, &arena);
    }
    roots.origin = units->files->commands.origin;
    source_root_choose(&roots, &clues, &arena);
    build_files_set_text(units->files, &layout->roots.origin, roots.origin);
    build_files_set_text(units->files, &layout->roots.source, roots.source);
    build_files_set_text(units->files, &layout->roots.checkout, roots.checkout);
    if (changes_keys(&old, &layout->roots)) {
        names_reroot(units->names, &old);
        reroot_flags(units, &old, &arena);
    }
    if (old.origin != layout->roots.origin || old.source != layout->roots.source) {
        build_files_set_text(units->files, &layout->build_prefix, roots_build_prefix(&layout->roots, &arena));
        names_forget_paths(units->names);
        store_new_names_epoch(units->names->store);
    }
    units->has_new_sources = false;
    free(clues.sources.items);
    free((void *)clues.headers.items);
    arena_release(&arena);
}
