| A 68020 program that counts down.
	.globl _start
_start:	moveq #99,%d0
1:	dbra %d0,1b
	moveq #0,%d1
	moveq #1,%d0
	trap #0
