/* `export ndjson`: the rows of schema/clickhouse.sql. It holds one build's list of compiles at a time. */
#include "buildtally/format.h"
#include "commands/costs/ranking_table.h"
#include "commands/views/export.h"
#include "store/merged.h"
#include "store/names.h"

#include <inttypes.h>

enum { MOST_CACHED_BYTES = 32 << 20, PIECE_BYTES = 128 << 10 };
enum { LONGEST_NUMBER = 20, FIGURES_BYTES = 512 }; /* Room for all the figures of a row, with their keys. */

struct exporter {
    struct query *query;
    FILE *output;
    struct user_home home;
    struct tally tallies[RANKED_KIND_COUNT];
    /* Each name's fields as JSON, so that it is demangled and escaped once. */
    struct ids offsets[RANKED_KIND_COUNT];
    struct buffer names;
    struct buffer shared; /* The fields that all rows of one compile have. */
    struct buffer lines;  /* Those that are not written yet. */
    int64_t since_us, rows, compiles;
};

static void add_text(const struct exporter *exporter, struct buffer *out, const char *prefix,
                     const char *text)
{
    struct arena arena = {0};
    buffer_add_text(out, prefix);
    json_append_text(out, privacy_hide_home(text ? text : "", exporter->home, &arena));
    arena_release(&arena);
}

/* There are millions of rows, so these write into room that begin_row() has reserved. */
static inline void put_slice(struct buffer *out, struct slice text)
{
    memcpy(out->items + out->count, text.bytes, text.length);
    out->count += text.length;
}

static inline void put_figure(struct buffer *out, const char *prefix, int64_t figure)
{
    char digits[2 * LONGEST_NUMBER] = {0};
    char *first = digits + LONGEST_NUMBER;
    uint64_t rest = (uint64_t)max_i64(figure, 0);
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    put_slice(out, slice_of(prefix));
    memcpy(out->items + out->count, first, LONGEST_NUMBER); /* A copy of a fixed size needs no call. */
    out->count += (size_t)(digits + LONGEST_NUMBER - first);
}

static void begin_row(struct exporter *exporter, struct slice name_fields, const struct figures *figures)
{
    struct buffer *lines = &exporter->lines;
    VECTOR_RESERVE(lines, lines->count + exporter->shared.count + name_fields.length + FIGURES_BYTES);
    put_slice(lines, (struct slice){exporter->shared.items, exporter->shared.count});
    put_slice(lines, name_fields);
    put_figure(lines, ",\"total_us\":", figures->total_us);
    put_figure(lines, ",\"self_us\":", figures->self_us);
    put_figure(lines, ",\"count\":", figures->count);
}

/* A failure is told when the output is closed. */
static void write_lines(struct exporter *exporter)
{
    if (exporter->lines.count)
        (void)fwrite_unlocked(exporter->lines.items, 1, exporter->lines.count, exporter->output);
    exporter->lines.count = 0;
}

static void end_row(struct exporter *exporter)
{
    put_slice(&exporter->lines, slice_of("}\n"));
    exporter->rows++;
    if (exporter->lines.count >= PIECE_BYTES)
        write_lines(exporter);
}

static void cache_name(struct exporter *exporter, enum span_kind kind, uint32_t id)
{
    const struct database *database = exporter->query->database;
    struct buffer *names = &exporter->names;
    struct arena arena = {0};
    if (names->count > MOST_CACHED_BYTES) {
        for (size_t i = 0; i < RANKED_KIND_COUNT; i++)
            exporter->offsets[i].count = 0;
        names->count = 0;
    }
    VECTOR_EXTEND(&exporter->offsets[kind], (size_t)id + 1);
    exporter->offsets[kind].items[id] = (uint32_t)names->count + 1;
    add_text(exporter, names, ",\"kind\":", ranking_noun(kind));
    const char *stored = store_name(database->store, kind, id, &arena);
    add_text(exporter, names, ",\"name\":", database_show_name(database, kind, stored, &arena));
    if (kind == SPAN_FUNCTION)
        add_text(exporter, names, ",\"symbol\":", stored);
    buffer_add(names, "", 1);
    arena_release(&arena);
}

static void export_span_kind(struct exporter *exporter, const struct compile *compile, enum span_kind kind)
{
    struct tally *tally = &exporter->tallies[kind];
    const struct ids *offsets = &exporter->offsets[kind];
    store_fold(exporter->query->database->store, tally, compile, 1);
    for (size_t i = 0; i < tally->touched.count; i++) {
        const uint32_t id = tally->touched.items[i];
        if (!id)
            continue;
        if (id >= offsets->count || !offsets->items[id])
            cache_name(exporter, kind, id);
        begin_row(exporter, slice_of(exporter->names.items + offsets->items[id] - 1), &tally->rows.items[id]);
        end_row(exporter);
    }
    tally_reset(tally);
}

