//! Programs of random loops over arrays, such as the loop passes look for and csmith seldom writes.
//!
//! A program prints a digest of each function's results. No integer overflows, and every
//! floating-point product is exact, so the digests do not depend on the optimiser.

use std::fmt::Write;

use fastrand::Rng;

#[rustfmt::skip]
const TYPES: [&str; 13] = [
    "unsigned char", "signed char", "short", "unsigned short", "int", "int", "unsigned",
    "long long", "unsigned long long", "float", "float", "double", "double",
];
#[rustfmt::skip]
const COUNTERS: [&str; 8] =
    ["int", "int", "int", "long", "unsigned", "unsigned long", "short", "unsigned char"];

/// The text before and after a loop's body, in which `i` is from 0 to `n`.
#[rustfmt::skip]
const LOOPS: [(&str, &str); 16] = [
    ("for (i = 0; i < n; i++) {", "}"),
    ("for (i = 0; i < n; i++) {", "}"),
    ("for (i = 0; i < n; i++) {", "}"),
    ("for (i = 0; i != n; i++) {", "}"),
    ("for (i = 1; i <= n; i++) {", "}"),
    ("for (i = m; i < n; i += 2) {", "}"),
    ("for (i = 0; i + 3 <= n; i += 3) {", "}"),
    ("for (i = n; i > 0; i--) {", "}"),
    ("for (i = n; i > m + 1; i -= 2) {", "}"),
    ("i = n; while (i--) {", "}"),
    ("i = 0; do {", "} while (++i < n);"),
    ("i = 0; while (--n >= 0) {", "p++, q++, r++; }"),
    ("i = 0; for (__typeof__(q) end = q + n; q < end; q++, p++) {", "}"),
    ("for (i = 0; i < 4; i++) {", "}"),
    ("for (i = 0; i < 32; i++) {", "}"),
    ("for (i = 0; i < 37; i++) {", "}"),
];
const INDICES: [&str; 16] = [
    "i", "i", "i", "i", "i", "i", "i", "i", "i + 1", "i + 2", "i + 5", "2 * i", "i + m", "70 - i",
    "m", "order[i]",
];
const INNER_INDICES: [&str; 7] =
    ["j", "j", "i + j", "i + 8 * j", "2 * i + j", "i + m * j", "j + 1"];

const PRELUDE: &str = r#"#include <stdio.h>
#define APART __attribute__((noinline))
enum { SIZE = 192 };
static unsigned char order[SIZE];
static unsigned digest;
APART static void mix(unsigned long long x) { digest = (digest << 5 | digest >> 27) + (unsigned)x - (x >> 32); }
APART static void mix_real(double x) {
    mix(x != x || x == 0 ? 0 : (union { double real; unsigned long long bits; }){x}.bits);
}
#define MIX(x) _Generic(x, float: mix_real, double: mix_real, default: mix)(x)
#define ARRAYS(N, T) \
    static T first##N[SIZE], second##N[SIZE], table##N[SIZE], shared##N; \
    APART static T other##N(T x) { return shared##N = x; } \
    APART static void fill##N(void) { \
        shared##N = 1; \
        for (int i = 0; i < SIZE; i++) first##N[i] = (i * 37 & 63) - 20, second##N[i] = table##N[i] = (i * 11 & 31) - 9; \
    } \
    APART static void sum##N(void) { \
        MIX(shared##N); \
        for (int i = 0; i < SIZE; i++) MIX(first##N[i]); \
    }
"#;

fn is_float(ty: &str) -> bool {
    matches!(ty, "float" | "double")
}

/// Writes one function. It stores through `p`, and reads `q`, of the same type, and `r`.
struct Kernel<'a> {
    random: &'a mut Rng,
    /// The positions in [`TYPES`] of what `p` and `r` point to.
    own: usize,
    other: usize,
    is_in_inner_loop: bool,
}

