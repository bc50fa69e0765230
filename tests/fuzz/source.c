#include "fuzz.h"

#include "formats/source.h"
#include "formats/tokens.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct buffer includes = {0};
    const char *text = fuzz_text(&arena, data, size);
    const int64_t lines = source_list_includes(text, &includes);
    struct include_line include;
    const char *list = buffer_text(&includes);
    while (source_next_include(&list, &include))
        require(include.line >= 1 && include.line <= size &&
                memmem(text, size, include.name.bytes, include.name.length));
    require(!*list && lines >= 0 && (size_t)lines <= size);

    /* A list can also come from a damaged database. */
    for (list = text; source_next_include(&list, &include);)
        require(include.name.length <= include.spelling.length && list <= text + size);

    struct tokens tokens = tokens_begin(text);
    for (struct token token; tokens_next(&tokens, &token);)
        require(token.text.length && token.text.bytes + token.text.length <= text + size &&
                token.line <= size);

    includes.count = 0;
    buffer_add(&includes, data, size);
    require(source_hash(&includes) != 0);
    free(includes.items);
    arena_release(&arena);
    return 0;
}
