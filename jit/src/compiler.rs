//! Runs Cranelift, on a thread of its own.

use crate::boundary::{Callbacks, Callee, HostCode};
use crate::translate::{self, Environment, Layout, Region, Trampoline};
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

/// The code that every region relies on.
pub struct Stubs {
    pub gate: HostCode,
    _trampolines: Vec<HostCode>,
}

/// A region, and its code unless that could not be made.
pub struct Compiled {
    pub region: Region,
    pub code: Option<(HostCode, Arc<Stubs>)>,
}

/// The handle of the compiler's thread, which ends when this is dropped.
pub struct Compiler {
    pub requests: Sender<Region>,
    pub results: Receiver<Compiled>,
}

impl Compiler {
    /// Starts the thread, unless Cranelift does not support the host.
    pub fn spawn(layout: Layout, callbacks: Callbacks<Callee>) -> Option<Self> {
        let isa = host_isa()?;
        let ((requests, inbox), (outbox, results)) = (channel::<Region>(), channel());
        let work = move || {
            let mut backend = Backend {
                isa,
                context: cranelift_codegen::Context::new(),
                builder: FunctionBuilderContext::new(),
            };
            let stubs = backend.stubs(callbacks);
            for region in inbox {
                let code = stubs.as_ref().and_then(|(stubs, trampolines)| {
                    let environment = Environment { layout, trampolines: *trampolines };
                    let translate = |builder: &mut _, isa: &_| {
                        translate::region(&region, environment, builder, isa)
                    };
                    Some((backend.compile(translate)?, stubs.clone()))
                });
                if outbox.send(Compiled { region, code }).is_err() {
                    break;
                }
            }
        };
        std::thread::Builder::new().name("cyclade-compiler".into()).spawn(work).ok()?;
        Some(Self { requests, results })
    }
}

fn host_isa() -> Option<OwnedTargetIsa> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        // The translator folds what matters, and the optimiser gains nothing for its time.
        ("opt_level", "none"),
        ("enable_verifier", verify),
        // Tail calls need them.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("enable_pinned_reg", "true"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
}

struct Backend {
    isa: OwnedTargetIsa,
    context: cranelift_codegen::Context,
    builder: FunctionBuilderContext,
}

impl Backend {
    fn stubs(
        &mut self,
        callbacks: Callbacks<Callee>,
    ) -> Option<(Arc<Stubs>, Callbacks<Trampoline>)> {
        let mut kept = Vec::new();
        let mut trampoline = |Callee { function, light_trampoline }| {
            let code =
                self.compile(|builder, isa| translate::trampoline(function, builder, isa))?;
            let full = code.address();
            kept.push(code);
            Some(Trampoline { full, light: light_trampoline.unwrap_or(full) })
        };
        let trampolines = Callbacks {
            fetch: trampoline(callbacks.fetch)?,
            load: trampoline(callbacks.load)?,
            store: trampoline(callbacks.store)?,
            transfer: trampoline(callbacks.transfer)?,
            other: trampoline(callbacks.other)?,
            helper: trampoline(callbacks.helper)?,
            wide_helper: trampoline(callbacks.wide_helper)?,
        };
        let gate = self.compile(translate::gate)?;
        Some((Arc::new(Stubs { gate, _trampolines: kept }), trampolines))
    }

    fn compile(
        &mut self,
        translate: impl FnOnce(&mut FunctionBuilderContext, &OwnedTargetIsa) -> Function,
    ) -> Option<HostCode> {
        self.context.clear();
        self.context.func = translate(&mut self.builder, &self.isa);
        let compiled = self.context.compile(&*self.isa, &mut ControlPlane::default());
        debug_assert!(compiled.is_ok(), "{:?}", compiled.err());
        // A relocation would be a call to a library routine that an old host needs.
        let compiled = compiled.ok().filter(|compiled| compiled.buffer.relocs().is_empty())?;
        HostCode::new(compiled.code_buffer()).ok()
    }
}
