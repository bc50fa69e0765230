#include "ingest/step/place.h"

#include "buildtally/file.h"
#include "formats/depfile.h"

/* More of a unit's relative paths than this are not tried. */
enum { MOST_SPELLINGS = 12 };

/* The folder of the unit's object. libtool puts one in `.libs`, and names it as if it lay above. */
static const char *object_folder(const struct unit *unit, struct arena *arena)
{
    const char *path = unit->stored.output ? unit->stored.output : unit->stored.trace;
    const char *folder = path_parent(arena, path);
    return text_same(path_base(folder), ".libs") ? path_parent(arena, folder) : folder;
}

/* CMake and Meson add `.d` to the object's name, and the compiler by itself replaces the extension. The
 * others are automake's, and the usual ones of plain Makefiles. */
static struct strings list_depfile_names(const struct unit *unit, struct arena *arena)
{
    const char *trace = unit->stored.trace;
    const char *stem = arena_copy(arena, trace, path_stem(trace).length);
    const char *object = unit->stored.output ? unit->stored.output : arena_format(arena, "%s.o", stem);
    const char *folder = object_folder(unit, arena);
    const char *base = arena_copy(arena, path_base(object), path_stem(path_base(object)).length);
    static const char *const forms[][2] = {{".deps/", ".Tpo"}, {".deps/", ".Po"}, {".deps/", ".Plo"},
                                           {".deps/", ".d"},   {".d/", ".d"},     {".depend/", ".o.d"},
                                           {".", ".o.d"}};
    struct strings names = {0};
    VECTOR_PUSH(&names, arena_format(arena, "%s.d", object));
    VECTOR_PUSH(&names, arena_format(arena, "%s.d", stem));
    for (size_t i = 0; i < COUNT_OF(forms) && !(unit->command && unit->command->is_generated); i++)
        VECTOR_PUSH(&names, arena_format(arena, "%s/%s%s%s", folder, forms[i][0], base, forms[i][1]));
    arena_adopt(arena, (void *)names.items);
    return names;
}

static bool read_depfile(const struct units *units, const struct unit *unit, int64_t since_us,
                         struct depfile *depfile, struct arena *arena)
{
    const struct strings names = list_depfile_names(unit, arena);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, units->files->layout.roots.build, names.items[i]);
        struct stat status;
        struct buffer text = {0};
        struct error ignored; /* ninja deletes it at any moment, and then has the record itself. */
        const bool is_read = stat(path, &status) == 0 && file_mtime_ns(&status) / 1000 >= since_us &&
                             file_read(path, 0, &text, &ignored) &&
                             depfile_parse(depfile, buffer_text(&text), arena);
        arena_adopt(arena, text.items);
        if (is_read)
            return true;
    }
    return false;
}

/* The rule's target is the object as seen from the compiler's working directory. */
static const char *directory_from_depfile(const struct units *units, const struct unit *unit,
                                          const struct depfile *depfile, struct arena *arena)
{
    const char *origin = units->files->layout.roots.origin;
    const char *relative = text_ends(depfile->target, ".lo") ? object_folder(unit, arena)
                                                             : path_parent(arena, unit->stored.trace);
    const char *folder = path_tidy(arena, path_join(arena, origin, relative));
    const char *target_folder = path_parent(arena, path_tidy(arena, depfile->target));
    if (strcmp(target_folder, ".") == 0)
        return folder;
    const char *tail = arena_format(arena, "/%s", target_folder);
    return text_ends(folder, tail) ? arena_copy(arena, folder, strlen(folder) - strlen(tail)) : NULL;
}

/* The likeliest come first: the directory, the trace's folder and those between, and the two above. */
static struct strings list_candidates(const struct units *units, const struct unit *unit, struct arena *arena)
{
    const char *origin = units->files->layout.roots.origin;
    struct strings candidates = {0};
    VECTOR_PUSH(&candidates, origin);
    for (const char *folder = path_parent(arena, unit->stored.trace);
         *path_base(folder) && !text_same(folder, "."); folder = path_parent(arena, folder))
        VECTOR_PUSH(&candidates, path_join(arena, origin, folder));
    VECTOR_PUSH(&candidates, path_parent(arena, origin));
    VECTOR_PUSH(&candidates, path_parent(arena, path_parent(arena, origin)));
    arena_adopt(arena, (void *)candidates.items);
    return candidates;
}

/* The candidate from which most of the relative `spellings` name files. */
static const char *directory_by_trial(const struct units *units, const struct unit *unit,
                                      const struct strings *spellings, struct arena *arena)
{
    const struct strings candidates = list_candidates(units, unit, arena);
    const char *best = candidates.items[0];
    size_t most_found = 0;
    for (size_t i = 0; i < candidates.count && most_found < spellings->count; i++) {
        size_t found = 0;
        for (size_t j = 0; j < spellings->count; j++)
            found += file_exists(path_join(arena, candidates.items[i], spellings->items[j]));
        best = found > most_found ? candidates.items[i] : best;
        most_found = found > most_found ? found : most_found;
    }
    return best;
}

static const char *working_directory(const struct units *units, const struct unit *unit,
                                     const struct depfile *depfile, const struct strings *spellings,
                                     struct arena *arena)
{
    if (unit->command)
        return unit->command->directory;
    const char *directory = depfile ? directory_from_depfile(units, unit, depfile, arena) : NULL;
    return directory ? directory : directory_by_trial(units, unit, spellings, arena);
}

static void add_if_relative(struct strings *spellings, const char *spelling)
{
    if (spelling && spellings->count < MOST_SPELLINGS && !path_is_absolute(spelling))
        VECTOR_PUSH(spellings, spelling);
}

bool place_read_depfile(const struct units *units, const struct unit *unit, int64_t since_us,
                        struct placed_depfile *depfile, struct arena *arena)
{
    struct depfile rule;
    struct strings spellings = {0};
    if (!read_depfile(units, unit, since_us, &rule, arena))
        return false;
    for (size_t i = 0; i < rule.inputs.count; i++)
        add_if_relative(&spellings, rule.inputs.items[i]);
    *depfile = (struct placed_depfile){rule.inputs,
                                       {working_directory(units, unit, &rule, &spellings, arena), false}};
    free((void *)spellings.items);
    return true;
}

struct place place_of_trace(const struct units *units, const struct unit *unit,
                            const struct parsed_trace *parsed, struct arena *arena)
{
    struct depfile rule;
    struct strings spellings = {0};
    add_if_relative(&spellings, parsed->main_file);
    for (size_t i = 0; !unit->command && i < parsed->names.count; i++)
        if (parsed->names.items[i].span_kind == SPAN_HEADER)
            add_if_relative(&spellings, parsed->names.items[i].text.bytes);
    const bool has_depfile = !unit->command && spellings.count && read_depfile(units, unit, 0, &rule, arena);
    const char *directory = working_directory(units, unit, has_depfile ? &rule : NULL, &spellings, arena);
    free((void *)spellings.items);
    return (struct place){directory, parsed->is_windows};
}
