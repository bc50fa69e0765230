/* compile_commands.json. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

/* Paths are as the database spells them: absolute, or relative to `directory`. Windows' backslashes are
 * turned into slashes. Everything lasts only for the visit. */
struct compile_command {
    const char *directory; /* Where the compiler runs, which `cd` may have changed. */
    const char *source;
    const char *output; /* From -o or /Fo where the command has one, else from "output". */
    const char *trace;  /* Where clang writes this command's trace; beside the output unless a flag says. */
    struct strings arguments; /* The compiler and its words, without launchers or the rest of a shell line. */
    struct strings environment; /* As in struct invocation, like the next. */
    const char *problem;
    /* The compiler and its flags, joined by spaces: all but the source, the output, dependency-file and
     * -ftime-trace options, and a launcher such as ccache. Units of one target mostly share it. */
    const char *flags;
    const char *launcher;    /* "ccache", "sccache" or the like, else NULL. */
    const char *stat_report; /* The FILE of -fproc-stat-report=FILE, else NULL. */
    bool also_links;         /* So the output is a program or library, which other sources may share. */
    bool has_time_trace;
    bool has_bare_flag; /* Plain -ftime-trace, where ccache sees it and so gives up. */
};

typedef void (*compile_db_visitor)(void *context, const struct compile_command *command);

/* Visits each entry that compiles a C-span kind source or header to an output, which leaves out the link and
 * custom steps of `ninja -t compdb`. Holds one entry in memory at a time. An error names the line. */
bool compile_db_parse(struct slice json, compile_db_visitor visit, void *context, struct error *err);
