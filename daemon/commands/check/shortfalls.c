#include "commands/check/shortfalls.h"

#include "base/index.h"
#include "buildtally/format.h"
#include "commands/coverage.h"
#include "commands/findings.h"

enum { MOST_NAMED = 5 };

static const struct {
    const char *key;
    const char *noun; /* NULL for a kind without names. */
    const char *what, *remedy;
} wordings[SHORTFALL_KIND_COUNT] = {
    [SHORTFALL_EDITED] = {"edited", "file", "changed since the last build", "Build again"},
    [SHORTFALL_CONFIGURE] = {"configure_input", "build file", "changed since the last build",
                             "Build again, under `buildtally run`"},
    [SHORTFALL_GENERATOR] = {"generator", NULL, "a generator had not run since its input changed",
                             "Build all targets"},
    [SHORTFALL_EMPTY] = {"empty", NULL, "nothing is built",
                         "Build all targets; `buildtally status` says what is left out"},
    [SHORTFALL_UNBUILT] = {"unbuilt", "unit", "unbuilt or broken",
                           "That is not an improvement. Build all targets"},
    [SHORTFALL_OUTDATED] = {"outdated", "unit", "not rebuilt or not measured since an edit or a new flag",
                            "Build all targets under `buildtally run`, from clean if that compiles nothing"},
    [SHORTFALL_CACHED] = {"cached", "unit",
                          "restored by a compiler cache, from inputs that were never measured",
                          "Clean, and build without the cache's hits"},
    [SHORTFALL_UNMEASURED] = {"unmeasured", "unit", "built but not measured",
                              "Clean, and build under `buildtally run`, without a cache's hits"},
    [SHORTFALL_UNLISTED] =
        {"unlisted", "unit", "gone though the source is still there",
         "Build all targets, or show with a compile_commands.json that they left the build"},
    [SHORTFALL_UNPRICED] = {"unpriced", "unit",
                            "compiled another way, whose change in time could be all load",
                            "Build both sides under `buildtally run`, which records CPU time"},
    [SHORTFALL_NO_DEPENDENCIES] = {"no_dependencies", "unit", "with no known dependencies",
                                   "Build with ninja or under `buildtally run`, or compile with -MD"},
    [SHORTFALL_UNREADABLE] = {"unreadable", "file", "of unknown content",
                              "Build again; if the sources have moved, add --source-root DIR"},
};

void shortfalls_add(struct shortfalls *shortfalls, enum side side, enum shortfall_kind kind, const char *name)
{
    const struct digest key = digest_of(name, strlen(name), (uint64_t)kind * SIDE_COUNT + side);
    const size_t next = shortfalls->seen.count;
    if (index_intern(&shortfalls->seen, key, next) == next)
        VECTOR_PUSH(&shortfalls->names[side][kind], name);
}

static const char *describe(const struct shortfalls *shortfalls, enum side side, enum shortfall_kind kind,
                            struct arena *arena)
{
    const struct strings *names = &shortfalls->names[side][kind];
    const int64_t count = kind == SHORTFALL_EDITED ? shortfalls->edited_files : (int64_t)names->count;
    struct buffer text = {0};
    buffer_add_text(&text, side == OLD ? "Incomplete baseline: " : "Incomplete: ");
    if (wordings[kind].noun)
        buffer_format(&text, "%s ", format_plural(count, wordings[kind].noun).text);
    buffer_add_text(&text, wordings[kind].what);
    for (size_t i = 0; wordings[kind].noun && i < names->count && i < MOST_NAMED; i++)
        buffer_format(&text, ", %s`%s`", i ? "" : "such as ", names->items[i]);
    buffer_format(&text, ". %s%s.", wordings[kind].remedy,
                  side == OLD ? ", and take the baseline from that build" : "");
    return arena_adopt(arena, buffer_text(&text));
}

static int64_t count_of(const struct shortfalls *shortfalls, enum side side, enum shortfall_kind first,
                        enum shortfall_kind last)
{
    size_t count = 0;
    for (enum shortfall_kind kind = first; kind <= last; kind++)
        count += shortfalls->names[side][kind].count;
    return (int64_t)count;
}

void shortfalls_reply(struct query *query, struct shortfalls *shortfalls)
{
    static const struct column columns[] = {
        {"side", NULL, COLUMN_TEXT}, {"reason", NULL, COLUMN_TEXT}, {"name", NULL, COLUMN_PATH}};
    struct reply *reply = query->reply;
    struct table *table = reply_table(reply, "incomplete", NULL, columns, COUNT_OF(columns));
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        for (enum shortfall_kind kind = 0; kind < SHORTFALL_KIND_COUNT; kind++) {
            struct strings *names = &shortfalls->names[side][kind];
            if (!names->count)
                continue;
            strings_sort(names);
            for (size_t i = 0; i < names->count; i++)
                table_row(table, (struct cell[]){cell_text(side == OLD ? "old" : "new"),
                                                 cell_text(wordings[kind].key),
                                                 cell_text(wordings[kind].noun ? names->items[i] : NULL)});
            const char *text = describe(shortfalls, side, kind, query->arena);
            reply_say(reply, BLOCK_TEXT, "%s", text);
            findings_add(query, (struct finding){"incomplete", FINDING_ERROR, .message = text});
        }
    }
    reply_fact(reply, "unbuilt_units",
               cell_integer(count_of(shortfalls, NEW, SHORTFALL_UNBUILT, SHORTFALL_UNLISTED)));
    reply_fact(
        reply, "unbuilt_edits",
        cell_integer(shortfalls->edited_files + (int64_t)shortfalls->names[NEW][SHORTFALL_CONFIGURE].count));
    const bool has_unmeasured = count_of(shortfalls, OLD, SHORTFALL_CACHED, SHORTFALL_UNMEASURED) ||
                                count_of(shortfalls, NEW, SHORTFALL_CACHED, SHORTFALL_UNMEASURED);
    if (has_unmeasured)
        coverage_hint_at_cache(query, &query->database->layout);
}

void shortfalls_release(struct shortfalls *shortfalls)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        for (enum shortfall_kind kind = 0; kind < SHORTFALL_KIND_COUNT; kind++)
            free((void *)shortfalls->names[side][kind].items);
    map_release(&shortfalls->seen);
}
