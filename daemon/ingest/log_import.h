/* Makes compiles of the steps in ninja's log that left no trace. */
#pragma once

#include "ingest/db_writer.h"
#include "ingest/step/facts.h"

/* Call it after the waiting traces and records have been imported, which say more. */
void log_import(struct step_facts *facts, struct db_writer *writer);
