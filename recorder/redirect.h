/* clang before 16 writes its trace beside the object, over any file of that name. */
#pragma once

#include <stdbool.h>

/* From now on, this process opens `path` whenever it means to overwrite a .json file. False if that cannot be
 * arranged. */
bool redirect_json_files(const char *path);
