#include "model/symbol/llvm.h"

#include "model/symbol/symbol.h"
#include "model/symbol/syntax.h"

#include <setjmp.h>

/* The library's parser recurses without a limit, so the symbol's length has to bound its stack. */
enum { LONGEST_SYMBOL_BYTES = 8 << 10 };

/* llvm::ItaniumPartialDemangler. It parses and prints in separate calls, and printing holds nothing but its
 * output, so it is safe to jump out of that. */
struct parser {
    void *root, *context;
};

void parser_construct(struct parser *parser) __asm__("_ZN4llvm23ItaniumPartialDemanglerC1Ev");
void parser_destroy(struct parser *parser) __asm__("_ZN4llvm23ItaniumPartialDemanglerD1Ev");
bool parser_fails_on(struct parser *parser,
                     const char *symbol) __asm__("_ZN4llvm23ItaniumPartialDemangler15partialDemangleEPKc");
char *parser_print(const struct parser *parser, char *text,
                   size_t *size) __asm__("_ZNK4llvm23ItaniumPartialDemangler14finishDemangleEPcPm");

/* Set while this thread prints. */
static _Thread_local jmp_buf *give_up;

/* The library doubles its room, so a text within the limit never asks for four times as much. */
__attribute__((used)) void *llvm_demangler_realloc(void *block, size_t size)
{
    if (give_up && size > (size_t)4 * SYMBOL_MAX_DEMANGLED_BYTES) {
        free(block);
        longjmp(*give_up, 1);
    }
    return realloc(block, size);
}

/* NULL if the text grew too long. */
static char *print(const struct parser *parser)
{
    jmp_buf here;
    if (setjmp(here)) {
        give_up = NULL;
        return NULL;
    }
    give_up = &here;
    char *text = parser_print(parser, NULL, NULL);
    give_up = NULL;
    return text;
}

/* A lambda whose parameters are being copied. */
struct open_lambda {
    const char *end;
    unsigned long number;
};

struct respelling {
    struct buffer *out;
    VECTOR(struct open_lambda) lambdas;
};

/* LLVM counts 'lambda', 'lambda0', 'lambda1' where the runtime counts #1, #2, #3. Moves past the quote. */
static unsigned long take_number(const char **at)
{
    char *end = NULL;
    const unsigned long written = strtoul(*at, &end, 10);
    const unsigned long number = end == *at ? 1 : written + 2;
    *at = end + (*end == '\'');
    return number;
}

/* `'lambda'(int)` becomes `{lambda(int)#1}`. */
static const char *open_lambda(struct respelling *respelling, const char *at)
{
    const unsigned long number = take_number(&at);
    const char *parameters = strchrnul(*at == '<' ? syntax_skip_arguments(at) : at, '(');
    VECTOR_PUSH(&respelling->lambdas, (struct open_lambda){syntax_skip_parentheses(parameters), number});
    buffer_add_text(respelling->out, "{lambda");
    return at;
}

/* Returns the next position. */
static const char *respell_piece(struct respelling *respelling, const char *at)
{
    struct buffer *out = respelling->out;
    const char *end = at + 1;
    if (text_starts(at, "'lambda"))
        return open_lambda(respelling, at + strlen("'lambda"));
    if (text_starts(at, "'unnamed")) {
        end = at + strlen("'unnamed");
        buffer_format(out, "{unnamed type#%lu}", take_number(&end));
        return end;
    }
    if (text_starts(at, "std::nullptr_t")) {
        buffer_add_text(out, "decltype(nullptr)");
        return at + strlen("std::nullptr_t");
    }
    while (syntax_is_word_byte(*at) && syntax_is_word_byte(*end))
        end++;
    if (slice_is((struct slice){at, (size_t)(end - at)}, "operator"))
        end = syntax_skip_operator(end, true);
    else if (text_starts(at, " >>"))
        end = at + strlen(" >>");
    buffer_add(out, at, (size_t)(end - at));
    if ((*end == '>' || *end == '<') && end[-1] == *end && (*end == '>' || *at == 'o'))
        buffer_add_text(out, " ");
    return end;
}

/* One class must have one name, whichever demangler read the symbols of its functions. */
static void respell(const char *text, struct buffer *out)
{
    struct respelling respelling = {.out = out};
    for (const char *at = text; *at;) {
        at = respell_piece(&respelling, at);
        while (respelling.lambdas.count && respelling.lambdas.items[respelling.lambdas.count - 1].end <= at)
            buffer_format(out, "#%lu}", respelling.lambdas.items[--respelling.lambdas.count].number);
    }
    free(respelling.lambdas.items);
}

bool llvm_demangle(const char *symbol, struct buffer *out)
{
    if (strlen(symbol) > LONGEST_SYMBOL_BYTES)
        return false;
    struct arena arena = {0};
    const char *suffix = strchrnul(symbol, '.');
    struct parser parser;
    parser_construct(&parser);
    char *text = parser_fails_on(&parser, arena_copy(&arena, symbol, (size_t)(suffix - symbol)))
                     ? NULL
                     : print(&parser);
    parser_destroy(&parser);
    arena_release(&arena);
    if (!text)
        return false;
    respell(text, out);
    free(text);
    if (*suffix)
        buffer_format(out, " [clone %s]", suffix);
    return true;
}
