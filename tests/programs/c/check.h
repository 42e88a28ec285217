/* A program prints the line of each check that fails, and its status says whether any did. */
#include <stdio.h>

static int failures;

static __attribute__((noinline)) void check(int holds, int line) {
    if (!holds && failures++ < 20) printf("line %d fails\n", line);
}

#define CHECK(...) check(!!(__VA_ARGS__), __LINE__)
/* A value that the compiler cannot see through. */
#define HIDDEN(...) ({ volatile __auto_type hidden = (__VA_ARGS__); hidden; })
#define COUNT(array) ((int)(sizeof(array) / sizeof(array)[0]))
