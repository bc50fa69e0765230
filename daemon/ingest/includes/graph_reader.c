#include "ingest/includes/graph_reader.h"

#include "buildtally/file.h"
#include "formats/source.h"
#include "model/language.h"
#include "store/compiles.h"
#include "store/names.h"
#include "store/versions.h"

static const struct included_file *load_file(struct graph_reader *reader, uint32_t file)
{
    struct directives *directives = &reader->graph->directives;
    if (!directives_have_file(directives, file)) {
        directives_add_file(directives, file, store_name(reader->store, SPAN_HEADER, file, reader->arena));
        reader->own_files += directives->files.items[file].is_own;
    }
    return &directives->files.items[file];
}

/* `text` is as source_list_includes() writes it. */
static struct loaded_lines add_lines(struct graph_reader *reader, uint32_t file, const char *text,
                                     int64_t code_lines)
{
    struct loaded_lines lines = {file, {.is_known = true, .code_lines = code_lines}, true, true};
    load_file(reader, file);
    for (struct include_line include; source_next_include(&text, &include);)
        directives_add_line(&reader->graph->directives, &lines.list, file, &include);
    return lines;
}

bool graph_reader_read_text(const struct graph_reader *reader, const char *key, struct buffer *text)
{
    struct arena arena = {0};
    const char *path = reader->reads_no_files ? NULL : roots_locate(reader->roots, key, &arena);
    struct error ignored; /* Such files are counted, and answers say how many there are. */
    const bool is_read =
        path && !text_ends_any(key, ANY_OF(".pch", ".gch", ".pcm")) && file_read(path, 0, text, &ignored);
    arena_release(&arena);
    return is_read;
}

static struct loaded_lines read_lines(struct graph_reader *reader, uint32_t file)
{
    const struct included_file known = *load_file(reader, file);
    struct loaded_lines lines = {file, .is_loaded = true};
    struct buffer content = {0};
    struct buffer list = {0};
    if (graph_reader_read_text(reader, known.key, &content)) {
        const int64_t code_lines = source_list_includes(buffer_text(&content), &list);
        lines = add_lines(reader, file, buffer_text(&list), code_lines);
    } else if (known.is_own && !reader->unreadable_own_files++) {
        reader->unreadable_example = known.key;
    }
    free(content.items);
    free(list.items);
    return lines;
}

struct loaded_lines graph_reader_on_disk(struct graph_reader *reader, uint32_t file)
{
    VECTOR_EXTEND(&reader->on_disk, (size_t)file + 1);
    if (!reader->on_disk.items[file].is_loaded)
        reader->on_disk.items[file] = read_lines(reader, file);
    return reader->on_disk.items[file];
}

/* The lines as they were compiled; where that was not recorded, as they are on disk. */
static const struct loaded_lines *lines_of_version(struct graph_reader *reader, uint32_t version)
{
    if (version >= reader->by_version.count)
        VECTOR_EXTEND(&reader->by_version, (size_t)version + 1);
    struct loaded_lines *lines = &reader->by_version.items[version];
    if (!lines->is_loaded) {
        struct arena arena = {0};
        struct version stored;
        store_version(reader->store, version, &stored, &arena);
        *lines = stored.hash == HASH_UNKNOWN ? graph_reader_on_disk(reader, stored.file)
                                             : add_lines(reader, stored.file, stored.includes, stored.lines);
        arena_release(&arena);
    }
    return lines;
}

static const char *key_of(const struct roots *roots, const char *spelling, struct arena *arena)
{
    if (text_starts(spelling, "$SOURCE") && roots->source)
        spelling = arena_format(arena, "%s%s", roots->source, spelling + strlen("$SOURCE"));
    else if (text_starts(spelling, "$BUILD"))
        spelling = arena_format(arena, "%s%s", roots->origin, spelling + strlen("$BUILD"));
    return roots_key(roots, path_tidy(arena, path_join(arena, roots->origin, spelling)), arena);
}

