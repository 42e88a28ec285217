//! The optimiser leaves alone what is called or measured from outside.

use crate::c_programs::{cyclade, directory};
use crate::run;
use cyclade_tests::Guest;

const CPUS: [&str; 4] = ["21164", "68020", "spu", "x60"];

#[test]
fn a_static_routine_keeps_its_arguments_and_its_data() {
    let source = "static int table[2] = {4, 5};
        static int join(int *digits, int base) { return digits[0] * base + digits[1]; }
        int main(void) { return join(table, 3); }";
    let directory = directory(&[("k.c", source)]);
    for cpu in CPUS {
        let outcome =
            cyclade(&directory, &format!("run -q --cpu {cpu} --call join k.c table 1000"));
        assert!(outcome.text().contains("4005"), "{cpu}: {outcome:?}");
    }
}

#[test]
fn a_measured_function_keeps_every_call() {
    let source = "int values[99];
        int sum(int n) { int s = 0; while (n--) s += values[n]; return s; }
        int main(void) { int t = 0; for (int k = 0; k < 40; k++) t += sum(99); sum(99); return t; }";
    let directory = directory(&[("k.c", source)]);
    let guest = Guest::new(directory.path().join("k.c")).on("21164");
    assert_eq!(run(&["--function=sum"], &guest).record.function("sum").unwrap().calls, 41);
}

#[test]
fn work_stays_between_markers_and_an_empty_part_measures_nothing() {
    let source = "#include <cyclade.h>
        volatile int given = 1000; volatile double result;
        int main(void) {
            double x = given;
            for (int k = 0; k < 20; k++) {
                CYCLADE_BEGIN(); double s = WORK; CYCLADE_END();
                if (given) result = s;
            }
        }";
    let directory = directory(&[("k.c", source)]);
    let guest = Guest::new(directory.path().join("k.c")).on("x60");
    let instructions = |work| run(&[work], &guest).record.instructions;
    assert!((20 * 5..20 * 20).contains(&instructions("-DWORK=x/3/x/7/x/9")));
    assert!(instructions("-DWORK=x") < 20 * 5);
}
