/* LLVM's demangler, for the symbols that the C++ runtime's cannot read. */
#pragma once

#include "buildtally/text.h"

/* Appends the readable form of an Itanium symbol, spelled as the C++ runtime would where that is simple.
 * False for a symbol that it cannot read, or whose text is far over SYMBOL_MAX_DEMANGLED_BYTES. */
bool llvm_demangle(const char *symbol, struct buffer *out);

/* The library calls this in place of realloc(); see cmake/Demangler.cmake. */
void *llvm_demangler_realloc(void *block, size_t size);
