/* A CMake project of src/a.cpp and src/b.cpp, which both include src/shared.h, for tests of its history. */
#pragma once

#include "support/user.h"

void history_write_project(void);
/* Writes it, and commits it on `main`. */
void history_commit_project(void);
/* Commits it, watches `build`, and builds there with ninja. */
void history_build_first_commit(void);
