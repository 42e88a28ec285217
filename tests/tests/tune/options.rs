//! The compiler's options.

use crate::{example, number, reproduce, tune};
use cyclade_tests::Desk;

const KERNEL: &str = r#"
#include <cyclade.h>
#include <stdio.h>
int values[256];
__attribute__((noinline)) int total(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum;
}
int main(int argc, char **argv) {
    int seed = getchar() + argv[argc - 1][0];
    for (int i = 0; i < 256; i++) values[i] = i * seed;
    cyclade_cycles_t start = cyclade_cycles();
    printf("%d\n", total(200 + argc));
#ifdef TIMED
    printf("took %d\n", (int)(cyclade_cycles() - start));
#endif
}
"#;

#[test]
fn the_winner_is_a_command_and_an_executable() {
    let desk = Desk::with(&[("my k.c", KERNEL)]);
    for cpu in ["21164", "68020", "spu", "x60"] {
        let words = format!(
            "--cpu {cpu} -O0 -DN=1 --function total --candidates 4 -o fast 'my k.c' -- 'a b'"
        );
        let record = tune(&desk, &words);
        assert!(number(&record["speedup"]) > 1.5, "{record:#}");
        reproduce(&desk, &record);
        let again = crate::json(&desk, "run", &format!("--cpu {cpu} --function total fast 'a b'"));
        assert_eq!(number(&again["cycles"]), number(&record["winner"]["cycles"]));
    }
}

#[test]
fn an_unroll_factor_is_found_but_a_named_pass_is_left_alone() {
    let desk = example("kernels/sum.c");
    let chooses_unrolling = |options: &str| {
        let record =
            tune(&desk, &format!("--cpu 21164 --function sum --candidates 12 {options} sum.c"));
        (record["options"].to_string().contains("unroll"), number(&record["winner"]["cycles"]))
    };
    let ((_, free), (is_chosen, pinned)) =
        (chooses_unrolling("-O1"), chooses_unrolling("-fno-unroll"));
    assert!(!is_chosen && free < 0.8 * pinned, "{free} and {pinned}");
}

#[test]
fn a_program_that_prints_its_time_needs_that_line_ignored() {
    let desk = Desk::with(&[("k.c", KERNEL)]);
    let words = "--cpu 21164 -O0 -DTIMED --candidates 3 k.c";
    let strict = tune(&desk, words);
    assert_eq!((&strict["candidates"]["differed"], number(&strict["speedup"])), (&3.into(), 1.0));
    assert!(strict["notes"][0].as_str().unwrap().contains("--ignore-output"));
    for allowance in ["--ignore-output ^took", "--check status"] {
        assert!(number(&tune(&desk, &format!("{allowance} {words}"))["speedup"]) > 1.0);
    }
}
