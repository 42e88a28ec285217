//! Functions with random signatures, which check their arguments and results.
//!
//! The source is compiled twice, with `OWN` and `OTHER` naming the two sides. `check_OWN` calls each
//! function of the other side, and a wrong value calls `wrong` with its line.

use std::fmt::Write;

use fastrand::Rng;

const PRELUDE: &str = "#define JOIN(a, b) a##b
#define NAME(a, b) JOIN(a, b)
void wrong(int);
#define SAME(a, b) if ((a) != (b)) wrong(__LINE__)
";
/// Each scalar, and what `...` makes of it.
const SCALARS: [(&str, &str); 13] = [
    ("signed char", "int"),
    ("unsigned char", "int"),
    ("short", "int"),
    ("unsigned short", "int"),
    ("int", "int"),
    ("unsigned", "unsigned"),
    ("long", "long"),
    ("long long", "long long"),
    ("char *", "char *"),
    ("float", "double"),
    ("float", "double"),
    ("double", "double"),
    ("double", "double"),
];
/// Structures that some ABI has a rule for, and that chance seldom makes.
const AWKWARD: [(&str, &[(&str, &str)]); 3] = [
    ("{ float f; }", &[(".f", "float")]),
    ("{ double d; char *p; }", &[(".d", "double"), (".p", "char *")]),
    ("{ float f; unsigned b : 10; } __attribute__((packed))", &[(".f", "float"), (".b", "")]),
];

#[derive(Clone)]
struct Type {
    name: String,
    /// What `...` makes of it.
    passed: String,
    /// How to reach each scalar in it, and the scalar's type. A bit-field's is empty.
    scalars: Vec<(String, &'static str)>,
}

/// A variable, and the value of each scalar in it.
struct Variable {
    name: String,
    ty: Type,
    values: Vec<(String, String)>,
}

impl Variable {
    fn new(name: String, ty: Type, random: &mut Rng) -> Self {
        let value = |(path, scalar): &(String, &str)| {
            let value = match *scalar {
                "" => random.u8(..4).to_string(),
                "float" | "double" => format!("{}.25", random.i16(..)),
                "char *" => format!("(char *)(long){:#x}ULL", random.u64(..)),
                _ => format!("({scalar}){:#x}ULL", random.u64(..)),
            };
            (format!("{name}{path}"), value)
        };
        Self { values: ty.scalars.iter().map(value).collect(), name, ty }
    }

    fn declaration(&self) -> String {
        format!("{} {}", self.ty.name, self.name)
    }

    fn definition(&self) -> String {
        let stores = self.values.iter().map(|(place, value)| format!("{place} = {value};\n"));
        format!("{};\n{}", self.declaration(), String::from_iter(stores))
    }

    fn checks(&self) -> String {
        self.values.iter().map(|(place, value)| format!("SAME({place}, {value});\n")).collect()
    }
}

struct Writer {
    random: Rng,
    text: String,
    records: usize,
}

impl Writer {
    /// A type with structures nested at most `depth` deep.
    fn any_type(&mut self, depth: u32) -> Type {
        if depth > 0 && self.random.u8(..3) == 0 {
            return self.record(depth - 1);
        }
        let (name, passed) = SCALARS[self.random.usize(..SCALARS.len())];
        Type { name: name.into(), passed: passed.into(), scalars: vec![(String::new(), name)] }
    }

    fn record(&mut self, depth: u32) -> Type {
        if self.random.u8(..8) == 0 {
            let (members, scalars) = AWKWARD[self.random.usize(..AWKWARD.len())];
            let scalars = scalars.iter().map(|&(path, scalar)| (path.into(), scalar)).collect();
            return self.define("struct", members, scalars);
        }
        let (is_union, mut members, mut scalars) =
            (self.random.u8(..8) == 0, String::new(), vec![]);
        let count = [1, 1, 2, 2, 2, 3, 5][self.random.usize(..7)];
        for member in (0..count).map(|number| format!("m{number}")) {
            let ty = self.any_type(depth);
            let within = |path: String| {
                ty.scalars.iter().map(move |(rest, scalar)| (format!(".{path}{rest}"), *scalar))
            };
            if is_union {
                scalars.clear();
            }
            match self.random.u8(..10) {
                0 => {
                    _ = write!(members, "unsigned {member} : {}; ", self.random.u8(2..=32));
                    scalars.push((format!(".{member}"), ""));
                }
                1 | 2 => {
                    let length = [1, 2, 3, 19][self.random.usize(..4)];
                    _ = write!(members, "{} {member}[{length}]; ", ty.name);
                    scalars.extend(within(format!("{member}[{}]", length - 1)));
                    scalars.extend(within(format!("{member}[0]")).filter(|_| length > 1));
                }
                _ => {
                    _ = write!(members, "{} {member}; ", ty.name);
                    scalars.extend(within(member));
                }
            }
        }
        let packing = if self.random.u8(..10) == 0 { "__attribute__((packed))" } else { "" };
        let body = format!("{{ {members}}} {packing}");
        self.define(if is_union { "union" } else { "struct" }, &body, scalars)
    }

    fn define(&mut self, keyword: &str, body: &str, scalars: Vec<(String, &'static str)>) -> Type {
        self.records += 1;
        let name = format!("{keyword} r{}", self.records);
        _ = writeln!(self.text, "{name} {body};");
        Type { passed: name.clone(), name, scalars }
    }

    fn variable(&mut self, name: String) -> Variable {
        let ty = self.any_type(2);
        Variable::new(name, ty, &mut self.random)
    }

    /// Writes a function, and `callNUMBER`, which calls its twin on the other side.
    fn function(&mut self, number: usize) {
        let (result, count) = (self.variable("result".into()), self.random.usize(1..=16));
        let arguments = Vec::from_iter((0..count).map(|index| self.variable(format!("a{index}"))));
        let is_variadic = self.random.u8(..4) == 0;
        let (named, unnamed) =
            arguments.split_at(if is_variadic { self.random.usize(1..=count) } else { count });
        let mut parameters = Vec::from_iter(named.iter().map(Variable::declaration));
        parameters.extend(is_variadic.then(|| "...".into()));
        let head = |side| {
            format!("{} NAME(f{number}_, {side})({})", result.ty.name, parameters.join(", "))
        };

        let text = &mut self.text;
        _ = writeln!(text, "{};\n{} {{", head("OTHER"), head("OWN"));
        if is_variadic {
            _ = writeln!(
                text,
                "__builtin_va_list list; __builtin_va_start(list, a{});",
                named.len() - 1
            );
        }
        for argument in unnamed {
            let (declaration, passed) = (argument.declaration(), &argument.ty.passed);
            _ = writeln!(text, "{declaration} = __builtin_va_arg(list, {passed});");
        }
        text.extend(arguments.iter().map(Variable::checks));
        _ = writeln!(
            text,
            "{}return result; }}\nstatic void call{number}(void) {{",
            result.definition()
        );
        text.extend(arguments.iter().map(Variable::definition));
        let names = Vec::from_iter(arguments.iter().map(|argument| &*argument.name)).join(", ");
        let (declaration, checks) = (result.declaration(), result.checks());
        _ = writeln!(text, "{declaration} = NAME(f{number}_, OTHER)({names});\n{checks}}}");
    }
}

/// The source of `count` functions.
pub fn source(seed: u64, count: usize) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), text: PRELUDE.into(), records: 0 };
    (0..count).for_each(|number| writer.function(number));
    let calls = String::from_iter((0..count).map(|number| format!("call{number}();\n")));
    format!("{}void NAME(check_, OWN)(void) {{\n{calls}}}\n", writer.text)
}
