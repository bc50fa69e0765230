#include "base/text_set.h"

#include <assert.h>

uint32_t text_set_add(struct text_set *set, const char *text, struct arena *arena)
{
    const uint32_t number = map_intern(&set->numbers, digest_text(text), (uint32_t)set->texts.count + 1);
    if (number > set->texts.count)
        VECTOR_PUSH(&set->texts, arena_string(arena, text));
    return number - 1;
}

uint32_t text_set_position(const struct text_set *set, const char *text)
{
    const uint32_t number = map_get(&set->numbers, digest_text(text));
    assert(number);
    return number - 1;
}

struct strings text_set_finish(struct text_set *set, struct arena *arena)
{
    map_release(&set->numbers);
    arena_adopt(arena, (void *)set->texts.items);
    return set->texts;
}
