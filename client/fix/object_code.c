#include "fix/object_code.h"

#include "buildtally/file.h"
#include "trial/elf_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct visit {
    uint32_t walk, position; /* The last walk that reached the section, and how early. */
    bool is_used;            /* By a definition other than an initialiser. */
};

/* A walk goes from one definition through the local sections that it refers to. */
struct reader {
    struct elf_file file;
    struct visit *visits; /* By section. */
    struct ids reached;
    uint32_t walk;
    uint64_t digest;
    bool is_in_initialiser, sets_up_iostream;
    struct definitions *definitions;
    const char *source;
    struct arena *arena;
};

static void mix(struct reader *reader, const void *bytes, size_t length)
{
    reader->digest = XXH3_64bits_withSeed(bytes, length, reader->digest);
}

static void mix_number(struct reader *reader, uint64_t number)
{
    mix(reader, &number, sizeof number);
}

static void mix_name(struct reader *reader, const char *name)
{
    reader->sets_up_iostream |= text_starts(name, "_ZNSt8ios_base4Init") || text_same(name, "_ZStL8__ioinit");
    mix(reader, name, strlen(name));
}

/* Such a section pools the unit's strings or numbers, so only the one at `offset` counts. */
static void mix_literal(struct reader *reader, const struct elf_section *pool, uint64_t offset)
{
    const struct slice literal = elf_literal_at(pool, offset);
    const bool is_text = (pool->header.sh_flags & SHF_STRINGS) && pool->header.sh_entsize == 1;
    /* __FILE__ spells a header's path as the first #include of it did, which may have a `.` or `..`. */
    if (is_text && *literal.bytes == '/' && file_exists(literal.bytes))
        mix_name(reader, path_tidy(reader->arena, literal.bytes));
    else
        mix(reader, literal.bytes, literal.length);
}

static void reach(struct reader *reader, uint32_t section)
{
    struct visit *visit = &reader->visits[section];
    if (visit->walk != reader->walk) {
        visit->walk = reader->walk;
        visit->position = (uint32_t)reader->reached.count;
        visit->is_used |= !reader->is_in_initialiser;
        VECTOR_PUSH(&reader->reached, section);
    }
    mix_number(reader, visit->position);
}

/* The name of a local type holds a lambda's number, which depends on what was compiled before it. */
static bool is_type_name(const struct elf_section *section)
{
    return section->owner && text_starts(section->owner->name, "_ZTS");
}

static void mix_target(struct reader *reader, const Elf64_Rela *relocation)
{
    const struct elf_symbol *symbol = &reader->file.symbols[ELF64_R_SYM(relocation->r_info)];
    const struct elf_section *section = &reader->file.sections[symbol->section];
    const uint64_t addend = (uint64_t)relocation->r_addend;
    if (symbol->binding != STB_LOCAL) {
        mix_name(reader, symbol->name);
        mix_number(reader, addend);
    } else if (section->header.sh_flags & SHF_MERGE) {
        mix_literal(reader, section, symbol->value + (symbol->type == STT_SECTION ? addend : 0));
    } else if (section->owner && section->owner->binding != STB_LOCAL) {
        mix_name(reader, section->owner->name);
        mix_number(reader, symbol->value + addend);
    } else if (!is_type_name(section) && !text_same(section->name, ".text.startup")) {
        reach(reader, symbol->section);
        mix_number(reader, symbol->value + addend);
    }
}

static bool is_local_variable(const struct elf_section *section)
{
    return section->owner && section->owner->binding == STB_LOCAL && (section->header.sh_flags & SHF_WRITE) &&
           !text_starts(section->name, ".data.rel.ro");
}

static void mix_range(struct reader *reader, const struct elf_section *section, uint64_t start, uint64_t size)
{
    mix_number(reader, size);
    if (start <= section->bytes.length && size <= section->bytes.length - start)
        mix(reader, section->bytes.bytes + start, size);
    /* Zeroed variables differ only by name. Compilers number those whose names repeat. */
    if (is_local_variable(section)) {
        reader->sets_up_iostream |= text_same(section->owner->name, "_ZStL8__ioinit");
        mix(reader, section->owner->name, strcspn(section->owner->name, ".$"));
    }
    for (size_t i = 0; i < section->relocation_count; i++) {
        const Elf64_Rela *relocation = &section->relocations[i];
        if (relocation->r_offset - start >= size)
            continue;
        mix_number(reader, relocation->r_offset - start);
        mix_target(reader, relocation);
    }
}

