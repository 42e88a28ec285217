# An Alpha `main` that only returns.
	.globl main
main:	clr $0
	ret
