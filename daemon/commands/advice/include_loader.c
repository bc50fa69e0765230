#include "commands/advice/include_loader.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/dependencies.h"
#include "formats/source.h"
#include "store/compiles.h"
#include "store/names.h"
#include "store/versions.h"

static const struct included_file *load_file(struct include_loader *loader, uint32_t file)
{
    struct directives *directives = &loader->graph.directives;
    if (!directives_have_file(directives, file)) {
        directives_add_file(directives, file,
                            store_name(loader->database->store, SPAN_HEADER, file, loader->arena));
        loader->own_files += directives->files.items[file].is_own;
    }
    return &directives->files.items[file];
}

/* `text` is as source_list_includes() writes it. */
static struct loaded_lines add_lines(struct include_loader *loader, uint32_t file, const char *text)
{
    struct loaded_lines lines = {file, .is_loaded = true, .is_readable = true};
    load_file(loader, file);
    for (struct include_line include; source_next_include(&text, &include);)
        directives_add_line(&loader->graph.directives, &lines.list, file, &include);
    return lines;
}

bool include_loader_read_text(const struct include_loader *loader, const char *key, struct buffer *text)
{
    if (loader->database->reads_no_files)
        return false;
    const char *path = roots_locate(&loader->database->layout.roots, key, loader->arena);
    struct error ignored; /* Such files are counted, and answers say how many there are. */
    return path && !text_ends_any(key, ANY_OF(".pch", ".gch", ".pcm")) && file_read(path, 0, text, &ignored);
}

static struct loaded_lines read_lines(struct include_loader *loader, uint32_t file)
{
    const struct included_file known = *load_file(loader, file);
    struct loaded_lines lines = {file, .is_loaded = true};
    struct buffer content = {0};
    struct buffer list = {0};
    if (include_loader_read_text(loader, known.key, &content)) {
        source_list_includes(buffer_text(&content), &list);
        lines = add_lines(loader, file, buffer_text(&list));
    } else if (known.is_own && !loader->unreadable_own_files++) {
        loader->unreadable_example = known.key;
    }
    free(content.items);
    free(list.items);
    return lines;
}

struct loaded_lines include_loader_on_disk(struct include_loader *loader, uint32_t file)
{
    VECTOR_EXTEND(&loader->on_disk, (size_t)file + 1);
    if (!loader->on_disk.items[file].is_loaded)
        loader->on_disk.items[file] = read_lines(loader, file);
    return loader->on_disk.items[file];
}

/* The lines as they were compiled; where that was not recorded, as they are on disk. */
static const struct loaded_lines *lines_of_version(struct include_loader *loader, uint32_t version)
{
    if (version >= loader->by_version.count)
        VECTOR_EXTEND(&loader->by_version, (size_t)version + 1);
    struct loaded_lines *lines = &loader->by_version.items[version];
    if (!lines->is_loaded) {
        struct arena arena = {0};
        struct version stored;
        store_version(loader->database->store, version, &stored, &arena);
        *lines = stored.hash == HASH_UNKNOWN ? include_loader_on_disk(loader, stored.file)
                                             : add_lines(loader, stored.file, stored.includes);
        arena_release(&arena);
    }
    return lines;
}

static const char *directory_key(const struct roots *roots, const char *spelling, struct arena *arena)
{
    if (text_starts(spelling, "$SOURCE") && roots->source)
        spelling = arena_format(arena, "%s%s", roots->source, spelling + strlen("$SOURCE"));
    else if (text_starts(spelling, "$BUILD"))
        spelling = arena_format(arena, "%s%s", roots->origin, spelling + strlen("$BUILD"));
    return roots_key(roots, path_tidy(arena, path_join(arena, roots->origin, spelling)), arena);
}

/* Flags are stored without quotes, and without the source. So a word that is no option, response file or
 * absolute path continues the option before it, as `headers` does in `-I my headers`. */
static char *take_option(char **rest)
{
    char *option = *rest;
    char *end = strchr(option, ' ');
    while (end && !(end[1] && strchr("-@/", end[1]) && end[2] != ' '))
        end = strchr(end + 1, ' ');
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return option;
}

/* The directory that `option` names, or NULL. */
static const char *listed_directory(const char *option, char **rest)
{
    static const char *const names[] = {"-I", "-isystem", "-iquote"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!text_starts(option, names[i]))
            continue;
        const char *directory = option + strlen(names[i]);
        if (*directory)
            return directory + (*directory == ' ');
        return *rest ? take_option(rest) : NULL;
    }
    return NULL;
}

