/* What the headers need to know of the 68020. */
#pragma once

typedef struct {
    long __integers[13];
    long double __floats[6];
} __saved_registers;

typedef unsigned long long cyclade_cycles_t;

/* The processor has no counter, so each reading is a system call. It is 0 where Linux has none either. */
cyclade_cycles_t __cyclade_cycles(void);

static __inline__ cyclade_cycles_t cyclade_cycles(void) {
    __asm__ __volatile__("" : : : "memory");
    return __cyclade_cycles();
}
