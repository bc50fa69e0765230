#include "formats/command/compiler_options.h"

/* These take the next word as their value, and so do the next. */
static const char *const reading_options[] = {"-A",
                                              "-B",
                                              "-D",
                                              "-F",
                                              "-I",
                                              "-L",
                                              "-T",
                                              "-U",
                                              "-l",
                                              "-u",
                                              "-x",
                                              "-z",
                                              "-arch",
                                              "-target",
                                              "-framework",
                                              "-include",
                                              "-include-pch",
                                              "-imacros",
                                              "-idirafter",
                                              "-iframework",
                                              "-iprefix",
                                              "-iquote",
                                              "-isysroot",
                                              "-isystem",
                                              "-isystem-after",
                                              "-cxx-isystem",
                                              "-ivfsoverlay",
                                              "-iwithprefix",
                                              "-iwithprefixbefore",
                                              "-iwithsysroot",
                                              "-resource-dir",
                                              "-working-directory",
                                              "-Xassembler",
                                              "-Xlinker",
                                              "-Xanalyzer",
                                              "--config",
                                              "--include",
                                              "--include-directory",
                                              "--define-macro",
                                              "--language",
                                              "--param",
                                              "--sysroot",
                                              NULL};

static const char *const writing_options[] = {"-o",
                                              "--output",
                                              "-MF",
                                              "-MJ",
                                              "-MQ",
                                              "-MT",
                                              "-dependency-dot",
                                              "-dependency-file",
                                              "-module-dependency-dir",
                                              "-header-include-file",
                                              "-diagnostic-log-file",
                                              "-serialize-diagnostics",
                                              "--serialize-diagnostics",
                                              "-serialize-diagnostic-file",
                                              "-gen-cdb-fragment-path",
                                              "-dumpdir",
                                              "-dumpbase",
                                              "-aux-info",
                                              "-opt-record-file",
                                              "-split-dwarf-output",
                                              "-stack-usage-file",
                                              "-coverage-notes-file",
                                              "-index-store-path",
                                              "-wrapper",
                                              "-ccc-gcc-name",
                                              NULL};

/* The starts of options that write, or run another program, and have no value in the next word. */
static const char *const writing_prefixes[] = {"-M",
                                               "--output=",
                                               "--write-dependencies",
                                               "--write-user-dependencies",
                                               "-ftime-trace",
                                               "-time-trace",
                                               "-fplugin-arg-buildtally-",
                                               "-fproc-stat-report",
                                               "-save-temps",
                                               "--save-temps",
                                               "-save-stats",
                                               "--save-stats",
                                               "-stats-file",
                                               "-info-output-file",
                                               "-fmodule-output",
                                               "-fmodules-cache-path",
                                               "-fsave-optimization-record",
                                               "-foptimization-record-",
                                               "-fcrash-diagnostics",
                                               "-gen-reproducer",
                                               "-fthin-link-bitcode",
                                               "-fcodegen-data-generate",
                                               "-coverage-notes-file=",
                                               "-dumpdir=",
                                               "-fdeps-file",
                                               "-fdump-",
                                               "-fopt-info",
                                               "-fdiagnostics-format",
                                               "--symbol-graph-dir",
                                               "-emit-symbol-graph",
                                               "-fno-integrated-as",
                                               "-no-integrated-as"};

bool compiler_option_forwards(const char *option)
{
    return text_is_any(option, ANY_OF("-Xclang", "-Xpreprocessor", "-mllvm")) ||
           text_starts(option, "-Xarch_");
}

/* Spares most words of a long command the search of the lists. */
static bool is_plainly_whole(const char *option)
{
    if (option[1] == 'f')
        return !text_same(option, "-framework");
    return (option[1] && strchr("DIOW", option[1]) && option[2]) || strchr(option, '=');
}

size_t compiler_option_length(const struct strings *words, size_t at)
{
    const char *option = words->items[at];
    if (*option != '-' || at + 1 == words->count || is_plainly_whole(option))
        return 1;
    return compiler_option_forwards(option) || text_is_any(option, reading_options) ||
                   text_is_any(option, writing_options)
               ? 2
               : 1;
}

bool compiler_option_has_side_effect(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(writing_prefixes); i++)
        if (text_starts(option, writing_prefixes[i]))
            return true;
    return text_is_any(option, writing_options) || compiler_option_is_output(option);
}

bool compiler_option_is_output(const char *option)
{
    return text_starts(option, "-o") && !text_starts(option, "-objc") &&
           !text_starts(option, "-object-file-name") && !text_starts(option, "-openmp");
}
