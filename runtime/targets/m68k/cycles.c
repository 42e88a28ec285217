/* The count of cycles that Linux keeps, from the first reading on. */
#include <bits/target.h>

long __system_call(long, long, long, long, long, long number);

enum { READ = 3, PERF_EVENT_OPEN = 332 };

cyclade_cycles_t __cyclade_cycles(void) {
    /* A perf_event_attr: its type, its size, and zeros, which ask for the hardware's cycles. */
    static const unsigned attributes[16] = {0, sizeof attributes};
    static long descriptor = -1;
    cyclade_cycles_t count = 0;
    if (descriptor < 0)
        descriptor = __system_call((long)attributes, 0, -1, -1, 0, PERF_EVENT_OPEN);
    __system_call(descriptor, (long)&count, sizeof count, 0, 0, READ);
    return count;
}
