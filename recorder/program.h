/* Telling compilers, and what stands in front of them, by their names. */
#pragma once

enum program {
    PROGRAM_OTHER,
    PROGRAM_CLANG,        /* The driver, and with -cc1 the front end. */
    PROGRAM_GCC,          /* Also any other driver that is called cc or c++. */
    PROGRAM_GCC_FRONTEND, /* cc1 or cc1plus. */
    PROGRAM_CACHE,
    PROGRAM_DISTRIBUTOR, /* Sends compiles to other machines. */
};

/* It allocates nothing, since every process of the build asks. */
enum program program_of(const char *path);
