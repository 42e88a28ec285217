/* A RISC-V program with no C library. */
void _start(void) { __asm__ volatile("li a0, 0; li a7, 93; ecall"); }
