/* Peak issue on the 21164: every group of four fills both integer pipes and both floating-point pipes. The second
   version has the same instructions in a worse order.

       cyclade compare --cpu 21164 -DCALLS=10000 peak-issue.c 'peak-issue.c -DMISORDERED' */

#ifndef CALLS
#define CALLS 1000000
#endif

#ifdef MISORDERED
#define EIGHT "nop; nop; nop; nop; fnop; fnop; fnop; fnop\n"
#else
#define EIGHT "nop; nop; fnop; fnop; nop; nop; fnop; fnop\n"
#endif

void thousand_nops(void);

__asm__(".text\n"
        ".align 4\n"
        ".ent thousand_nops\n"
        "thousand_nops:\n"
        ".rept 125\n" EIGHT ".endr\n"
        "ret\n"
        ".end thousand_nops\n");

int main(void) {
    for (long call = 0; call < CALLS; call++)
        thousand_nops();
    return 0;
}
