/* Edits of the #include lines that hold a header in. They are proved before any precompiled header is added,
 * since that would hide a missing #include. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "buildtally/refuted.h"
#include "fix/changes.h"
#include "fix/source_text.h"

#define LEAST_PERCENT 4.0 /* A clean build cannot measure less. */

enum {
    MOST_NEEDING_PERCENT = 50, /* Of the sources that read a line, for moving it down to pay. */
    BUILDS_TO_SPARE = 3,       /* For this change and for the kinds after it. */
};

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
        const uint32_t line = *text && *text != '#' ? source_place_for_include(user) : 0;
        patch_add(search->patch, (struct line_edit){place.file, place.line, false, line ? "" : text});
        if (line)
            patch_add(search->patch,
                      (struct line_edit){place.file, line, true, arena_format(search->arena, "\n%s", text)});
        has_stand_in |= *text != '\0';
    }
    for (size_t i = 0; i < attempt->needing.count; i++) {
        const char *source = attempt->needing.items[i];
        const char *text = path_is_absolute(source) ? NULL : patch_original(search->patch, source, &unfit);
        if (text)
            patch_add(search->patch, (struct line_edit){source, source_place_for_include(text), true,
                                                        line_for(attempt, source)});
    }
    return has_stand_in;
}

static bool prove(struct attempt *attempt, const char *failures, struct error *err)
{
    write_edits(attempt);
    return search_prove(attempt->search, LEEWAY_NONE, failures, &attempt->objections, err);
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
static bool is_error_in_source(const struct objection *objection)
{
    return objection->source &&
           (text_starts(objection->reason, objection->source) || !strstr(objection->reason, " error: "));
}

/* So that `advise` no longer offers to delete the lines. */
static void remember_refutation(const struct attempt *attempt)
{
    const struct search *search = attempt->search;
    struct error err = {0};
    if (!search->kept_edits && !refuted_record(search->project.root, &attempt->proposal->lines,
                                               attempt->objections.items->source, &err))
        search_say("this result is not remembered: %s", err.message);
}

/* Tries the least intrusive edit first. No objection is left if one works. */
static bool find_edit(struct attempt *attempt, struct error *err)
{
    const size_t most = count_readers(attempt) * MOST_NEEDING_PERCENT / 100;
    const char *failures = arena_format(attempt->search->arena, "%zu", most + 1);
    if (!prove(attempt, "1", err))
        return false;
    if (attempt->objections.count)
        remember_refutation(attempt);
    if (attempt->objections.count && !is_error_in_source(attempt->objections.items)) {
        attempt->stand_in = STAND_IN_DECLARATIONS;
        if (write_edits(attempt) && !prove(attempt, "1", err))
            return false;
    }
    while (attempt->objections.count && is_error_in_source(attempt->objections.items) &&
           add_needing(attempt, most))
        if (!prove(attempt, failures, err))
            return false;
    return true;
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
    const struct change proposed = {"include", attempt->proposal->title};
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
        return search_measure(search, (struct change){"include", title_of(attempt)}, &is_kept, err);
    search_reject(search, proposed, obstacle);
    return true;
}

/* A precompiled header takes most of what an edit of lines would save, so only the better of the two is
 * tried. */
static double least_percent(const struct search *search)
{
    double percent = 0;
    for (size_t i = 0; i < search->proposals.count; i++)
        percent += text_same(search->proposals.items[i].kind, "pch") ? search->proposals.items[i].percent : 0;
    return percent > LEAST_PERCENT ? percent : LEAST_PERCENT;
}

bool try_includes(struct search *search, struct error *err)
{
    const size_t kept = search->findings->kept.count;
    const double least = least_percent(search);
    bool ok = true;
    for (const struct proposal *proposal = search->proposals.items;
         ok && proposal < VECTOR_END(&search->proposals) && proposal->percent >= least; proposal++) {
        if (!text_same(proposal->kind, "include") || !proposal->lines.count || !proposal->header)
            continue;
        if (!search_has_time_for(search, least > LEAST_PERCENT ? BUILDS_TO_SPARE : 1)) {
            search_reject(search, (struct change){"include", proposal->title}, "there was no time to try it");
            continue;
        }
        struct attempt attempt = {.search = search, .proposal = proposal};
        ok = try_proposal(&attempt, err);
        free((void *)attempt.needing.items);
        free(attempt.objections.items);
    }
    if (!ok || search->findings->kept.count == kept)
        return ok;
    /* The other kinds are proposed anew, from traces of the sources as they are now. */
    struct objections none = {0};
    ok = search_prove(search, LEEWAY_NONE, "1", &none, err) && search_ask(search, err);
    free(none.items);
    return ok;
}
