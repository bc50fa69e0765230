/* The present state's timeline follows ninja's log, which drops a step once it has run again. */
#pragma once

#include "store/steps.h"

/* Removes those of the run's steps that the log below `directory` has dropped, and returns how many. It
 * removes none if the log holds nothing of the run. */
size_t logged_steps_keep(const char *directory, const struct stored_run *run, struct packed_steps *steps);
