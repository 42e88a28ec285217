| Sums 1,000 long words that lie OFFSET bytes past a multiple of four.
|
|     cyclade compare --cpu 68020 offset.s 'offset.s -DOFFSET=2'

	.ifndef	OFFSET
OFFSET = 0
	.endif

	.globl	_start
_start:	lea	table+OFFSET,%a0
	move.w	#999,%d2
1:	add.l	(%a0)+,%d3
	addq.l	#1,%d4
	dbra	%d2,1b
	moveq	#0,%d1
	moveq	#1,%d0		| exit
	trap	#0

	.bss
	.balign	4
table:	.skip	4004
