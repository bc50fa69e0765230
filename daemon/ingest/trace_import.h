/* Joins the stages for new traces: each parsed file is matched to its unit and handed to the writer. */
#pragma once

#include "ingest/db_writer.h"
#include "ingest/parse/trace_batch.h"
#include "ingest/step/recorded.h"
#include "ingest/step/usage.h"

/* The parts of the ingest that a new step passes through. */
struct importer {
    struct trace_batch *batch;
    struct step_facts *facts;
    struct usage *usage;
    struct db_writer *writer;
    struct ingest_progress *progress;
};

/* Reads the batch, and with it the traces of `steps`, which must have begun and be of different units. */
void trace_import(const struct importer *importer, struct recorded_step *steps, size_t count);
