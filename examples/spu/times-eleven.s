# `return a * 11`, as spu-gcc compiled it in 2004, and with some of its six nops cut.
#
#     cyclade compare --cpu spu 'times-eleven.s --function as_compiled' 'times-eleven.s --function three_cut' 'times-eleven.s --function four_cut'
# `cyclade run` calls each version 1,000 times, and `cyclade bench` draws an issue chart of each.
#
# The four nops in the middle take no time, because they issue while `a` waits for `mpyh`. They are
# there to keep the hint four aligned pairs ahead of the return. Three nops can go. With a fourth
# gone the hint comes too late, and the return is a branch miss, booked as `late_hint`.

	.macro	function name
	.align	3
	.type	\name, @function
\name:
	.endm

	.text
	function as_compiled
# LLVM-MCA-BEGIN as compiled
	nop
	hbr	1f, $lr
	il	$2, 11
	mpyui	$4, $3, 11
	mpyh	$3, $3, $2
	nop
	nop
	nop
	nop
	a	$3, $3, $4
	nop
1:	bi	$lr
# LLVM-MCA-END
	.size	as_compiled, . - as_compiled

	function three_cut
# LLVM-MCA-BEGIN three nops cut
	hbr	1f, $lr
	il	$2, 11
	mpyui	$4, $3, 11
	mpyh	$3, $3, $2
	nop
	nop
	nop
	a	$3, $3, $4
1:	bi	$lr
# LLVM-MCA-END
	.size	three_cut, . - three_cut

	function four_cut
# LLVM-MCA-BEGIN four nops cut
	hbr	1f, $lr
	il	$2, 11
	mpyui	$4, $3, 11
	mpyh	$3, $3, $2
	nop
	nop
	a	$3, $3, $4
1:	bi	$lr
# LLVM-MCA-END
	.size	four_cut, . - four_cut

# Exits with 0 if every product is right.
	.globl	_start
	function _start
	il	$80, 1000
	ila	$81, 100000
2:	mpyui	$82, $80, 11
	.irp	version, as_compiled, three_cut, four_cut
	a	$3, $80, $81
	brsl	$lr, \version
	sf	$3, $82, $3
	ilhu	$5, 1100000@h
	iohl	$5, 1100000@l
	ceq	$3, $3, $5
	brz	$3, 3f
	.endr
	ai	$80, $80, -1
	brnz	$80, 2b
	stop	0x2000
3:	stop	0x2001
	.size	_start, . - _start