static void load_search_path(struct include_loader *loader, uint32_t flags)
{
    struct arena arena = {0};
    struct strings keys = {0};
    char *rest = arena_string(&arena, store_name(loader->database->store, SPAN_OTHER, flags, &arena));
    while (flags && rest) {
        const char *spelling = listed_directory(take_option(&rest), &rest);
        if (spelling)
            VECTOR_PUSH(&keys, directory_key(&loader->database->layout.roots, spelling, &arena));
    }
    search_path_use(&loader->graph.search, flags, &keys);
    free((void *)keys.items);
    arena_release(&arena);
}

/* -MMD leaves system headers out of the dependencies, so a span may bring a new file. */
static void load_spans(struct include_loader *loader, int64_t compile)
{
    struct store *store = loader->database->store;
    struct pack_reader reader = unpack_begin(SPAN_HEADER, store_spans(store, compile, SPAN_HEADER));
    for (struct span span; unpack_span(&reader, &span) && span.key && span.key <= loader->last_file;) {
        if (include_graph_find(&loader->graph, span.key) == NO_INDEX)
            include_graph_add_file(&loader->graph, span.key, include_loader_on_disk(loader, span.key).list);
        include_graph_add_span(&loader->graph, &span);
    }
    if (unpack_failed(&reader))
        store_report_damage(store);
}

static void load_nodes(struct include_loader *loader, const struct state_entry *unit)
{
    struct include_graph *graph = &loader->graph;
    include_graph_clear(graph);
    if (unit->compile.flags != graph->search.flags)
        load_search_path(loader, unit->compile.flags);
    store_set(loader->database->store, unit->compile.inputs, &loader->versions);
    for (size_t i = 0; i < loader->versions.count; i++) {
        const struct loaded_lines *lines = lines_of_version(loader, loader->versions.items[i]);
        include_graph_add_dependency(graph, lines->file, lines->list);
    }
    if (!graph->nodes.count)
        include_graph_add_file(graph, unit->source_id, include_loader_on_disk(loader, unit->source_id).list);
    load_spans(loader, unit->compile.id);
}

void include_loader_open(struct include_loader *loader, const struct database *database,
                         const struct state_entries *units, enum graph_use use, struct arena *arena)
{
    struct store *store = database->store;
    const uint32_t last_template = store_last_name(store, SPAN_TEMPLATE);
    *loader = (struct include_loader){database,
                                      units,
                                      use,
                                      arena,
                                      .graph.directives = directives_begin(arena),
                                      .last_file = store_last_name(store, SPAN_HEADER)};
    for (const struct state_entry *unit = units->items; unit < VECTOR_END(units); unit++) {
        load_nodes(loader, unit);
        include_graph_learn(&loader->graph);
        if (use == GRAPH_COSTS &&
            !include_costs_learn(&loader->costs, &loader->graph,
                                 store_spans(store, unit->compile.id, SPAN_TEMPLATE), last_template))
            store_report_damage(store);
    }
}

struct include_graph *include_loader_load(struct include_loader *loader, uint32_t unit)
{
    assert(unit < loader->units->count);
    load_nodes(loader, &loader->units->items[unit]);
    include_graph_link(&loader->graph);
    if (loader->use == GRAPH_COSTS)
        include_costs_price(&loader->costs, &loader->graph, unit);
    return &loader->graph;
}

void include_loader_close(struct include_loader *loader)
{
    include_graph_release(&loader->graph);
    include_costs_release(&loader->costs);
    free(loader->by_version.items);
    free(loader->on_disk.items);
    free(loader->versions.items);
}

bool include_loader_check(const struct include_loader *loader, struct reply *reply, struct error *err)
{
    const char *root = loader->database->layout.roots.source;
    if (!dependencies_check(loader->units, reply, err))
        return false;
    if (loader->unreadable_own_files == loader->own_files) {
        error_set(err, ERROR_MISSING,
                  "the #include lines are not known: that needs the sources, which were in '%s'",
                  root ? root : "?");
        return error_hint(err, "say where they are now with --source-root DIR");
    }
    if (loader->unreadable_own_files)
        reply_say(reply, BLOCK_NOTE,
                  "cannot read %s, such as '%s'; a line there may keep in a header that seems to go",
                  format_plural(loader->unreadable_own_files, "source file").text,
                  loader->unreadable_example);
    return true;
}
