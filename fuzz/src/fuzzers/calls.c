/* Makes the system calls that its input describes: a number in two bytes, and a byte for each argument. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#if defined __alpha__
#define CALL(...) __VA_ARGS__("callsys", "$0", "$0", "$16", "$17", "$18", "$19", "$20", "$21")
#elif defined __m68k__
#define CALL(...) __VA_ARGS__("trap #0", "d0", "d0", "d1", "d2", "d3", "d4", "d5", "a0")
#else
#define CALL(...) __VA_ARGS__("ecall", "a0", "a7", "a0", "a1", "a2", "a3", "a4", "a5")
#endif

#define WITH(instruction, out, in, r0, r1, r2, r3, r4, r5)                              \
    register long n __asm__(in) = number, a __asm__(r0) = x[0], b __asm__(r1) = x[1],   \
                    c __asm__(r2) = x[2], d __asm__(r3) = x[3], e __asm__(r4) = x[4],   \
                    f __asm__(r5) = x[5];                                               \
    __asm__ __volatile__(instruction : "+r"(n), "+r"(a), "+r"(d) : "r"(b), "r"(c), "r"(e), "r"(f) : "memory"); \
    return out[0] == 'a' ? a : n

static long call(long number, const long *x) { CALL(WITH); }

static void handle(int signal) { (void)signal; }

static unsigned char script[100][8];
static long buffer[4096], records[16][8];
static long values[128] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7, 8, 8, 8, 14, 16, 100,
    0x12, 0x22, 0x32, 0x42, 0x202, 0x1000, 0x2000, 0x4000, 1 << 24, 999999999, 0x7fffffff, -1, -1, -2, -100, -100, -100,
    -0x2000, -1ul / 2, -1ul / 2 + 1, (long)handle, (long)"file", (long)"file", (long)".", (long)"a", (long)"a",
    (long)"a/b", (long)"", (long)"/dev/zero", (long)"/proc/self/maps", (long)"/proc/self/fd/3", (long)buffer,
    (long)buffer, (long)buffer, (long)buffer, (long)buffer + 1, (long)(buffer + 4095),
};
enum { FIXED = 72, RECORDS = 48, RESULTS = 8 };

int main(void) {
    long count = read(0, script, sizeof script) / 8;
    open("file", O_RDWR), open(".", O_RDONLY);
    for (int number = 1; number < 32; number++)
        if (number != SIGSEGV && number != SIGILL) signal(number, handle);
    for (int i = 0; i < RECORDS; i++) values[FIXED + i] = (long)records[i % 16];
    for (int i = 0; i < 128; i++) records[i / 8][i % 8] = values[script[i % 100][i % 7] * 5 % 128 >> i / 64];
    for (long i = 0; i < count; i++) {
        long arguments[6], number = (script[i][0] << 8 | script[i][1]) % 620;
        for (int j = 0; j < 6; j++) arguments[j] = values[script[i][2 + j] % 128];
        /* The proxy kernel's calls start at 1024. */
        long result = call(number < 570 ? number : number - 570 + 1024, arguments);
        if (result > 200 || result < -4096) values[FIXED + RECORDS + i % RESULTS] = result;
    }
}