static void load_flags(struct graph_reader *reader, uint32_t id)
{
    struct arena *arena = &reader->flags_arena;
    struct include_flags *flags = &reader->flags;
    arena_release(arena);
    const char *text = id ? store_name(reader->store, SPAN_OTHER, id, arena) : NULL;
    *flags = include_flags_read(text ? text : "", arena);
    for (size_t i = 0; i < flags->searched.count; i++)
        flags->searched.items[i] = key_of(reader->roots, flags->searched.items[i], arena);
    for (size_t i = 0; i < flags->quoted.count; i++)
        flags->quoted.items[i] = key_of(reader->roots, flags->quoted.items[i], arena);
    search_path_use(&reader->graph->search, id, &flags->searched);
    search_path_add_quoted(&reader->graph->search, &flags->quoted);
}

/* The compiler looks in its working directory, and then in the search path. */
static void force_file(struct graph_reader *reader, const char *spelling)
{
    struct include_graph *graph = reader->graph;
    struct arena arena = {0};
    const char *key = key_of(reader->roots, spelling, &arena);
    const char *name = path_sure_end(&arena, spelling);
    const char *ending = arena_format(&arena, "/%s", name);
    uint32_t found = NO_INDEX;
    for (uint32_t node = SOURCE_NODE + 1; node < graph->nodes.count; node++) {
        const char *other = include_graph_file(graph, node)->key;
        if (text_same(other, key) ||
            (found == NO_INDEX && (text_same(other, name) || text_ends(other, ending))))
            found = node;
    }
    if (found != NO_INDEX)
        graph->nodes.items[found].is_forced = true;
    arena_release(&arena);
}

void graph_reader_load_spans(struct graph_reader *reader, int64_t compile)
{
    if (!reader->last_file)
        reader->last_file = store_last_name(reader->store, SPAN_HEADER);
    struct pack_reader packed = unpack_begin(SPAN_HEADER, store_spans(reader->store, compile, SPAN_HEADER));
    reader->spans.count = 0;
    for (struct span span; unpack_span(&packed, &span) && span.key && span.key <= reader->last_file;)
        VECTOR_PUSH(&reader->spans, span);
    if (unpack_failed(&packed))
        store_report_damage(reader->store);
}

void graph_reader_add_file(struct graph_reader *reader, uint32_t file)
{
    if (include_graph_find(reader->graph, file) == NO_INDEX)
        include_graph_add_file(reader->graph, file, graph_reader_on_disk(reader, file).list);
}

void graph_reader_load(struct graph_reader *reader, const struct compile *compile, uint32_t source)
{
    struct include_graph *graph = reader->graph;
    include_graph_clear(graph);
    if (compile->flags != graph->search.flags)
        load_flags(reader, compile->flags);
    store_set(reader->store, compile->inputs, &reader->versions);
    for (size_t i = 0; i < reader->versions.count; i++) {
        const struct loaded_lines *lines = lines_of_version(reader, reader->versions.items[i]);
        include_graph_add_dependency(graph, lines->file, lines->list);
    }
    if (!graph->nodes.count)
        graph_reader_add_file(reader, source);
    /* -MMD leaves system headers out of the dependencies, so a span may bring a new file. */
    graph_reader_load_spans(reader, compile->id);
    for (size_t i = 0; i < reader->spans.count; i++)
        graph_reader_add_file(reader, reader->spans.items[i].key);
    for (size_t i = 0; i < reader->flags.forced.count; i++)
        force_file(reader, reader->flags.forced.items[i]);
    graph->uses_pch = reader->flags.uses_pch;
    graph->makes_pch =
        compile->kind == COMPILE_FRONT_ONLY &&
        (reader->flags.makes_pch || language_is_header(include_graph_file(graph, SOURCE_NODE)->key));
}

void graph_reader_release(struct graph_reader *reader)
{
    free(reader->by_version.items);
    free(reader->on_disk.items);
    free(reader->versions.items);
    free(reader->spans.items);
    arena_release(&reader->flags_arena);
}
