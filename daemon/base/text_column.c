#include "base/text_column.h"

#include <zstd.h>

enum { BLOCK_BYTES = 256 << 10, COMPRESSION_LEVEL = 1 };

static void close_block(struct text_column *column)
{
    const size_t bound = ZSTD_compressBound(column->open.count);
    char *bytes = memory_checked(malloc(bound));
    const size_t size =
        ZSTD_compress(bytes, bound, column->open.items, column->open.count, COMPRESSION_LEVEL);
    /* The buffer fits the worst case, so compression can fail only for lack of memory. */
    char *kept = memcpy(memory_checked(ZSTD_isError(size) ? NULL : malloc(size)), bytes, size);
    free(bytes);
    VECTOR_PUSH(&column->blocks, (struct text_block){column->first_open, column->open.count, size, kept});
    column->first_open = column->count;
    column->open.count = 0;
}

void text_column_add(struct text_column *column, struct slice text)
{
    buffer_add(&column->open, text.bytes, text.length);
    VECTOR_PUSH(&column->open, '\0');
    column->count++;
    if (column->open.count >= BLOCK_BYTES)
        close_block(column);
}

struct visit {
    const struct ids *positions;
    size_t next; /* In `positions`. */
    const char *part;
    text_visitor visitor;
    void *context;
};

static bool wants_before(const struct visit *visit, uint32_t end)
{
    return !visit->positions ||
           (visit->next < visit->positions->count && visit->positions->items[visit->next] < end);
}

static void visit_strings(struct visit *visit, const char *text, uint32_t first, uint32_t end)
{
    for (uint32_t position = first; position < end && wants_before(visit, end); position++) {
        const size_t length = strlen(text);
        if (wants_before(visit, position + 1)) {
            visit->next++;
            if (!visit->part || strstr(text, visit->part))
                visit->visitor(visit->context, position, (struct slice){text, length});
        }
        text += length + 1;
    }
}

void text_column_visit(const struct text_column *column, const struct ids *positions, const char *part,
                       text_visitor visit, void *context)
{
    struct visit state = {positions, 0, part, visit, context};
    struct buffer plain = {0};
    ZSTD_DCtx *decompressor = memory_checked(ZSTD_createDCtx());
    for (size_t i = 0; i < column->blocks.count; i++) {
        const struct text_block *block = &column->blocks.items[i];
        const uint32_t end = i + 1 < column->blocks.count ? block[1].first : column->first_open;
        if (!wants_before(&state, end))
            continue;
        VECTOR_RESERVE(&plain, block->plain_size);
        const size_t size =
            ZSTD_decompressDCtx(decompressor, plain.items, block->plain_size, block->bytes, block->size);
        visit_strings(&state, memory_checked(ZSTD_isError(size) ? NULL : plain.items), block->first, end);
    }
    visit_strings(&state, column->open.items, column->first_open, column->count);
    ZSTD_freeDCtx(decompressor);
    free(plain.items);
}

void text_column_release(struct text_column *column)
{
    for (size_t i = 0; i < column->blocks.count; i++)
        free(column->blocks.items[i].bytes);
    free(column->blocks.items);
    free(column->open.items);
    *column = (struct text_column){0};
}
