#include "fuzz.h"

#include "formats/time_report.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct timers timers;
    struct error err = {0};
    const bool ok = time_report_parse(fuzz_text(&arena, data, size), size, &timers, &arena, &err);
    require(ok ? timers.count > 0 : err.code == ERROR_MISSING || strtol(err.message, NULL, 10) > 0);
    for (size_t i = 0; ok && i < timers.count; i++)
        for (size_t j = 0; j < TIMER_FIGURE_COUNT; j++)
            require(!(fabs(timers.items[i].figures[j]) > 1e15));
    arena_release(&arena);
    return 0;
}
