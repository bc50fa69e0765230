/* GCC's own headers, which only work in this order and after the system's. */
#pragma once

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

#include <gcc-plugin.h>

/* In a development build of GCC, the macros that read a tree would abort on one that is half built. */
#undef ENABLE_TREE_CHECKING

#include <tree.h>

#include <cp/cp-tree.h>

#include <c-family/c-pragma.h>
#include <diagnostic.h>
#include <opts.h>
#include <plugin-version.h>
#include <toplev.h>
#include <tree-pass.h>

/* One plugin is loaded by cc1plus, cc1 and lto1. A symbol that any of them lacks must be weak, or that
 * program refuses the plugin and the build fails. */
// NOLINTBEGIN(readability-redundant-declaration)
extern cpp_reader *parse_in __attribute__((weak));
extern cpp_callbacks *cpp_get_callbacks(cpp_reader *) __attribute__((weak));
extern const char *pch_file __attribute__((weak));
extern int at_eof __attribute__((weak));
extern tinst_level *current_instantiation() __attribute__((weak));
extern void walk_specializations(bool, void (*)(bool, spec_entry *, void *), void *) __attribute__((weak));
// NOLINTEND(readability-redundant-declaration)

namespace buildtally
{

inline bool is_c_family()
{
    return &parse_in != nullptr;
}

inline bool is_cxx()
{
    return &current_instantiation != nullptr;
}

} // namespace buildtally
