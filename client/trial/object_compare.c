#include "trial/object_compare.h"

#include "trial/elf_file.h"

const char *const object_compare_flags[] = {
    "-g0", "-w", "-fno-lto",
    /* Each definition gets a section that is named after it, and unused constants get none. */
    "-ffunction-sections", "-fdata-sections", "-fno-section-anchors", "-fmerge-constants",
    "-ftoplevel-reorder",
    /* What these do depends on the order of the definitions. */
    "-fno-inline", "-fno-ipa-cp", "-fno-ipa-icf", "-fno-ipa-ra", "-fno-ipa-sra", "-fno-sanitize=all",
    /* Up to libstdc++ 12, <iostream> gives each unit a variable with a constructor to run. This turns it into
     * the declaration of an unused function. */
    "-D__ioinit=__ioinit()", NULL};

/* In the order in which differences are reported. */
enum part_kind { PART_DEFINED_SYMBOL, PART_SECTION, PART_USED_SYMBOL };

struct part {
    enum part_kind kind;
    const char *name;
    const char *owner;    /* The name to report. */
    struct slice content; /* Holds no index or offset that depends on the order of the object. */
};

struct parts {
    struct part *items;
    size_t count, capacity;
};

static void add_numbers(struct buffer *content, uint64_t first, uint64_t second)
{
    const uint64_t numbers[] = {first, second};
    buffer_add(content, numbers, sizeof numbers);
}

static void add_place(struct buffer *content, const char *name, uint64_t offset)
{
    add_numbers(content, strlen(name), offset);
    buffer_add_text(content, name);
}

/* A literal that is an address has no bytes yet to be known by. */
static bool is_literal_pool(const struct elf_section *section)
{
    return (section->header.sh_flags & SHF_MERGE) && !section->relocation_count;
}

static void add_target(struct buffer *content, const struct elf_file *file, const Elf64_Rela *relocation)
{
    const struct elf_symbol *symbol = &file->symbols[ELF64_R_SYM(relocation->r_info)];
    const struct elf_section *section = &file->sections[symbol->section];
    const uint64_t addend = (uint64_t)relocation->r_addend;
    if (symbol->binding != STB_LOCAL) {
        add_place(content, symbol->name, addend);
    } else if (is_literal_pool(section)) {
        const bool has_label = symbol->type != STT_SECTION;
        const struct slice literal = elf_literal_at(section, has_label ? symbol->value : addend);
        add_numbers(content, literal.length, has_label ? addend : 0);
        buffer_add(content, literal.bytes, literal.length);
    } else {
        add_place(content, section->name, symbol->value + addend);
    }
}

static struct slice keep(struct buffer *content, struct arena *arena)
{
    const struct slice kept = buffer_slice(content);
    arena_adopt(arena, content->items);
    return kept;
}

static struct part section_part(const struct elf_file *file, const struct elf_section *section,
                                struct arena *arena)
{
    struct buffer content = {0};
    add_numbers(&content, section->header.sh_type, section->header.sh_flags);
    add_numbers(&content, section->header.sh_size, section->header.sh_addralign);
    buffer_add(&content, section->bytes.bytes, section->bytes.length);
    for (size_t i = 0; i < section->relocation_count; i++) {
        const Elf64_Rela *relocation = &section->relocations[i];
        add_numbers(&content, relocation->r_offset, ELF64_R_TYPE(relocation->r_info));
        add_target(&content, file, relocation);
    }
    return (struct part){PART_SECTION, section->name, section->owner ? section->owner->name : section->name,
                         keep(&content, arena)};
}

static struct part symbol_part(const struct elf_file *file, const struct elf_symbol *symbol,
                               struct arena *arena)
{
    struct buffer content = {0};
    add_place(&content, file->sections[symbol->section].name, symbol->value);
    add_numbers(&content, symbol->size, symbol->type);
    add_numbers(&content, symbol->binding, symbol->visibility);
    return (struct part){symbol->section ? PART_DEFINED_SYMBOL : PART_USED_SYMBOL, symbol->name, symbol->name,
                         keep(&content, arena)};
}

