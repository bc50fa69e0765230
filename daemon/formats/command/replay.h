/* A compile command, made fit to be run again with other outputs. */
#pragma once

#include "formats/command/compile_db.h"

/* Gives the compiler, its options and its source, with response files read in and without any option that
 * has a side effect. Fails, saying why, unless those words would compile what the build did; with
 * ERROR_MISSING where a response file is gone. */
bool replay_arguments(const struct compile_command *command, struct strings *arguments, struct arena *arena,
                      struct error *err);
