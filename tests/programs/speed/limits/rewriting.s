# Alpha code that rewrites its inner loop, and then runs that TURNS times.
        .section .patched,"awx"
        .globl  _start
_start: br      $9,1f
1:      ldiq    $10,10000000 / (TURNS + 20)
outer:  ldl     $1,inner-1b($9)
        xor     $1,1,$1         # The displacement below.
        stl     $1,inner-1b($9)
        imb
        ldiq    $11,TURNS
inner:  lda     $12,2($12)
        subq    $11,1,$11
        bne     $11,inner
        subq    $10,1,$10
        bne     $10,outer
        mov     1,$0            # exit(0)
        clr     $16
        callsys