/* Literals count where they are used, and unwinding information follows from the code. */
static bool is_compared(const struct elf_section *section)
{
    return (section->header.sh_flags & SHF_ALLOC) && section->header.sh_size && !is_literal_pool(section) &&
           !text_is_any(section->name, ANY_OF(".eh_frame", ".sframe"));
}

static int compare_names(const struct part *a, const struct part *b)
{
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static int compare_parts(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    const int by_name = compare_names(a, b);
    if (by_name)
        return by_name;
    if (a->content.length != b->content.length)
        return a->content.length < b->content.length ? -1 : 1;
    return memcmp(a->content.bytes, b->content.bytes, a->content.length);
}

/* GCC ends the name of a static initialiser, after any priority, with that of the unit's first definition. */
static const char *without_first_definition(const char *name, struct arena *arena)
{
    static const char initialiser[] = "_GLOBAL__sub_I_";
    const char *end = strstr(name, initialiser);
    if (!end)
        return name;
    end += strlen(initialiser);
    return arena_copy(arena, name, (size_t)(end - name) + strspn(end, "0123456789"));
}

static bool read_parts(const char *path, struct parts *parts, struct arena *arena, struct error *err)
{
    static const char iostream_marker[] = "_ZSt21ios_base_library_initv"; /* From libstdc++ 13 on. */
    struct elf_file file;
    if (!elf_file_read(&file, path, arena, err))
        return false;
    for (size_t i = 0; i < file.section_count; i++)
        file.sections[i].name = without_first_definition(file.sections[i].name, arena);
    for (size_t i = 0; i < file.symbol_count; i++)
        if (file.symbols[i].binding != STB_LOCAL && !text_same(file.symbols[i].name, iostream_marker))
            VECTOR_PUSH(parts, symbol_part(&file, &file.symbols[i], arena));
    for (size_t i = 0; i < file.section_count; i++)
        if (is_compared(&file.sections[i]))
            VECTOR_PUSH(parts, section_part(&file, &file.sections[i], arena));
    VECTOR_SORT(parts, compare_parts);
    arena_adopt(arena, parts->items);
    return true;
}

static const char *describe(const struct part *part, const char *change, struct arena *arena)
{
    if (text_starts(part->owner, ".init_array") || text_starts(part->owner, "_GLOBAL__") ||
        strstr(part->owner, "__static_initialization_and_destruction"))
        return "static initialisation changes";
    return arena_format(arena, "'%s' %s", part->owner, change);
}

static const char *find_difference(const struct parts *before, const struct parts *after, struct arena *arena)
{
    size_t i = 0;
    while (i < before->count && i < after->count && compare_parts(&before->items[i], &after->items[i]) == 0)
        i++;
    if (i == before->count && i == after->count)
        return NULL;
    const int order = i == after->count    ? -1
                      : i == before->count ? 1
                                           : compare_names(&before->items[i], &after->items[i]);
    const struct part *part = order > 0 ? &after->items[i] : &before->items[i];
    if (order == 0)
        return describe(part, "changes", arena);
    if (part->kind == PART_USED_SYMBOL)
        return describe(part, order > 0 ? "is newly used" : "is no longer used", arena);
    return describe(part, order > 0 ? "is newly defined" : "is no longer defined", arena);
}

bool object_compare(const char *before, const char *after, const char **difference, struct arena *arena,
                    struct error *err)
{
    struct arena contents = {0};
    struct parts old = {0};
    struct parts new = {0};
    const bool ok = read_parts(before, &old, &contents, err) && read_parts(after, &new, &contents, err);
    *difference = ok ? find_difference(&old, &new, arena) : NULL;
    arena_release(&contents);
    return ok;
}
