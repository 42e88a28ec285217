//! try TARGET [OPTION]… FILE…: writes each file's assembly to stdout, or with `-o DIR` to DIR/NAME.s.
#[path = "../../runtime/build/processors.rs"]
mod processors;

use cyclade_compiler::{Options, passes::Level};
use std::path::Path;

fn refuse(errors: cyclade_assembler::Diagnostics) {
    eprint!("{errors}");
    std::process::exit(2)
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let is_finite = std::env::args()
        .any(|argument| argument == "-ffinite-math-only" || argument == "-ffast-math");
    let processors::Processor { target, model, family: own } =
        processors::named(&arguments.next().unwrap(), is_finite, 256).unwrap();
    let (mut options, mut only, mut directory, mut status) = (Options::default(), false, None, 0);
    (options.level, options.model) = (Level::Speed, Some(model));
    options.reading.read_file = |path, _| std::fs::read(path);
    let runtime = std::env::current_exe().unwrap();
    let runtime = runtime.ancestors().nth(4).unwrap().join("runtime");
    options.reading.include_directories =
        vec![runtime.join("targets").join(own).join("include"), runtime.join("include")];
    while let Some(argument) = arguments.next() {
        match (&argument[..2], &argument[2..]) {
            ("-O", name) => options.set_level(name).unwrap_or_else(refuse),
            ("-E", _) => only = true,
            ("-g", _) => options.debug_lines = true,
            ("-o", _) => directory = arguments.next(),
            ("-D", name) => options.reading.macros.push(name.into()),
            ("-I", name) => options.reading.include_directories.push(name.into()),
            ("-d", name) => options.add_dump(&name[4..]).unwrap_or_else(refuse),
            ("-w", _) => {}
            ("-f", name) => options.set_feature(name).unwrap_or_else(refuse),
            _ => {
                let bytes = std::fs::read(&argument).unwrap();
                let source = cyclade_assembler::Source::decode(&argument, &bytes);
                let run =
                    if only { cyclade_compiler::preprocess } else { cyclade_compiler::compile };
                let attempt = std::panic::AssertUnwindSafe(|| run(source, &*target, &options));
                match std::panic::catch_unwind(attempt) {
                    Ok(Ok(output)) => {
                        eprint!("{}", output.dumps);
                        let name = Path::new(&argument).with_extension("s");
                        match &directory {
                            Some(directory) => {
                                let path = Path::new(directory).join(name.file_name().unwrap());
                                std::fs::write(path, output.text).unwrap()
                            }
                            None => print!("{}", output.text),
                        }
                    }
                    Ok(Err(errors)) => {
                        eprint!("{errors}");
                        status = 1
                    }
                    Err(_) => {
                        eprintln!("PANIC in {argument}");
                        status = 101
                    }
                }
            }
        }
    }
    std::process::exit(status);
}
