# An Alpha program that only exits.
	.globl _start
_start:	clr $16
	lda $0, 1
	callsys
