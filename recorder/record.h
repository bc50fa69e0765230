/* Writing the record of a step that has ended. daemon/formats/step_record.h says what is in it. */
#pragma once

#include "call.h"
#include "step.h"
#include "supervisor.h"

/* If it cannot be written, the step's other files are removed. */
void record_write(const struct step *step, const struct call *call, const struct outcome *outcome);
