/* What the studies share. ../docs/experiments.md has their results. */
#include <cyclade.h>
#include <stdio.h>

/* A function under study stays a function. */
#define STUDIED __attribute__((noinline))

/* A number that the compiler cannot know. */
#define UNKNOWN(value) ({ volatile __typeof__(value) hidden = (value); hidden; })

/* Runs a statement once to fill the caches, and then measures it `times` times. */
#define MEASURE(times, ...)                                        \
    do {                                                           \
        int turn = -1, turns = UNKNOWN(times);                     \
        __VA_ARGS__;                                               \
        CYCLADE_BEGIN();                                           \
        for (turn = 0; turn < turns; turn++) {                     \
            __VA_ARGS__;                                           \
            __asm__ __volatile__("" ::: "memory");                 \
        }                                                          \
        CYCLADE_END();                                             \
    } while (0)
