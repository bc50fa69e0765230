/* The inputs of code generators decide what is compiled, though no compile reads them. Generators that have
 * never run are left out. */
#pragma once

#include "formats/resolver.h"
#include "ingest/project/build_files.h"

/* The set of the keys of the files that configuring and the generators read. Release the result. */
struct map generators_input_keys(struct build_files *files, struct resolver *resolver);
/* Whether one has run for an edit that was made after that time. */
bool generators_took_edit(struct build_files *files, int64_t after_us);
/* Whether one has yet to run for an edit that was made up to that time. */
bool generators_missed_edit(struct build_files *files, int64_t until_us);
/* Appends the files for whose edits ninja would now configure again or run a generator. Any thread may ask.
 */
void generators_list_edits(const char *directory, struct strings *paths, struct arena *arena);
