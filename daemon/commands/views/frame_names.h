/* What the frames of a flame graph are called. */
#pragma once

#include "analysis/flame/frame.h"
#include "commands/database.h"

/* As the report's page spells them. */
extern const char *const frame_kind_names[FRAME_KIND_COUNT];

/* `places` may be NULL unless it is a directory or a unit. */
const char *frame_name(struct frame frame, const struct database *database, const struct strings *places,
                       struct arena *arena);
/* A copy that ends with an ellipsis after at most `most_bytes`, where the name is longer. */
const char *frame_name_cut(const char *name, size_t most_bytes, struct arena *arena);
