/* Distinct texts, in the order in which they were added. */
#pragma once

#include "base/map.h"

/* A zeroed set is empty. */
struct text_set {
    struct strings texts;
    struct map numbers;
};

/* The text's position in `texts`, after adding a copy if it is new. */
uint32_t text_set_add(struct text_set *set, const char *text, struct arena *arena);
/* The position of a text that has been added. */
uint32_t text_set_position(const struct text_set *set, const char *text);
/* Releases the set, and gives its texts to `arena`. */
struct strings text_set_finish(struct text_set *set, struct arena *arena);
