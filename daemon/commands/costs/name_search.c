#include "commands/costs/name_search.h"

#include "buildtally/spelling.h"

struct search {
    const char *part;
    struct strings words; /* The short spelling has no word that the long one lacks. */
    struct buffer spelled;
    text_visitor visit;
    void *context;
};

static struct strings words_of(const char *text, struct arena *arena)
{
    static const char separators[] = " :<>(),*&";
    struct strings words = {0};
    for (const char *at = text; *(at += strspn(at, separators)); at += strcspn(at, separators))
        VECTOR_PUSH(&words, arena_copy(arena, at, strcspn(at, separators)));
    arena_adopt(arena, (void *)words.items);
    return words;
}

static void consider(void *context, uint32_t key, struct slice name)
{
    struct search *search = context;
    for (size_t i = 0; i < search->words.count; i++)
        if (!strstr(name.bytes, search->words.items[i]))
            return;
    if (!strstr(name.bytes, search->part)) {
        spelling_shorten(name.bytes, &search->spelled);
        name = buffer_slice(&search->spelled);
    }
    if (strstr(name.bytes, search->part))
        search->visit(search->context, key, name);
}

void name_search(const struct database *database, enum span_kind kind, enum grouping grouping,
                 const struct ids *ids, const char *part, text_visitor visit, void *context)
{
    if (!strpbrk(part, ":<>,)")) {
        database_visit_names(database, kind, grouping, ids, part, visit, context);
        return;
    }
    struct arena arena = {0};
    struct search search = {part, words_of(part, &arena), .visit = visit, .context = context};
    database_visit_names(database, kind, grouping, ids, NULL, consider, &search);
    free(search.spelled.items);
    arena_release(&arena);
}
