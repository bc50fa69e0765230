/* Joins the stages for new traces: each parsed file is matched to its unit and handed to the writer. */
#pragma once

#include "ingest/db_writer.h"
#include "ingest/parse/trace_batch.h"
#include "ingest/step/facts.h"
#include "ingest/step/usage.h"

void trace_import(struct trace_batch *batch, struct step_facts *facts, struct usage *usage,
                  struct db_writer *writer, struct ingest_progress *progress);
