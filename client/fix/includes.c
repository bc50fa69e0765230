/* Edits of the #include lines that hold a header in. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "buildtally/refuted.h"
#include "fix/changes.h"
#include "fix/cmake_text.h"
#include "fix/source_text.h"

enum { MOST_NEEDING_PERCENT = 50 }; /* Of the sources that read a line, for moving it down to pay. */

enum stand_in { STAND_IN_NOTHING, STAND_IN_DECLARATIONS };

struct attempt {
    struct search *search;
    const struct proposal *proposal;
    const char *spelling; /* Of the header, in the first line. */
    enum stand_in stand_in;
    struct strings needing; /* The sources that include it themselves. */
    struct objections objections;
};

static const char *declarations_for(const struct attempt *attempt, const char *user)
{
    struct search *search = attempt->search;
    struct error unfit;
    if (text_is_any(attempt->spelling,
                    ANY_OF("<iostream>", "<istream>", "<ostream>", "<sstream>", "<fstream>")))
        return strstr(user, "stream") && !strstr(user, "<iosfwd>") ? "#include <iosfwd>\n" : "";
    const char *header = attempt->proposal->header;
    const char *text = path_is_absolute(header) ? NULL : patch_original(search->patch, header, &unfit);
    return text ? source_forward_declarations(text, user, search->arena) : "";
}

/* The name in quotes may be relative to the header that it is moved from. */
static const char *line_for(const struct attempt *attempt, const char *source)
{
    struct arena *arena = attempt->search->arena;
    const char *header = attempt->proposal->header;
    const char *from = place_of(attempt->proposal->lines.items[0], arena).file;
    const char *name = arena_copy(arena, attempt->spelling + 1, strlen(attempt->spelling) - 2);
    const char *rooted = path_join(arena, "/root", header);
    const bool is_beside =
        *attempt->spelling == '"' &&
        text_same(
            path_tidy(arena, path_join(arena, path_parent(arena, path_join(arena, "/root", from)), name)),
            rooted);
    if (!is_beside)
        return arena_format(arena, "#include %s\n", attempt->spelling);
    return arena_format(arena, "#include \"%s\"\n",
                        path_relative(arena, path_parent(arena, path_join(arena, "/root", source)), rooted));
}

/* Adds the edits, and returns whether any line has a stand-in. */
static bool write_edits(const struct attempt *attempt)
{
    struct search *search = attempt->search;
    struct error unfit;
    bool has_stand_in = false;
    search_take_back(search);
    for (size_t i = 0; i < attempt->proposal->lines.count; i++) {
        const struct place place = place_of(attempt->proposal->lines.items[i], search->arena);
        const char *user = patch_original(search->patch, place.file, &unfit);
        const char *text = attempt->stand_in == STAND_IN_NOTHING ? "" : declarations_for(attempt, user);
        const uint32_t line = *text && *text != '#' ? source_place_after_includes(user) : 0;
        patch_add(search->patch, (struct line_edit){place.file, place.line, false, line ? "" : text});
        if (line)
            patch_add(search->patch,
                      (struct line_edit){place.file, line, true, arena_format(search->arena, "\n%s", text)});
        has_stand_in |= *text != '\0';
    }
    for (size_t i = 0; i < attempt->needing.count; i++) {
        const char *source = attempt->needing.items[i];
        const char *text = path_is_absolute(source) ? NULL : patch_original(search->patch, source, &unfit);
        const char *line = text ? line_for(attempt, source) : NULL;
        if (line)
            patch_add(search->patch,
                      (struct line_edit){source, source_place_for_include(text, line), true, line});
    }
    return has_stand_in;
}

/* A precompiled header would hide a missing #include, so those of the patch are turned off. */
static bool prove(struct attempt *attempt, const char *failures, struct error *err)
{
    struct search *search = attempt->search;
    struct buffer text = {0};
    write_edits(attempt);
    const size_t edits = search->patch->edits.count;
    buffer_add_text(&text, "\n");
    cmake_add_properties(&text, &search->pch_targets, "DISABLE_PRECOMPILE_HEADERS ON");
    if (search->pch_targets.count)
        search_add_cmake(search, buffer_text(&text));
    free(text.items);
    const bool ok = search_prove(search, LEEWAY_NONE, failures, &attempt->objections, err);
    search->patch->edits.count = edits;
    return ok;
}

static size_t count_readers(const struct attempt *attempt)
{
    const struct objects *objects = &attempt->search->proof.objects;
    const char *file = place_of(attempt->proposal->lines.items[0], attempt->search->arena).file;
    struct strings sources = {0}; /* Several targets may compile one. */
    for (const struct object *object = objects->items; object < VECTOR_END(objects); object++)
        if (object_reads(object, file) && !strings_contain(&sources, object->source))
            VECTOR_PUSH(&sources, object->source);
    free((void *)sources.items);
    return sources.count;
}

/* Adds the sources that object. False if there is no new one, or there are too many. */
static bool add_needing(struct attempt *attempt, size_t most)
{
    const size_t known = attempt->needing.count;
    for (size_t i = 0; i < attempt->objections.count; i++) {
        const char *source = attempt->objections.items[i].source;
        if (source && !strings_contain(&attempt->needing, source))
            VECTOR_PUSH(&attempt->needing, source);
    }
    return attempt->needing.count > known && attempt->needing.count <= most;
}

