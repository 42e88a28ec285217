// A loop's hint is given once, before it.
// run: spu -fno-unroll -fno-pipeline
// in: spin
// check: hbrr \.L\w+,\.L\w+
// check: ^\.L
// not: hbr
// check: ^br
// run: spu -fno-hints
// not: hbr
void spin(volatile int *p) {
    do *p += 1; while (*p != 100);
}

// A return is hinted if padding can put it far enough from its hint.
// run: spu
// in: eleven
// check: hbr \.L\w+,\$0
// check: nop
// check: bi \$0
// run: spu -fno-padding
// in: eleven
// not: hbr|nop
int eleven(int a) {
    return a * 11;
}

// A branch that is seldom taken has no hint.
// run: spu
// in: seldom
// not: hbrr
// check: ^br
void seldom(volatile int *p) {
    if (__builtin_expect(*p, 0)) p[4] = p[8];
}
