/* Reads the outlines of files from disk. */
#pragma once

#include "analysis/outline.h"
#include "commands/advice/include_loader.h"

extern const char *const class_key_names[CLASS_KEY_COUNT];

/* Of all files that the loader has met. */
struct outlines outlines_load(const struct include_loader *includes);
void outlines_release(struct outlines *outlines);
