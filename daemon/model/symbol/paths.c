/* The file paths inside names. */
#include "model/symbol/symbol.h"
#include "model/symbol/syntax.h"

enum { BLOCK_BYTES = 32 };

static bool is_colon_and_digit(const char *at)
{
    return (uint8_t)(at[0] == ':') & (uint8_t)((uint8_t)(at[1] - '0') < 10);
}

/* Names are full of `::` and few have a path, so whole blocks are ruled out by a loop that vectorises. */
static const char *find_colon_and_digit(const char *at, const char *end)
{
    for (; end - at > BLOCK_BYTES; at += BLOCK_BYTES) {
        uint8_t found = 0;
        for (int i = 0; i < BLOCK_BYTES; i++)
            found |= (uint8_t)is_colon_and_digit(at + i);
        if (found)
            break;
    }
    for (; end - at > 1; at++)
        if (is_colon_and_digit(at))
            return at;
    return NULL;
}

/* Where the path that ends at `end` begins, no earlier than `floor`, or NULL. */
static const char *find_path_start(const char *name, const char *floor, const char *end)
{
    static const char spelling[] = "<Spelling=";
    for (const char *at = end; at > floor;) {
        at--;
        const char *path = *at == '(' ? syntax_label_path(at) : NULL;
        if (path)
            return path;
        if (*at == '<' && text_starts(at, spelling))
            return at + strlen(spelling);
    }
    if (floor == name)
        return *name == '<' ? name + 1 : name;
    floor += *floor == '>'; /* The second half of a range. */
    return text_starts(floor, ", ") ? floor + 2 : NULL;
}

bool symbol_find_path(struct slice name, size_t from, struct slice *path)
{
    const char *floor = name.bytes + from;
    for (const char *at = floor; (at = find_colon_and_digit(at, name.bytes + name.length)); at++) {
        const char *after = syntax_skip_position(at);
        if (!after || !strchr(")>, ", *after))
            continue;
        const char *start = find_path_start(name.bytes, floor, at);
        /* `<built-in>` and `<scratch space>` are no files, and `line` stands for the file before. */
        if (start && start < at && at[-1] != '>') {
            *path = (struct slice){start, (size_t)(at - start)};
            if (!slice_is(*path, "line"))
                return true;
        }
        floor = after;
        at = after - 1;
    }
    return false;
}
