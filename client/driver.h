/* A driver does the client's part of one command. main.c says which command has which. */
#pragma once

#include "buildtally/request.h"

/* Sets `exit_status`, which starts as 0. On failure, main() prints the error. */
typedef bool driver(const struct request *request, int *exit_status, struct error *err);

/* Asks the daemon once, writes the file for -o, and draws the reply. */
driver drive_question;
driver drive_stop;
driver drive_run;
/* Like drive_question, but --verify checks the rows by compiling. */
driver drive_verifiable;
driver drive_try;
driver drive_fix;
driver drive_live;
driver drive_gcc_plugin;
driver drive_help;
driver drive_completions;
