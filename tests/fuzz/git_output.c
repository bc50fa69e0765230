#include "fuzz.h"

#include "formats/git_output.h"

enum { OBJECTS = 4 };

static struct git_fields fields_of(struct arena *arena, const uint8_t *data, size_t size)
{
    char *text = fuzz_text(arena, data, size);
    return (struct git_fields){text, text + size};
}

static void hash_in_pieces(struct slice text, size_t piece_bytes, int64_t hashes[OBJECTS])
{
    struct git_hashing hashing = {.hashes = memset(hashes, 0, OBJECTS * sizeof *hashes), .count = OBJECTS};
    for (size_t at = 0; at < text.length; at += piece_bytes)
        git_hashing_add(&hashing, (struct slice){text.bytes + at,
                                                 min_i64((int64_t)piece_bytes, (int64_t)(text.length - at))});
    git_hashing_release(&hashing);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct git_moves moves = {0};
    struct git_files files = {0};
    const char *branch = NULL;
    struct git_fields fields = fields_of(&arena, data, size);
    git_parse_moves(&fields, &moves, &branch, &arena);
    fields = fields_of(&arena, data, size);
    git_parse_tree(&fields, "sub", &files, &files, &arena);
    struct git_index index = {0};
    fields = fields_of(&arena, data, size);
    git_parse_index(&fields, &index);
    free(index.items);

    /* Where a pipe happens to cut the output makes no difference. */
    int64_t whole[OBJECTS];
    int64_t cut[OBJECTS];
    hash_in_pieces((struct slice){(const char *)data, size}, size, whole);
    hash_in_pieces((struct slice){(const char *)data, size}, 3, cut);
    require(memcmp(whole, cut, sizeof whole) == 0);

    free(moves.items);
    free(files.items);
    arena_release(&arena);
    return 0;
}
