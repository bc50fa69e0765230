/* To export an open() would put it into every process of the build. Instead, the addresses that the loader
 * has filled in for that function are replaced, in this process alone. */
#include "redirect.h"

#include "buildtally/text.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__) && defined(__LP64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#elif defined(__aarch64__)
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#else
#define CANNOT_REDIRECT
#endif

#ifdef CANNOT_REDIRECT
bool redirect_json_files(const char *path)
{
    (void)path;
    return false;
}
#else

static const char *destination;

static int open_redirected(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, (flags & O_TRUNC) && text_ends(path, ".json") ? destination : path, flags, mode);
}

struct patching {
    size_t replaced;
    bool has_failed;
};

/* The program or one of its libraries. */
struct module {
    Elf64_Addr base;
    const Elf64_Dyn *dynamic;
};

static void *pointer_to(Elf64_Addr address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr): ELF gives addresses as integers.
}

static Elf64_Xword dynamic_value(const struct module *module, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = module->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has made it absolute, unless the section is read-only. */
static const void *dynamic_table(const struct module *module, Elf64_Sxword tag)
{
    const Elf64_Addr address = dynamic_value(module, tag);
    return address ? pointer_to(address < module->base ? module->base + address : address) : NULL;
}

static void replace_slot(struct patching *patching, Elf64_Addr slot)
{
    const Elf64_Addr page_size = (Elf64_Addr)getpagesize();
    if (mprotect(pointer_to(slot - slot % page_size), page_size, PROT_READ | PROT_WRITE) != 0) {
        patching->has_failed = true;
        return;
    }
    *(Elf64_Addr *)pointer_to(slot) = (Elf64_Addr)open_redirected;
    patching->replaced++;
}

static void patch_table(struct patching *patching, const struct module *module, Elf64_Sxword table_tag,
                        Elf64_Sxword size_tag, size_t first)
{
    const Elf64_Rela *relocations = dynamic_table(module, table_tag);
    const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    const size_t count =
        relocations && symbols && names ? dynamic_value(module, size_tag) / sizeof *relocations : 0;
    for (size_t i = first; i < count; i++) {
        const Elf64_Xword type = ELF64_R_TYPE(relocations[i].r_info);
        if (type != CALL_SLOT && type != ADDRESS_SLOT)
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (symbol->st_shndx == SHN_UNDEF && text_is_any(names + symbol->st_name, ANY_OF("open", "open64")))
            replace_slot(patching, module->base + relocations[i].r_offset);
    }
}

/* LLVM's support library opens the trace, and is part of the program or a library of its own. */
static int patch_module(struct dl_phdr_info *info, size_t size, void *patching)
{
    (void)size;
    if (*info->dlpi_name && !strstr(info->dlpi_name, "libLLVM"))
        return 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const struct module module = {info->dlpi_addr,
                                      pointer_to(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr)};
        patch_table(patching, &module, DT_JMPREL, DT_PLTRELSZ, 0);
        /* The relocations that name no symbol come first, and LLVM has very many. */
        patch_table(patching, &module, DT_RELA, DT_RELASZ, dynamic_value(&module, DT_RELACOUNT));
    }
    return 0;
}

bool redirect_json_files(const char *path)
{
    struct patching patching = {0};
    destination = path;
    (void)dl_iterate_phdr(patch_module, &patching);
    return patching.replaced && !patching.has_failed;
}
#endif
