/* What a comparison needs from the #include lines of a compile's inputs. */
#pragma once

#include "analysis/diff/parts.h"
#include "commands/history/pair_loader.h"

/* Sets the line and the spelling of a part that is about an include, where one of its file's lines fits. */
void compare_find_include_line(const struct pair_loader *loader, struct part *part, struct arena *arena);
/* For a pair without traces: finds the includer of each file that only one side read. */
void compare_find_includers(struct pair_loader *loader, const struct changes *changes);
