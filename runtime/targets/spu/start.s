# The entry point, and the call of the PPE.

# It comes first in the local store, so that no function of the program has the address 0, which is null.
	.section .init,"ax",@progbits
	.balign 8
	.globl _start
	.type _start, @function
# A spulet has argc in $3. $4 says how to fetch argv: its place at the end of the local store, its effective address in two
# words, and its size. A thread has a zero there instead, and its arguments are left as they are.
_start:
	brz $3, 1f
	wrch $MFC_LSA, $4
	rotqbyi $4, $4, 4
	wrch $MFC_EAH, $4
	rotqbyi $4, $4, 4
	wrch $MFC_EAL, $4
	rotqbyi $4, $4, 4
	wrch $MFC_Size, $4
	rotqbyi $4, $4, 4
	il $5, 0
	wrch $MFC_TagID, $5
	il $2, 0x40			# get
	wrch $MFC_Cmd, $2
	il $2, 1			# tag 0
	wrch $MFC_WrTagMask, $2
	il $2, 2			# once all have completed
	wrch $MFC_WrTagUpdate, $2
	rdch $2, $MFC_RdTagStat
	lr $sp, $4

# The first frame has no back chain. The stack pointer's second word is the room that is left.
1:	ai $sp, $sp, -32
	ila $2, _end
	sf $2, $2, $sp
	cwd $75, 4($sp)
	shufb $sp, $2, $sp, $75
	il $2, 0
	stqd $2, 0($sp)

# The most that raises no event.
	ilhu $2, 0x7fff
	iohl $2, 0xffff
	wrch $SPU_WrDec, $2
	brsl $lr, __start_program
	.size _start, . - _start

# int __assisted_call(int stop_code, int opcode, void *quadwords)
# The stop code is the instruction itself, and the word after that holds the opcode and the address.
	.balign 16
	.globl __assisted_call
	.type __assisted_call, @function
__assisted_call:
	lqr $2, 1f
	shli $4, $4, 24
	cwd $6, 0($sp)
	or $4, $4, $5
	cwd $7, 4($sp)
	shufb $2, $3, $2, $6
	shufb $2, $4, $2, $7
	stqr $2, 1f
	sync
	.balign 16
1:	stop
	.long 0
	lqd $3, 0($5)
	bi $lr
	.size __assisted_call, . - __assisted_call