impl Kernel<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn element(&mut self, array: &str) -> String {
        let is_inner = self.is_in_inner_loop && self.random.u8(..3) > 0;
        format!("{array}[{}]", self.pick(if is_inner { &INNER_INDICES } else { &INDICES }))
    }

    fn operand(&mut self) -> String {
        match self.random.u8(..16) {
            0..3 => self.element("p"),
            3..8 => self.element("q"),
            8..11 if is_float(TYPES[self.own]) || !is_float(TYPES[self.other]) => self.element("r"),
            11 => format!("shared{}", self.own),
            12 => self.random.i8(..).to_string(),
            _ => self.pick(&["a", "a", "a", "i", "t"]).into(),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u8(..4) == 0 {
            return self.operand();
        }
        let (ty, a, b) = (TYPES[self.own], self.expression(depth - 1), self.expression(depth - 1));
        let wide = if ty.contains("long") { "unsigned long long" } else { "unsigned" };
        let result = match self.random.u8(..12) {
            0 => format!("{} ? {a} : {b}", self.condition()),
            1 => format!("{a} < {b} ? {a} : {b}"),
            2..5 if is_float(ty) => {
                let factor = self.element(&format!("table{}", self.own));
                format!("({ty}){a} + {factor} * {}", self.element(&format!("table{}", self.own)))
            }
            _ if is_float(ty) => format!("({ty}){a} {} {b}", self.pick(&["+", "-"])),
            2 => format!("{a} >> {}", self.random.u8(1..8)),
            3 => format!("({wide}){a} << ({b} & 7)"),
            4 => format!(
                "{a} {} {}",
                self.pick(&["/", "%"]),
                self.pick(&["3", "4", "10", "(m + 1)"])
            ),
            _ => {
                format!("({wide}){a} {} {b}", self.pick(&["+", "+", "-", "*", "*", "&", "|", "^"]))
            }
        };
        format!("({ty})({result})")
    }

    fn condition(&mut self) -> String {
        format!(
            "{} {} {}",
            self.operand(),
            self.pick(&["<", ">", ">=", "==", "!="]),
            self.operand()
        )
    }

    fn statement(&mut self) -> String {
        let (ty, place, value) = (TYPES[self.own], self.element("p"), self.expression(2));
        let wrapping = match ty {
            "long long" | "unsigned long long" => "(unsigned long long)",
            _ if is_float(ty) => "",
            _ => "(unsigned)",
        };
        match self.random.u8(..32) {
            0..10 => format!("{place} = {value};"),
            10..15 => format!("{place} += {wrapping}{value};"),
            15..20 => format!("s += {wrapping}{value};"),
            20 | 21 => format!("if ({value} > s) s = {value};"),
            22 | 23 => format!("if ({}) {place} = {value};", self.condition()),
            24 => format!("if ({}) {{ {} }} else count++;", self.condition(), self.statement()),
            25 | 26 => format!("t = {value};"),
            27 => format!("shared{} += {wrapping}{value};", self.own),
            28 => format!("if ({}) break;", self.condition()),
            29 => format!("t = other{}({value});", self.own),
            _ => format!("{place} = s, s = t, t = {value};"),
        }
    }

    fn statements(&mut self) -> String {
        (0..self.pick(&[1, 1, 1, 2, 2, 3])).map(|_| self.statement() + "\n").collect()
    }

    fn body(&mut self) -> String {
        if self.random.u8(..4) > 0 {
            return self.statements();
        }
        let (before, bound) =
            (self.pick(&["", "s = 0;"]), self.pick(&["m", "m", "3", "8", "(i & 7)"]));
        let after = if self.random.bool() { "p[i] = s;" } else { "" };
        self.is_in_inner_loop = true;
        format!("{before} for (int j = 0; j < {bound}; j++) {{\n{}}} {after}\n", self.statements())
    }

    /// Writes the function `loopNUMBER`, and returns the statements that try it.
    fn write(mut self, number: usize, text: &mut String) -> String {
        let (own, other, ty) = (self.own, self.other, TYPES[self.own]);
        let (restrict, counter) = (self.pick(&["", "restrict"]), self.pick(&COUNTERS));
        let ((before, after), body) = (self.pick(&LOOPS), self.body());
        let (start, second) = match (self.random.u8(..5), restrict) {
            (0, "restrict") => (format!("p = first{own}, q = second{own};"), ""),
            _ => (String::new(), restrict),
        };
        let kept = self.pick(&["", "", "MIX(i);", "MIX(t);", "MIX(i), MIX(t), mix(count);"]);
        _ = writeln!(
            text,
            "APART {ty} loop{number}({ty} *{second} p, {ty} *{second} q, {} *r, {ty} a, int n, int m) {{\n\
             {ty} s = 1, t = 2; int count = 0; {counter} i; {start}\n{before}\n{body}{after}\n\
             {kept} return s;\n}}",
            TYPES[other]
        );
        let mut calls = format!("digest = 0; fill{other}();\n");
        for lengths in [0..2, 2..6, 6..20, 20..71] {
            let source = if restrict.is_empty() && self.random.bool() { "first" } else { "second" };
            let [p, q, m] = [(); 3].map(|()| self.random.u8(..9));
            let (n, a) = (self.random.u8(lengths), self.random.i8(-9..10));
            _ = writeln!(
                calls,
                "fill{own}(); MIX(loop{number}(first{own} + {p}, {source}{own} + {q}, table{other}, {a}, {n}, {m})); sum{own}();"
            );
        }
        calls + &format!("printf(\"loop{number} %08x\\n\", digest);\n")
    }
}

/// A program of `count` functions.
pub fn source(seed: u64, count: usize) -> String {
    let (mut random, mut text) = (Rng::with_seed(seed), PRELUDE.to_owned());
    // A few types to a program keep it short.
    let mut types = Vec::from_iter(0..TYPES.len());
    random.shuffle(&mut types);
    for &number in &types[..3] {
        _ = writeln!(text, "ARRAYS({number}, {})", TYPES[number]);
    }
    let mut calls = String::new();
    for number in 0..count {
        let own = types[random.usize(..3)];
        let other = if random.bool() { own } else { types[random.usize(..3)] };
        let kernel = Kernel { random: &mut random, own, other, is_in_inner_loop: false };
        calls += &kernel.write(number, &mut text);
    }
    format!(
        "{text}int main(void) {{\nfor (int i = 0; i < SIZE; i++) order[i] = i * 5 & 31;\n{calls}}}\n"
    )
}
