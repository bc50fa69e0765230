/* Everything that is written from the command table: help, the man page and completions. */
#pragma once

#include "buildtally/command.h"
#include "draw/canvas.h"

void help_short(const struct canvas *canvas);
void help_overview(const struct canvas *canvas);
void help_command(const struct canvas *canvas, const struct command *command);
void help_man_page(const struct canvas *canvas);
void complete_bash(const struct canvas *canvas);
void complete_zsh(const struct canvas *canvas);
void complete_fish(const struct canvas *canvas);

/* Text that all three use. */
#define HELP_PURPOSE "says what slows a C++ build, since when, and what to change"

struct example {
    const char *line; /* From "buildtally" on. */
    const char *why;
};

/* Both lists end with an example whose `line` is NULL. */
extern const struct example help_first_steps[];
const struct example *help_examples(const struct command *command, struct arena *arena);
/* "headers [PATTERN]". */
const char *help_synopsis(const struct command *command, struct arena *arena);
/* "-n, --limit N". */
const char *help_option_names(enum option_id id, struct arena *arena);
/* With the choices, where there are any. */
const char *help_option_text(enum option_id id, const char *choices, struct arena *arena);
