#include "fuzz.h"

#include "formats/ninja/ninja_log.h"

static void check_run(const struct ninja_log *log, uint32_t position)
{
    const struct ninja_run *run = &log->runs.items[position];
    require(run->step_count && run->began_us >= (position ? run[-1].began_us : 0));
    for (size_t i = 0; i < run->step_count; i++) {
        const struct ninja_step *step = &log->steps.items[run->first_step + i];
        require(step->run == position && step->end_us <= run->length_us);
        require(step->wall_us >= 0 && step->wall_us <= step->end_us - step->start_us + 1);
        require(ninja_log_find(log, step->output) >= step);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct ninja_log log = {0};
    struct error err = {0};
    require(ninja_log_parse(&log, fuzz_text(&arena, data, size), &err) || err.code == ERROR_BAD_INPUT);
    for (uint32_t i = 0; i < log.runs.count; i++)
        check_run(&log, i);
    ninja_log_release(&log);
    arena_release(&arena);
    return 0;
}
