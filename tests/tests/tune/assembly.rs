//! Order, padding and hints.

use crate::{example, number, reproduce, tune};
use cyclade_tests::Desk;

/// Whether `first` comes before `second` in the winner.
fn precedes(record: &serde_json::Value, first: &str, second: &str) -> bool {
    let source = record["source"].as_str().unwrap();
    source.find(first).unwrap() < source.find(second).unwrap()
}

#[test]
fn loads_pass_stores_through_other_registers_only_on_a_promise() {
    let desk = example("alpha/daxpy-loop.s");
    let bold = tune(&desk, "--cpu 21164 --candidates 8 --no-alias -o fast.s daxpy-loop.s");
    assert!(number(&bold["speedup"]) > 2.5, "{bold:#}");
    assert!(precedes(&bold, "ldt\t$f22", "stt\t$f11"));
    assert!(number(&bold["gains"][0]["causes"]["float"]) < -20.0);
    reproduce(&desk, &bold);

    let careful = tune(&desk, "--cpu 21164 --candidates 24 daxpy-loop.s");
    assert!(precedes(&careful, "stt\t$f11", "ldt\t$f12"));
    assert!(number(&careful["speedup"]) < 1.5, "{careful:#}");
}

#[test]
fn a_load_passes_a_store_through_its_own_register_unless_they_overlap() {
    for (offset, passes) in [(8, true), (4, false)] {
        let text = format!(
            "1: mulq $1,$1,$2; stq $2,0($16); ldl $3,{offset}($16); sll $3,1,$3; sll $3,1,$3
                sll $3,1,$3; addq $3,$4,$4; mulq $4,$4,$5; bne $17,1b"
        );
        let record = tune(&Desk::with(&[("k.s", &text)]), "--cpu 21164 --candidates 16 k.s");
        assert_eq!(precedes(&record, "ldl", "stq"), passes, "{record:#}");
    }
}

#[test]
fn an_spu_loop_gets_a_hint_ahead_of_it() {
    let desk = example("spu/sum.s");
    let words = "--cpu spu --call sum --reg r3=table,r4=200 --candidates 24 -o fast.s sum.s";
    let record = tune(&desk, words);
    assert!(number(&record["speedup"]) > 3.0, "{record:#}");
    assert!(precedes(&record, "hbrr", "\n1:"));
    reproduce(&desk, &record);
}

#[test]
fn a_late_hint_is_moved_or_padded() {
    let text = "il $2,11; mpyui $4,$3,11; mpyh $3,$3,$2; a $3,$3,$4\nhbr 1f,$lr\n1: bi $lr\n";
    let record = tune(&Desk::with(&[("k.s", text)]), "--cpu spu --candidates 24 k.s");
    assert!(number(&record["speedup"]) > 1.3, "{record:#}");
    assert!(precedes(&record, "hbr", "a $3"));
}

#[test]
fn a_devpac_source_loses_a_nop_and_keeps_its_comments() {
    let text =
        "* Sums.\nsum\tmoveq\t#0,d1\n.next\tadd.l\t(a0)+,d1 ; one more\n\tnop\n\tdbra\td0,.next
\tmove.l\td1,d0\n\trts\ntable\tdcb.l\t100,3\n";
    let desk = Desk::with(&[("k.asm", text)]);
    let record =
        tune(&desk, "--cpu 68020 --call sum --reg a0=table,d0=99 --candidates 40 -o f.asm k.asm");
    let winner = desk.read("f.asm");
    assert!(!winner.contains("\tnop") && winner.contains("; one more"), "{winner}");
    assert_eq!(record["ending"], "settled");
    reproduce(&desk, &record);
}

#[test]
fn vector_instructions_pass_each_other_but_not_a_change_of_type() {
    let text = "1: vsetvli t0,a0,e32,m2,ta,ma; vle32.v v8,(a1); vadd.vv v8,v8,v8; vle32.v v10,(a2)
        vmul.vv v10,v10,v10; vadd.vv v8,v8,v10; vse32.v v8,(a3); sub a0,a0,t0; bnez a0,1b";
    let record = tune(&Desk::with(&[("k.s", text)]), "--cpu x60 --candidates 12 k.s");
    assert!(number(&record["speedup"]) > 1.0, "{record:#}");
    assert!(precedes(&record, "vsetvli", "vle32") && precedes(&record, "v10,(a2)", "v8,v8,v8"));
}

/// Unscheduled code has many legal orders, and any that was not would change the checksum.
#[test]
fn no_edit_changes_a_result() {
    let source = "
        struct cell { unsigned char small; short middle; unsigned large; double real; } cells[8];
        unsigned words[40];
        __attribute__((noinline)) unsigned stir(struct cell *a, struct cell *b, unsigned *w, unsigned x) {
            a->small += x; b->middle ^= a->small * 3; a->large = b->large + (x >> 3) + a->middle;
            b->real = a->real * 0.5 + b->small; a[1].small = b->middle < a[1].middle;
            for (int i = 0; i < 32; i++) w[i] = w[i] * 5 + (x ^ i);
            return a->large ^ b->middle ^ (int)a->real ^ (x << 5 | x >> 27) ^ w[x & 31];
        }
        unsigned run(void) {
            unsigned x = 12345;
            for (int i = 0; i < 40; i++) x += stir(cells + (i & 3), cells + (x >> 4 & 3), words + (i & 7), x);
            return x;
        }";
    let desk = Desk::with(&[("k.c", source)]);
    for target in ["21164 -ffinite-math-only", "68020", "spu", "x60", "x60 -march=rv32gcv"] {
        desk.succeed(&format!("cc --cpu {target} -S k.c"));
        let tally =
            &tune(&desk, &format!("--cpu {target} --call run --candidates 100 k.s"))["candidates"];
        assert!(number(&tally["tried"]) > 30.0, "{target}: {tally}");
        assert!(tally["differed"] == 0 && tally["ran_away"] == 0, "{target}: {tally}");
    }
}

#[test]
fn a_false_promise_is_caught_by_the_results() {
    let text = "f: lda $1,100; mov $16,$17; clr $0
1:  mulq $1,$1,$2; stq $2,0($16); ldq $3,0($17); addq $0,$3,$0; subq $1,1,$1; bne $1,1b
    ret\n.data\ncell: .quad 0\n";
    let words = "--cpu 21164 --call f --reg a0=cell --no-alias --candidates 40 k.s";
    let record = tune(&Desk::with(&[("k.s", text)]), words);
    assert!(number(&record["candidates"]["differed"]) > 0.0, "{record:#}");
    assert_eq!(record["rejected"][0]["kind"], "differs");
    assert!(precedes(&record, "stq", "ldq"));
}

#[test]
fn a_candidate_that_never_ends_is_stopped() {
    // It ends only once it loads what it has just stored.
    let text = "f: mov $16,$17; lda $1,1
1:  stq $31,0($16); mulq $1,$1,$2; stq $2,0($16); ldq $3,0($17); beq $3,1b
    ret\n.data\ncell: .quad 0\n";
    let words = "--cpu 21164 --call f --reg a0=cell --no-alias --candidates 20 k.s";
    let record = tune(&Desk::with(&[("k.s", text)]), words);
    assert!(number(&record["candidates"]["ran_away"]) > 0.0, "{record:#}");
}
