/* What the build system means to link, which a compile database does not say: from ninja's list of outputs,
 * or from the link scripts of CMake's Makefiles. */
#pragma once

#include "base/map.h"
#include "buildtally/environment.h"
#include "buildtally/error.h"

/* A zeroed list is empty, as is that of any other build system. */
struct link_list {
    struct arena arena;
    struct strings targets; /* NULL for an output whose target has no name. */
    struct map by_output;   /* Indices into `targets`. */
    int64_t signature;
    int64_t written_us;
};

/* Reads the list anew if the build files have changed. Files that are missing or damaged leave it empty,
 * as does the one failure: that ninja gave no answer. */
bool link_list_update(struct link_list *list, const char *directory, const char *origin,
                      struct environment environment, struct error *err);
/* Whether anything makes `output`, a path in the build directory. `target` may become NULL. */
bool link_list_find(const struct link_list *list, const char *output, const char **target);
void link_list_release(struct link_list *list);

/* Adds what `ninja -t targets all` printed. Changes `text` and keeps no pointer into it. */
void link_list_parse_ninja(struct link_list *list, char *text);
/* Adds the output of one CMakeFiles/TARGET.dir/link.txt. `folder` is that directory, in the build directory.
 */
void link_list_parse_script(struct link_list *list, const char *folder, const char *text);
