#include "trial/elf_file.h"

#include "buildtally/file.h"

static bool take(struct slice from, uint64_t offset, uint64_t length, struct slice *part)
{
    if (offset > from.length || length > from.length - offset)
        return false;
    *part = (struct slice){from.bytes + offset, length};
    return true;
}

static bool copy_out(struct slice from, uint64_t offset, void *to, size_t length)
{
    struct slice part;
    return take(from, offset, length, &part) && memcpy(to, part.bytes, length);
}

/* The file's buffer ends with a NUL, so every name does. */
static const char *name_at(const struct elf_file *file, uint32_t table, uint32_t offset)
{
    return table < file->section_count && offset < file->sections[table].bytes.length
               ? file->sections[table].bytes.bytes + offset
               : "";
}

/* Counts that do not fit the file's header are in that of section 0. */
static bool read_sections(struct elf_file *file, struct slice bytes, struct arena *arena)
{
    Elf64_Ehdr header;
    Elf64_Shdr first;
    if (!copy_out(bytes, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_REL ||
        !copy_out(bytes, header.e_shoff, &first, sizeof first))
        return false;
    file->section_count = header.e_shnum ? header.e_shnum : first.sh_size;
    if (file->section_count > bytes.length / sizeof first)
        return false;
    file->sections = arena_alloc(arena, file->section_count, sizeof *file->sections);
    for (size_t i = 0; i < file->section_count; i++) {
        struct elf_section *section = &file->sections[i];
        const Elf64_Shdr *its = &section->header;
        section->bytes = slice_of("");
        if (!copy_out(bytes, header.e_shoff + i * sizeof first, &section->header, sizeof first) ||
            (i && its->sh_type != SHT_NOBITS && !take(bytes, its->sh_offset, its->sh_size, &section->bytes)))
            return false;
    }
    const uint32_t names = header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
    for (size_t i = 0; i < file->section_count; i++)
        file->sections[i].name = name_at(file, names, file->sections[i].header.sh_name);
    return true;
}

static const struct elf_section *section_of_type(const struct elf_file *file, uint32_t type)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].header.sh_type == type)
            return &file->sections[i];
    return NULL;
}

static void offer_owner(struct elf_section *section, const struct elf_symbol *symbol)
{
    if (symbol->type != STT_FUNC && symbol->type != STT_OBJECT && symbol->type != STT_TLS)
        return;
    const struct elf_symbol *owner = section->owner;
    if (!owner || (symbol->binding != STB_LOCAL &&
                   (owner->binding == STB_LOCAL || strcmp(symbol->name, owner->name) < 0)))
        section->owner = symbol;
}

static bool read_symbols(struct elf_file *file, struct arena *arena)
{
    const struct elf_section *table = section_of_type(file, SHT_SYMTAB);
    const struct elf_section *large_indices = section_of_type(file, SHT_SYMTAB_SHNDX);
    file->symbol_count = table ? table->bytes.length / sizeof(Elf64_Sym) : 0;
    file->symbols = arena_alloc(arena, file->symbol_count, sizeof *file->symbols);
    for (size_t i = 0; table && i < file->symbol_count; i++) {
        Elf64_Sym raw;
        memcpy(&raw, table->bytes.bytes + i * sizeof raw, sizeof raw);
        uint32_t section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
        if (raw.st_shndx == SHN_XINDEX &&
            !(large_indices && copy_out(large_indices->bytes, i * sizeof section, &section, sizeof section)))
            return false;
        if (section >= file->section_count)
            return false;
        file->symbols[i] = (struct elf_symbol){name_at(file, table->header.sh_link, raw.st_name),
                                               raw.st_value,
                                               raw.st_size,
                                               section,
                                               ELF64_ST_BIND(raw.st_info),
                                               ELF64_ST_TYPE(raw.st_info),
                                               ELF64_ST_VISIBILITY(raw.st_other)};
        if (section)
            offer_owner(&file->sections[section], &file->symbols[i]);
    }
    return true;
}

static bool read_relocations(struct elf_file *file, struct arena *arena)
{
    for (const struct elf_section *table = file->sections; table < file->sections + file->section_count;
         table++) {
        if (table->header.sh_type != SHT_RELA)
            continue;
        if (table->header.sh_info >= file->section_count)
            return false;
        struct elf_section *section = &file->sections[table->header.sh_info];
        section->relocation_count = table->bytes.length / sizeof(Elf64_Rela);
        section->relocations = arena_alloc(arena, section->relocation_count, sizeof(Elf64_Rela));
        memcpy(section->relocations, table->bytes.bytes, section->relocation_count * sizeof(Elf64_Rela));
        for (size_t i = 0; i < section->relocation_count; i++)
            if (ELF64_R_SYM(section->relocations[i].r_info) >= file->symbol_count)
                return false;
    }
    return !section_of_type(file, SHT_REL);
}

bool elf_file_read(struct elf_file *file, const char *path, struct arena *arena, struct error *err)
{
    struct buffer content = {0};
    const bool is_read = file_read(path, 0, &content, err);
    const struct slice bytes = buffer_slice(&content);
    arena_adopt(arena, content.items);
    *file = (struct elf_file){0};
    return is_read && ((read_sections(file, bytes, arena) && read_symbols(file, arena) &&
                        read_relocations(file, arena)) ||
                       error_set(err, ERROR_BAD_INPUT, "'%s' is not a 64-bit ELF object", path));
}

struct slice elf_literal_at(const struct elf_section *pool, uint64_t offset)
{
    static const char zeros[sizeof(uint64_t)] = {0};
    const uint64_t width = pool->header.sh_entsize;
    const bool has_strings = (pool->header.sh_flags & SHF_STRINGS) && width <= sizeof zeros;
    uint64_t end = offset;
    while (width && end < pool->bytes.length && width <= pool->bytes.length - end) {
        end += width;
        if (!has_strings || memcmp(pool->bytes.bytes + end - width, zeros, width) == 0)
            break;
    }
    return end == offset ? slice_of("") : (struct slice){pool->bytes.bytes + offset, end - offset};
}
