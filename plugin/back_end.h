/* Time by pass and by function. GCC says when a pass starts, so each lasts until the next. */
#pragma once

#include "gcc.h"

namespace buildtally
{

/* `pass` starts now, on the current function if there is one. Null means that no pass runs from now on. */
void back_end_switch(const opt_pass *pass);
bool back_end_has_run();
/* GCC comes back to a function many times. The trace has one span for its optimisation and one for its
 * machine code, so their lengths are real and their starts are not. */
void back_end_write(int64_t start_ns, int64_t end_ns);

} // namespace buildtally
