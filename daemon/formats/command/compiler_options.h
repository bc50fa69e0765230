/* What is known of single options of clang and GCC. */
#pragma once

#include "buildtally/text.h"

/* 2 where the word at `at` is an option whose value is the next word, else 1. */
size_t compiler_option_length(const struct strings *words, size_t at);
/* Whether the option only hands its value on to a part of the compiler, as -Xclang does. */
bool compiler_option_forwards(const char *option);
/* Whether the option names an output, or has the compiler write a file that is not beside the object, or
 * run another program. */
bool compiler_option_has_side_effect(const char *option);
/* -o, alone or with its value joined on. */
bool compiler_option_is_output(const char *option);
