//! Peak memory, code that rewrites itself, and `compare`, all on the Alpha.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use cyclade_tests::process::{cost, succeed};
use cyclade_tests::{ALPHA, Engine, Guest, Product, workspace};

use super::build;

/// The size at which `cipher` runs more than 10^11 instructions.
const VERY_LONG: &str = "850";

pub fn measure(product: &Product) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let speed = workspace::path("tests/programs/speed");
    let assemble = |name: &str, definition: String| -> Result<Guest> {
        let (executable, mut command) = (scratch.path().join(name), product.command());
        command.args(["as", "--cpu=21164", &format!("-D{definition}"), "-o"]).arg(&executable);
        succeed(command.arg(speed.join("limits").join(name).with_extension("s")))?;
        Ok(Guest::new(executable))
    };
    let program = |name: &str| build(&ALPHA, &speed.join(name));
    let peak = |name: &str, guest: &Guest| -> Result<()> {
        let megabytes = cost(&product.run_command(&["--quiet"], guest), scratch.path())?.megabytes;
        println!("{name:<48}{megabytes:>8.0} MB");
        Ok(())
    };
    println!("peak memory");
    peak("hello", &program("../hello.c")?)?;
    peak("10^11 instructions", &program("integer/cipher.c")?.argument(VERY_LONG))?;
    peak("Lua", &program("integer/lua_words.lua")?)?;
    peak("SQLite", &program("integer/sqlite_orders.sql")?)?;
    for stretch in [1000, 50] {
        let name = format!("20 MB of code, a branch in {stretch} instructions");
        peak(&name, &assemble("large", format!("STRETCH={stretch}"))?)?;
    }

    println!("\ncode that rewrites its loop: the fast engine's time over the reference engine's");
    for turns in [1, 30, 1000, 30_000] {
        let guest = assemble("rewriting", format!("TURNS={turns}"))?;
        let [fast, reference] = Engine::BOTH
            .map(|engine| seconds(&mut product.run_command(&[engine.option()], &guest)));
        println!("{:<48}{:>8.2}", format!("every {turns} turns"), fast? / reference?);
    }

    println!("\n`compare` of two variants, over the slower alone");
    for name in ["integer/sort.c", "integer/lua_words.lua"] {
        println!("{name:<48}{:>8.2}", comparison_cost(product, &program(name)?, scratch.path())?);
    }
    Ok(())
}

fn comparison_cost(product: &Product, guest: &Guest, directory: &Path) -> Result<f64> {
    let (path, mut compare) = (guest.executable.display(), product.command());
    let smaller = "--set=dcache.size=4096";
    compare.args(["compare", &format!("'{path}'"), &format!("'{path}' {smaller}"), "--"]);
    let alone = |options| seconds(&mut product.run_command(options, guest));
    let slower = alone(&[])?.max(alone(&[smaller])?);
    Ok(seconds(compare.args(&guest.arguments).current_dir(directory))? / slower)
}

fn seconds(command: &mut Command) -> Result<f64> {
    Ok(succeed(command)?.elapsed.as_secs_f64())
}
