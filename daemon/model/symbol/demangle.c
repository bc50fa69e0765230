#include "model/symbol/symbol.h"

#include "model/symbol/microsoft.h"

#include <setjmp.h>

/* The C++ runtime's demangler. Unlike __cxa_demangle() it passes its output to a callback and allocates
 * nothing, so it is safe to jump out of it. */
int runtime_demangle(const char *symbol, void (*add)(const char *, size_t, void *),
                     void *context) __asm__("__gcclibcxx_demangle_callback");

struct output {
    struct buffer *buffer;
    size_t limit;
    jmp_buf give_up;
};

/* The output needs a limit: with back-references, a symbol of 157 bytes can expand to 35 MB. */
static void add_piece(const char *piece, size_t length, void *context)
{
    struct output *output = context;
    if (output->buffer->count + length > output->limit)
        longjmp(output->give_up, 1);
    buffer_add(output->buffer, piece, length);
}

static bool demangle_itanium(const char *symbol, struct buffer *out)
{
    struct output output = {.buffer = out, .limit = out->count + SYMBOL_MAX_DEMANGLED_BYTES};
    if (setjmp(output.give_up))
        return false;
    return runtime_demangle(symbol, add_piece, &output) == 0;
}

void symbol_demangle(const char *symbol, struct buffer *out)
{
    const size_t start = out->count;
    const char *mangled = text_starts(symbol, "__Z") ? symbol + 1 : symbol; /* Apple adds an underscore. */
    /* Without the prefix, the C function `f` would be read as the type `float`. */
    const bool is_read =
        text_starts(mangled, "_Z") ? demangle_itanium(mangled, out) : microsoft_demangle(symbol, out);
    if (is_read && out->count - start <= SYMBOL_MAX_DEMANGLED_BYTES)
        return;
    out->count = start;
    buffer_add_text(out, symbol);
}
