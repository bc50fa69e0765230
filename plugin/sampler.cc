#include "sampler.h"

namespace buildtally
{

/* Its default action is to do nothing, so a late one is harmless. Profilers use SIGPROF. */
enum { SAMPLE_SIGNAL = SIGURG, SAMPLE_INTERVAL_NS = 1000000 };

static void (*sample_function)();
static timer_t sample_timer;
static struct sigaction gcc_on_sample_signal, gcc_on_segv, gcc_on_bus;
static sigjmp_buf abandon_sample;
static volatile sig_atomic_t is_in_sample;

static void restore_fault_handlers()
{
    sigaction(SIGSEGV, &gcc_on_segv, nullptr);
    sigaction(SIGBUS, &gcc_on_bus, nullptr);
}

static void on_fault(int number)
{
    if (is_in_sample)
        siglongjmp(abandon_sample, 1);
    /* The crash is GCC's own, and is reported as without the plugin. */
    restore_fault_handlers();
    (void)raise(number);
}

static void on_timer(int /*number*/)
{
    const int saved_errno = errno;
    if (sigsetjmp(abandon_sample, 0) == 0) {
        is_in_sample = 1;
        sample_function();
    }
    is_in_sample = 0;
    errno = saved_errno;
}

static void set_handler(int number, void (*handler)(int), int flags, struct sigaction *old)
{
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaction(number, &action, old);
}

void sampler_start(void (*take_sample)())
{
    sigaction(SAMPLE_SIGNAL, nullptr, &gcc_on_sample_signal);
    if (gcc_on_sample_signal.sa_handler != SIG_DFL && gcc_on_sample_signal.sa_handler != SIG_IGN)
        return;
    /* A fault that is blocked kills the process, whatever its handler. */
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    if (sigismember(&blocked, SIGSEGV) || sigismember(&blocked, SIGBUS))
        return;
    /* This fires only at the kernel's tick, which may be 4 or 10 ms apart. A timer on the wall clock would be
     * finer, but its own interrupts add 2 to 3% to the front end in a virtual machine. */
    sigevent event = {};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SAMPLE_SIGNAL;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &sample_timer) != 0)
        return;
    sample_function = take_sample;
    set_handler(SIGSEGV, on_fault, SA_NODEFER | SA_ONSTACK, &gcc_on_segv);
    set_handler(SIGBUS, on_fault, SA_NODEFER | SA_ONSTACK, &gcc_on_bus);
    set_handler(SAMPLE_SIGNAL, on_timer, SA_RESTART, nullptr);
    const itimerspec period = {{0, SAMPLE_INTERVAL_NS}, {0, SAMPLE_INTERVAL_NS}};
    (void)timer_settime(sample_timer, 0, &period, nullptr);
}

void sampler_stop()
{
    if (!sample_function)
        return;
    (void)timer_delete(sample_timer);
    sigaction(SAMPLE_SIGNAL, &gcc_on_sample_signal, nullptr);
    restore_fault_handlers();
    sample_function = nullptr;
}

} // namespace buildtally
