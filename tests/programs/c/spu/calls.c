/* The calling convention, against routines in assembly that follow the ABI's text. */
#include "../check.h"
#include <setjmp.h>
#include <stdarg.h>

struct small { char c; short h; int i; };
struct wide { vector int parts[71]; };
struct huge { vector int parts[73]; };

#define ROUTINE(name, body) __asm__(".balign 8\n" #name ":\n" body "\nbi $lr")
ROUTINE(second_register, "lr $3,$4");
ROUTINE(last_register, "lr $3,$74");
ROUTINE(second_on_stack, "lqd $3,48($sp)");
ROUTINE(stack_pointer, "lr $3,$sp");
ROUTINE(fill_last_part, "stqd $4,72*16($3)");
vector int second_register(), last_register(), second_on_stack(), stack_pointer(void);
struct huge fill_last_part(int);

static struct wide wide = {{[70] = {1, 2, 3, 4}}};

static void places(void) {
    CHECK(second_register(0, (struct small){1, 2, 3})[1] == 3 && (second_register(0, (struct small){1, 2, 3})[0] & 0xff00ffff) == 0x1000002);
    CHECK(second_register(0.5, 0x500000006LL)[1] == 6 && second_register(1LL, (signed char)-2)[0] == -2);
    CHECK(last_register(0, wide)[3] == 4 && last_register(wide, 9)[0] == 9);
    CHECK(second_on_stack(wide, 0, 0, 7)[0] == 7);
    /* What does not fit goes on the stack whole, and takes the rest with it. */
    wide.parts[1][2] = 8;
    CHECK(second_on_stack(0, 0, wide)[2] == 8);
    CHECK(fill_last_part(5).parts[72][0] == 5);
}

static __attribute__((noinline)) long long sum(int count, va_list list) {
    va_list copy;
    va_copy(copy, list);
    long long total = va_arg(copy, struct small).i + va_arg(copy, double);
    total += va_arg(copy, struct wide).parts[70][3];
    while (count--) total += va_arg(copy, long long);
    va_end(copy);
    return total;
}

static long long variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    long long total = sum(count, list);
    va_end(list);
    return total;
}

static int named_on_stack(struct wide first, int in_register, char on_stack, ...) {
    va_list list;
    va_start(list, on_stack);
    int unnamed = va_arg(list, int);
    va_end(list);
    return first.parts[70][0] + in_register + on_stack + unnamed;
}

/* The back chain leads to the caller's frame, however the stack grows, and the room that is left follows it. */
static __attribute__((noinline)) void frame(vector int outer, int size) {
    volatile char fixed[20000], varying[size];
    fixed[19999] = 1, varying[size - 1] = 2;
    vector int inner = stack_pointer();
    CHECK(*(int *)inner[0] == outer[0] && outer[1] - inner[1] == outer[0] - inner[0] && fixed[19999] + varying[size - 1] == 3);
}

static jmp_buf buffer;

static __attribute__((noinline)) void leave(int value) {
    __asm__ volatile("il $80,0\n\til $127,0" ::: "$80", "$127");
    longjmp(buffer, value);
}

int main(void) {
    places();
    CHECK(variadic(2, (struct small){1, 2, 3}, 10.0, wide, 1LL << 40, 100LL) == (1LL << 40) + 117);
    CHECK(named_on_stack(wide, 20, 30, 400) == 451);
    frame(stack_pointer(), HIDDEN(100));
    volatile int visits = 0;
    int value = setjmp(buffer);
    CHECK(value == (visits == 2 ? 7 : visits));
    if (++visits < 3) leave(7 * value);
    return failures != 0;
}
