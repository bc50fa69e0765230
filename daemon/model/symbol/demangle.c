#include "model/symbol/symbol.h"

#include "model/symbol/llvm.h"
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

/* The runtime's spelling is the one that c++filt, gdb and perf show, so LLVM gets only what it cannot read.
 */
static bool demangle_itanium(const char *symbol, struct buffer *out)
{
    const size_t start = out->count;
    struct output output = {.buffer = out, .limit = start + SYMBOL_MAX_DEMANGLED_BYTES};
    if (setjmp(output.give_up))
        return false;
    if (runtime_demangle(symbol, add_piece, &output) == 0)
        return true;
    out->count = start;
    return llvm_demangle(symbol, out);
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

/* The length of `symbol` without its last `.NUMBER`, and without the word that says what the number counts.
 */
static size_t length_without_suffix(struct slice symbol)
{
    static const char *const words[] = {".llvm", ".__uniq", ".lto_priv", ".specialized", ".constprop",
                                        ".isra", ".part",   ".cold",     ".localalias"};
    size_t digits = symbol.length;
    while (digits && symbol.bytes[digits - 1] >= '0' && symbol.bytes[digits - 1] <= '9')
        digits--;
    if (digits == symbol.length || digits < 2 || symbol.bytes[digits - 1] != '.')
        return symbol.length;
    const char *dot = memrchr(symbol.bytes, '.', digits - 1);
    if (!dot)
        return slice_starts(symbol, "_Z") ? digits - 1 : symbol.length;
    for (size_t i = 0; dot > symbol.bytes && i < COUNT_OF(words); i++)
        if (slice_is((struct slice){dot, (size_t)(symbol.bytes + digits - 1 - dot)}, words[i]))
            return (size_t)(dot - symbol.bytes);
    return symbol.length;
}

struct slice symbol_identity(struct slice symbol)
{
    for (size_t length = 0; (length = length_without_suffix(symbol)) < symbol.length;)
        symbol.length = length;
    return symbol;
}
