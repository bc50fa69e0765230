/* Turns the records of steps into compiles, together with the traces that wait in the batch. */
#pragma once

#include "ingest/step/unrecorded.h"
#include "ingest/trace_import.h"

void record_import(const struct importer *importer, struct record_files *files, struct step_records records,
                   struct unrecorded *unrecorded);
/* A step's record follows its trace by a moment, and knows better where the compiler ran. This takes from the
 * batch the traces that may yet get one, and puts them in `held`. */
void record_import_hold(const struct importer *importer, struct trace_batch *held);
/* Puts them back. Those that have been read for a record meanwhile are not read again. */
void record_import_let_go(const struct importer *importer, struct trace_batch *held);