/* An error in a header cannot be mended in the sources that include it. */
static bool has_error_in_header(const struct objections *objections)
{
    for (const struct objection *objection = objections->items; objection < VECTOR_END(objections);
         objection++)
        if (!objection->source ||
            (!text_starts(objection->reason, objection->source) && strstr(objection->reason, " error: ")))
            return true;
    return false;
}

/* So that `advise` no longer offers to delete the lines. Another kept edit of a source may be the cause. */
static void remember_refutation(const struct attempt *attempt)
{
    const struct search *search = attempt->search;
    struct error err = {0};
    for (size_t i = 0; i < search->kept_edits; i++)
        if (!text_same(search->patch->edits.items[i].file, search->lists))
            return;
    if (!refuted_record(search->project.root, &attempt->proposal->lines, attempt->objections.items->source,
                        &err))
        search_say("this result is not remembered: %s", err.message);
}

/* Makes the edit one step more intrusive; false if no such step is left. */
static bool mend(struct attempt *attempt, size_t most_needing)
{
    if (attempt->stand_in == STAND_IN_NOTHING && has_error_in_header(&attempt->objections)) {
        attempt->stand_in = STAND_IN_DECLARATIONS;
        if (write_edits(attempt))
            return true;
    }
    return !has_error_in_header(&attempt->objections) && add_needing(attempt, most_needing);
}

/* No objection is left if an edit works. */
static bool find_edit(struct attempt *attempt, struct error *err)
{
    struct search *search = attempt->search;
    const size_t most = count_readers(attempt) * MOST_NEEDING_PERCENT / 100;
    const char *failures = arena_format(search->arena, "%zu", most + 1);
    if (!prove(attempt, "1", err))
        return false;
    if (attempt->objections.count)
        remember_refutation(attempt);
    while (attempt->objections.count && mend(attempt, most))
        if (!prove(attempt, attempt->needing.count ? failures : "1", err))
            return false;
    return attempt->objections.count || !search->pch_targets.count ||
           search_prove(search, LEEWAY_INLINE, "1", &attempt->objections, err);
}

static const char *title_of(const struct attempt *attempt)
{
    struct arena *arena = attempt->search->arena;
    const struct strings *lines = &attempt->proposal->lines;
    const char *where = lines->count == 1
                            ? lines->items[0]
                            : arena_format(arena, "%s and %s", lines->items[0],
                                           format_plural((int64_t)lines->count - 1, "other line").text);
    const char *moved = attempt->needing.count
                            ? arena_format(arena, ", and include it in %s",
                                           format_plural((int64_t)attempt->needing.count, "source").text)
                            : "";
    if (attempt->stand_in == STAND_IN_NOTHING)
        return arena_format(arena, "Delete #include %s at %s%s", attempt->spelling, where, moved);
    return arena_format(arena, "Replace #include %s at %s with %s%s", attempt->spelling, where,
                        path_is_absolute(attempt->proposal->header) ? "<iosfwd>" : "a forward declaration",
                        moved);
}

static bool is_edited(const struct search *search, struct place place)
{
    for (size_t i = 0; i < search->kept_edits; i++)
        if (search->patch->edits.items[i].line == place.line &&
            text_same(search->patch->edits.items[i].file, place.file))
            return true;
    return false;
}

/* Sets `*obstacle` where a line must stay, and otherwise the attempt's spelling. */
static bool check_lines(struct attempt *attempt, const char **obstacle, struct error *err)
{
    struct search *search = attempt->search;
    for (size_t i = attempt->proposal->lines.count; !*obstacle && i-- > 0;) {
        const struct place place = place_of(attempt->proposal->lines.items[i], search->arena);
        struct error unfit;
        bool is_installed = false;
        const char *text = patch_original(search->patch, place.file, &unfit);
        attempt->spelling = text ? source_included_at(text, place.line, search->arena) : NULL;
        if (!tree_installs(&search->measured, place.file, &is_installed, err))
            return false;
        if (is_installed)
            *obstacle = arena_format(search->arena, "%s is installed, and its users may rely on the line",
                                     place.file);
        else if (!attempt->spelling || is_edited(search, place))
            *obstacle = text ? "the line has changed" : arena_string(search->arena, unfit.message);
    }
    return true;
}

static bool try_proposal(struct attempt *attempt, struct error *err)
{
    struct search *search = attempt->search;
    const struct change proposed = {"include", attempt->proposal->title, false};
    const char *obstacle = NULL;
    bool is_kept = false;
    if (!check_lines(attempt, &obstacle, err))
        return false;
    if (!obstacle) {
        search_say("trying: %s", proposed.title);
        if (!find_edit(attempt, err))
            return false;
        obstacle = attempt->objections.count ? attempt->objections.items[0].reason : NULL;
    }
    if (!obstacle)
        return search_measure(search, (struct change){"include", title_of(attempt), false}, &is_kept, err);
    search_reject(search, proposed, obstacle);
    return true;
}

bool try_include(struct search *search, const struct proposal *proposal, struct error *err)
{
    struct attempt attempt = {.search = search, .proposal = proposal};
    const bool ok = try_proposal(&attempt, err);
    free((void *)attempt.needing.items);
    free(attempt.objections.items);
    return ok;
}
