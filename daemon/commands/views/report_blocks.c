#include "commands/views/report_blocks.h"

#include "buildtally/spelling.h"

#define ZLIB_CONST
#include <zlib.h>

enum { COMPRESSION_LEVEL = 2 };

void blocks_add_integer(struct blocks *blocks, const char *lead, int64_t integer)
{
    buffer_add_text(&blocks->json, lead);
    json_append_integer(&blocks->json, integer);
}

void blocks_add_text(struct blocks *blocks, const char *lead, const char *text)
{
    buffer_add_text(&blocks->json, lead);
    json_append_text(&blocks->json, text);
}

void blocks_add_texts(struct blocks *blocks, const char *lead, const char *const *texts, size_t count)
{
    buffer_format(&blocks->json, "%s[", lead);
    for (size_t i = 0; i < count; i++)
        blocks_add_text(blocks, i ? "," : "", texts[i]);
    buffer_add_text(&blocks->json, "]");
}

void blocks_add_answer(struct blocks *blocks, const char *lead, struct answer *answer, bool ok)
{
    buffer_add_text(&blocks->json, lead);
    spelling_apply(&answer->reply);
    if (ok)
        reply_encode(&answer->reply, &blocks->json);
    else
        reply_encode_error(&answer->err, &blocks->json);
}

/* The alphabet is that for URLs. It has no slash, so nothing in it can be taken for the home's path. */
static void add_base64(struct buffer *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    VECTOR_RESERVE(out, out->count + (length / 3 + 1) * 4);
    for (size_t i = 0; i < length; i += 3) {
        const size_t left = length - i;
        const uint32_t bits = (uint32_t)bytes[i] << 16 | (left > 1 ? (uint32_t)bytes[i + 1] << 8 : 0) |
                              (left > 2 ? bytes[i + 2] : 0U);
        for (size_t digit = 0; digit < 4; digit++)
            out->items[out->count++] = (char)(digit <= left ? digits[bits >> (18 - 6 * digit) & 63] : '=');
    }
}

static void add_compressed(struct buffer *out, struct slice text)
{
    uLongf size = compressBound(text.length);
    uint8_t *bytes = memory_checked(malloc(size));
    /* With room for the worst case, only a lack of memory can make it fail. */
    const int status = compress2(bytes, &size, (const Bytef *)text.bytes, text.length, COMPRESSION_LEVEL);
    add_base64(out, memory_checked(status == Z_OK ? bytes : NULL), size);
    free(bytes);
}

void blocks_finish(struct blocks *blocks, const char *end, const char *id)
{
    struct arena arena = {0};
    buffer_add_text(&blocks->json, end);
    buffer_format(&blocks->elements, "<script type=\"application/zlib\" id=\"data-%s\">", id);
    add_compressed(&blocks->elements,
                   slice_of(privacy_hide_home(buffer_text(&blocks->json), blocks->home, &arena)));
    buffer_add_text(&blocks->elements, "</script>\n");
    blocks->json.count = 0;
    arena_release(&arena);
}

void blocks_release(struct blocks *blocks)
{
    free(blocks->json.items);
    free(blocks->elements.items);
}
