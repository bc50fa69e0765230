#include "model/phases.h"

void phases_add(int64_t phases_us[PHASE_COUNT], const struct compile *compile)
{
    const int64_t parts_us[PHASE_OTHER] = {compile->headers_us, compile->templates_us,
                                           compile->frontend_us - compile->headers_us - compile->templates_us,
                                           compile->backend_us - compile->machine_us, compile->machine_us};
    int64_t left_us = compile->total_us;
    for (enum phase phase = 0; phase < PHASE_OTHER && compile->kind != COMPILE_LINK; phase++) {
        const int64_t part_us = min_i64(parts_us[phase], left_us); /* Totals are rounded one by one. */
        phases_us[phase] += part_us;
        left_us -= part_us;
    }
    phases_us[compile->kind == COMPILE_LINK ? PHASE_LINK
              : compile->traces             ? PHASE_OTHER
                                            : PHASE_UNTRACED] += left_us;
}
