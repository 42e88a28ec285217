# Sums $4 quadwords from $3, with no hint and no thought for order, for `tune` to improve.
#
#     cyclade tune --cpu spu --call sum --reg r3=table,r4=200 examples/spu/sum.s

sum:	il	$5, 0
1:	lqd	$6, 0($3)
	a	$5, $5, $6
	lqd	$7, 16($3)
	a	$5, $5, $7
	ai	$3, $3, 32
	ai	$4, $4, -2
	brnz	$4, 1b
	ori	$3, $5, 0
	bi	$lr

	.data
	.balign	16
table:	.fill	800, 4, 3
