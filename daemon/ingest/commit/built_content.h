/* The versions of the project's files that a state's outputs were made from. */
#pragma once

#include "ingest/step/units.h"
#include "ingest/versions.h"
#include "store/versions.h"

/* Of the stored current state. Returns the number of the set. */
int64_t built_content_store(const struct units *units, struct versions *versions,
                            const struct version_uses *uses);
