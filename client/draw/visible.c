#include "draw/visible.h"

#include <inttypes.h>
#include <wchar.h>

enum manner { AS_LINE, AS_LINES, AS_JSON };

static bool is_printable_ascii(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static bool is_harmful(uint32_t code_point, enum manner manner)
{
    if (code_point == '\n' || code_point == '\t')
        return manner != AS_LINES;
    const bool controls = code_point < ' ' || (code_point >= 0x7F && code_point <= 0x9F);
    const bool reorders = code_point == 0x061C || code_point == 0x200E || code_point == 0x200F ||
                          (code_point >= 0x2028 && code_point <= 0x202E) ||
                          (code_point >= 0x2066 && code_point <= 0x2069);
    return controls || reorders;
}

static void add_escape(struct buffer *out, uint32_t code_point, bool is_byte)
{
    if (code_point == '\n' || code_point == '\t')
        buffer_add_text(out, code_point == '\n' ? "\\n" : "\\t");
    else if (is_byte)
        buffer_format(out, "\\x%02" PRIx32, code_point);
    else
        buffer_format(out, "\\u%04" PRIx32, code_point);
}

static const char *escape(struct arena *arena, const char *text, enum manner manner)
{
    struct buffer out = {0};
    const char *pending = text;
    for (const char *at = text; *at;) {
        uint32_t code_point = (uint8_t)*at;
        const size_t length = is_printable_ascii(*at) ? 1 : text_decode_utf8(at, &code_point);
        const char *next = at + (length ? length : 1);
        if (!length || is_harmful(code_point, manner)) {
            buffer_add(&out, pending, (size_t)(at - pending));
            add_escape(&out, length ? code_point : (uint8_t)*at, length <= 1 && manner != AS_JSON);
            pending = next;
        }
        at = next;
    }
    if (!out.items)
        return text;
    buffer_add_text(&out, pending);
    return arena_adopt(arena, buffer_text(&out));
}

const char *visible_line(struct arena *arena, const char *text)
{
    return escape(arena, text, AS_LINE);
}

const char *visible_lines(struct arena *arena, const char *text)
{
    return escape(arena, text, AS_LINES);
}

const char *visible_json(struct arena *arena, const char *json)
{
    return escape(arena, json, AS_JSON);
}

struct glyph visible_glyph(const char *text)
{
    if (is_printable_ascii(*text))
        return (struct glyph){1, 1};
    uint32_t code_point = 0;
    const size_t length = text_decode_utf8(text, &code_point);
    const int width = length ? wcwidth((wchar_t)code_point) : 1;
    return (struct glyph){length ? length : 1, width < 0 ? 1 : (size_t)width};
}

size_t visible_width(struct slice text)
{
    size_t width = 0;
    for (size_t at = 0; at < text.length;) {
        const struct glyph glyph = visible_glyph(text.bytes + at);
        width += glyph.width;
        at += glyph.length;
    }
    return width;
}
