| The two loops of array-sum.c, in MIT syntax. Each sums 10,000 long words.
|
|     cyclade compare --cpu 68030 'array-sum.s --call up' 'array-sum.s --call down'

	.text
	.balign	16
up:	lea	numbers,a0
	moveq	#0,d0
	moveq	#0,d1
	movew	#9999,d2
	.balignw 4,0x4e71
1:	addl	a0@(d1:w:4),d0
	addqw	#1,d1
	cmpw	d2,d1
	jle	1b
	rts

	.balign	16
down:	lea	numbers,a0
	moveq	#0,d0
	movew	#9999,d1
	.balignw 4,0x4e71
1:	addl	a0@(d1:w:4),d0
	dbra	d1,1b
	rts

	.data
	.balign	4
numbers:
	.fill	10000,4,3