static void begin_walk(struct reader *reader, bool is_in_initialiser)
{
    reader->walk++;
    reader->digest = reader->reached.count = 0;
    reader->is_in_initialiser = is_in_initialiser;
    reader->sets_up_iostream = false;
}

static void end_walk(struct reader *reader, enum definition_kind kind, const char *name)
{
    for (size_t i = 0; i < reader->reached.count; i++) {
        const struct elf_section *section = &reader->file.sections[reader->reached.items[i]];
        mix_range(reader, section, 0, section->header.sh_size);
    }
    if (kind != DEFINITION_INITIALISER || !reader->sets_up_iostream)
        VECTOR_PUSH(reader->definitions, (struct definition){arena_string(reader->arena, name),
                                                             reader->digest, kind, reader->source});
}

static void add_symbol(struct reader *reader, const struct elf_symbol *symbol, enum definition_kind kind)
{
    begin_walk(reader, kind == DEFINITION_INITIALISER);
    mix_range(reader, &reader->file.sections[symbol->section], symbol->value, symbol->size);
    end_walk(reader, kind, kind == DEFINITION_INITIALISER ? "" : symbol->name);
}

/* What only registers a destructor, or calls the initialisers that are compared by themselves. */
static bool is_startup_glue(const struct elf_file *file, const Elf64_Rela *relocation)
{
    const struct elf_symbol *symbol = &file->symbols[ELF64_R_SYM(relocation->r_info)];
    const struct elf_symbol *owner = file->sections[symbol->section].owner;
    const char *name = symbol->type == STT_SECTION && owner ? owner->name : symbol->name;
    return text_starts(name, "_GLOBAL__") || text_starts(name, "__cxx_global_") ||
           text_is_any(name, ANY_OF("__cxa_atexit", "__dso_handle", "_Unwind_Resume"));
}

static void add_references(struct reader *reader, const struct elf_section *section)
{
    for (size_t i = 0; i < section->relocation_count; i++) {
        if (is_startup_glue(&reader->file, &section->relocations[i]))
            continue;
        begin_walk(reader, true);
        mix_target(reader, &section->relocations[i]);
        end_walk(reader, DEFINITION_INITIALISER, "");
    }
}

/* Clang makes a function for each variable's initialiser. GCC makes one for the whole unit, of which only the
 * references can be compared with those of other units. */
static void add_symbols(struct reader *reader)
{
    for (size_t i = 0; i < reader->file.symbol_count; i++) {
        const struct elf_symbol *symbol = &reader->file.symbols[i];
        if (!symbol->section || symbol->type == STT_SECTION)
            continue;
        if (symbol->binding != STB_LOCAL)
            add_symbol(reader, symbol, symbol->binding == STB_GLOBAL ? DEFINITION_STRONG : DEFINITION_WEAK);
        else if (text_starts(symbol->name, "__cxx_global_var_init"))
            add_symbol(reader, symbol, DEFINITION_INITIALISER);
        else if (text_starts(symbol->name, "_Z41__static_initialization_and_destruction"))
            add_references(reader, &reader->file.sections[symbol->section]);
    }
}

static void add_sections(struct reader *reader)
{
    for (size_t i = 0; i < reader->file.section_count; i++) {
        const struct elf_section *section = &reader->file.sections[i];
        if (section->header.sh_type == SHT_INIT_ARRAY || section->header.sh_type == SHT_FINI_ARRAY)
            add_references(reader, section);
        else if (reader->visits[i].is_used && is_local_variable(section))
            VECTOR_PUSH(reader->definitions,
                        (struct definition){arena_string(reader->arena, section->owner->name), 0,
                                            DEFINITION_VARIABLE, reader->source});
    }
}

bool object_code_read(const char *path, const char *source, struct definitions *definitions,
                      struct arena *arena, struct error *err)
{
    struct arena content = {0};
    struct reader reader = {.definitions = definitions, .source = source, .arena = arena};
    const bool ok = elf_file_read(&reader.file, path, &content, err);
    if (ok) {
        reader.visits = arena_alloc(&content, reader.file.section_count, sizeof *reader.visits);
        add_symbols(&reader);
        add_sections(&reader);
    }
    free(reader.reached.items);
    arena_release(&content);
    return ok;
}
