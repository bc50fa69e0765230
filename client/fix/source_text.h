/* What `fix` reads from a source's text to write an edit of it. These are guesses, which a compile checks. */
#pragma once

#include "fix/patch.h"

/* Whether it is a header of the project with neither a guard nor #pragma once. */
bool source_lacks_guard(struct patch *patch, const char *file);
void source_add_guard(struct patch *patch, const char *file);

/* What the #include at this line names, with its quotes or angle brackets; NULL if there is none. */
const char *source_included_at(const char *text, uint32_t line, struct arena *arena);
/* The line after its first run of #includes, outside any #if. */
uint32_t source_place_after_includes(const char *text);
/* The line before which the directive `include` belongs: among its like in that run, in alphabetical order.
 */
uint32_t source_place_for_include(const char *text, const char *include);
/* Whether it has an #if other than its guard. */
bool source_has_branches(const char *text);
/* Declarations of the plain classes that `header` defines and `user` names, in their namespaces; "" for none.
 */
const char *source_forward_declarations(const char *header, const char *user, struct arena *arena);
