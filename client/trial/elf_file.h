/* A 64-bit ELF object in this machine's byte order. Reading checks every offset and index in it. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#include <elf.h>

struct elf_symbol {
    const char *name;
    uint64_t value, size;
    uint32_t section; /* 0 unless the object defines it in one. */
    uint8_t binding, type, visibility;
};

struct elf_section {
    const char *name;
    Elf64_Shdr header;
    struct slice bytes; /* Empty for one that takes no room in the file. */
    Elf64_Rela *relocations;
    size_t relocation_count;
    const struct elf_symbol *owner; /* A function or variable in it, exported if any is; or NULL. */
};

struct elf_file {
    struct elf_section *sections;
    struct elf_symbol *symbols;
    size_t section_count, symbol_count;
};

/* All of the result belongs to `arena`. */
bool elf_file_read(struct elf_file *file, const char *path, struct arena *arena, struct error *err);
/* The string or number at `offset` in a section with SHF_MERGE, which pools them. Empty if there is none. */
struct slice elf_literal_at(const struct elf_section *pool, uint64_t offset);