static void export_whole(struct exporter *exporter, const struct compile *compile, const char *name)
{
    const struct {
        const char *prefix;
        int64_t figure;
    } extras[] = {{",\"frontend_us\":", compile->frontend_us},
                  {",\"backend_us\":", compile->backend_us},
                  {",\"cpu_us\":", compile->cpu_us},
                  {",\"peak_bytes\":", compile->peak_bytes}};
    struct buffer fields = {0};
    add_text(exporter, &fields, ",\"kind\":", compile->kind == COMPILE_LINK ? "link" : "unit");
    add_text(exporter, &fields, ",\"name\":", name);
    begin_row(exporter, buffer_slice(&fields),
              &(struct figures){.total_us = compile->total_us, .self_us = compile->total_us, .count = 1});
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        if (extras[i].figure != FIGURE_UNKNOWN)
            put_figure(&exporter->lines, extras[i].prefix, extras[i].figure);
    end_row(exporter);
    free(fields.items);
}

static void export_compile(struct exporter *exporter, const struct build *build,
                           const struct state_entry *entry)
{
    const struct database *database = exporter->query->database;
    const struct compile *compile = &entry->compile;
    struct buffer *shared = &exporter->shared;
    struct arena arena = {0};
    /* Not its shown name, which depends on what else was built and so could differ between two exports. */
    const char *unit =
        entry->source ? key_shown(entry->source, database->layout.build_prefix, &arena) : entry->name;
    const char *machine = store_compile_machine(database->store, compile->id, &arena);
    shared->count = 0;
    buffer_format(shared,
                  "{\"compile\":\"%016" PRIx64 "\",\"time\":%" PRId64 ",\"build\":%" PRId64 ",\"dirty\":%d",
                  (uint64_t)compile->fingerprint, compile->began_us / SECOND_US, build->id, build->is_dirty);
    add_text(exporter, shared, ",\"machine\":", machine ? machine : build->machine);
    add_text(exporter, shared, ",\"commit\":", build->commit);
    add_text(exporter, shared, ",\"branch\":", build->branch);
    add_text(exporter, shared, ",\"unit\":", unit);
    add_text(exporter, shared, ",\"target\":", entry->target);
    export_whole(exporter, compile, unit);
    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        export_span_kind(exporter, compile, kind);
    exporter->compiles++;
    arena_release(&arena);
}

static void export_build(struct exporter *exporter, const struct build *build)
{
    struct reply memory = {0};
    struct query of_build = query_for_part(exporter->query, &memory, exporter->query->err);
    const struct selection ran = selection_of_build(&of_build, &(struct ref){of_build.database, *build},
                                                    selection_options_of(of_build.request).filter);
    for (size_t i = 0; i < selection_size(&ran) && !ferror(exporter->output); i++)
        if (selection_at(&ran, i)->compile.began_us >= exporter->since_us)
            export_compile(exporter, build, selection_at(&ran, i));
    reply_release(&memory);
}

/* The builds to export are from `*first` to `*last`. */
static bool find_range(struct query *query, int64_t *first, int64_t *last)
{
    const char *only = query_option(query, OPTION_BUILD);
    const char *from = query_option(query, OPTION_FROM);
    struct ref ref = {.database = query->database};
    if (only && from)
        return error_set(query->err, ERROR_USAGE, "give only one of --from and --build");
    if ((only || from) && !ref_resolve(query, only ? only : from, &ref))
        return false;
    if (ref.database != query->database)
        return error_set(query->err, ERROR_USAGE, "'%s' is another database; export it with --db",
                         only ? only : from);
    *first = ref.build.id;
    *last = only ? ref.build.id : BUILD_NOW;
    return true;
}

static void release(struct exporter *exporter)
{
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++) {
        tally_release(&exporter->tallies[kind]);
        free(exporter->offsets[kind].items);
    }
    free(exporter->names.items);
    free(exporter->shared.items);
    free(exporter->lines.items);
}

bool export_ndjson(struct query *query)
{
    struct store *store = query->database->store;
    struct exporter exporter = {.query = query,
                                .home = query_home(query),
                                .since_us = request_moment(query->request, OPTION_SINCE, 0)};
    int64_t first = 0;
    int64_t last = 0;
    if (!find_range(query, &first, &last) || !(exporter.output = query_open_stream(query)))
        return false;

    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        exporter.tallies[kind] = (struct tally){.span_kind = kind, .last_key = store_last_name(store, kind)};
    const struct builds builds = store_builds(store, last, -1, query->arena);
    for (size_t i = builds.count; i-- > 0;)
        if (builds.items[i].id >= first)
            export_build(&exporter, &builds.items[i]);
    write_lines(&exporter);
    release(&exporter);
    last = builds.count ? builds.items[0].id : 0;
    reply_fact(query->reply, "lines", cell_integer(exporter.rows));
    reply_fact(query->reply, "compiles", cell_integer(exporter.compiles));
    reply_fact(query->reply, "build", cell_integer(last));
    reply_say(query->reply, BLOCK_TEXT, "Exported %s of %s, up to build @%" PRId64 ".",
              format_plural(exporter.rows, "row").text, format_plural(exporter.compiles, "compile").text,
              last);
    return query_close_output(query, exporter.output);
}
