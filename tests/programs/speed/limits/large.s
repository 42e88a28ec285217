# 20 MB of Alpha code, all of which runs once. There is a branch in every STRETCH instructions.
        .globl  _start
_start: .rept   5000000 / STRETCH
        .fill   STRETCH - 1,4,0x40220402        # addq $1,$2,$2
        blt     $31,.+4
        .endr
        mov     1,$0            # exit(0)
        clr     $16
        callsys
