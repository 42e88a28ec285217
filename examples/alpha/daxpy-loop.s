# y += a * x, unrolled by four and written in the obvious order, for `tune` to improve.
#
#     cyclade tune --cpu 21164 --no-alias examples/alpha/daxpy-loop.s
#
# $16 counts the elements, $17 points at x, $18 points at y, and $f16 is a.

loop:	ldt	$f10, 0($17)
	ldt	$f11, 0($18)
	mult	$f16, $f10, $f10
	addt	$f11, $f10, $f11
	stt	$f11, 0($18)
	ldt	$f12, 8($17)
	ldt	$f13, 8($18)
	mult	$f16, $f12, $f12
	addt	$f13, $f12, $f13
	stt	$f13, 8($18)
	ldt	$f14, 16($17)
	ldt	$f15, 16($18)
	mult	$f16, $f14, $f14
	addt	$f15, $f14, $f15
	stt	$f15, 16($18)
	ldt	$f22, 24($17)
	ldt	$f23, 24($18)
	mult	$f16, $f22, $f22
	addt	$f23, $f22, $f23
	stt	$f23, 24($18)
	lda	$17, 32($17)
	lda	$18, 32($18)
	subq	$16, 4, $16
	bgt	$16, loop
