//! Runs a block that has no compiled code, with memoised timing.

use super::{Abandon, Cursor, Memo, Need, Pause, Site, Step};
use crate::ir::interpret::{Effects, copy_access, execute, resolve};
use crate::ir::{Access, Binary, Mover, Op};
use crate::{AccessKind, Context, Processor, Slot, Trap};

/// One entry of a block's script, which holds all its work in one flat list.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    /// The commonest operations in one form, which takes one jump to reach. The first operand is
    /// `a` under `masks[0]`, and the second is `b` under `masks[1]`, plus `constant`.
    Compute {
        operator: Binary,
        to: Slot,
        a: Slot,
        b: Slot,
        masks: [i8; 2],
        constant: u64,
    },
    Fetch(Site, u64),
    Other(Op, Site),
}

impl Action {
    fn of(op: Op, site: Site) -> Self {
        let compute = |operator, to, [a, b]: [Option<Slot>; 2], constant| Self::Compute {
            operator,
            to,
            a: a.unwrap_or(to),
            b: b.unwrap_or(to),
            masks: [a, b].map(|slot| -i8::from(slot.is_some())),
            constant,
        };
        match op {
            Op::Constant { to, value } => compute(Binary::Add, to, [None, None], value),
            Op::Copy { to, from } => compute(Binary::Add, to, [Some(from), None], 0),
            Op::Binary { operator, to, a, b } => compute(operator, to, [Some(a), Some(b)], 0),
            Op::BinaryConstant { operator, to, a, b } => compute(operator, to, [Some(a), None], b),
            _ => Self::Other(op, site),
        }
    }
}

pub(super) fn script(steps: &[Step]) -> Box<[Action]> {
    let length = steps.iter().map(|step| step.fetches.len() + step.sites.len()).sum();
    let mut script = Vec::with_capacity(length);
    for step in steps {
        script.extend(step.fetches.iter().map(|&(site, line)| Action::Fetch(site, line)));
        let ops = step.semantics.ops.iter().zip(&step.sites);
        script.extend(ops.map(|(&op, &site)| Action::of(op, site)));
    }
    script.into()
}

struct Interpreter<'a, P: Processor> {
    memo: &'a mut Memo<P>,
    cursor: Cursor,
    /// The site of the current operation.
    site: Site,
}

impl<P: Processor> Memo<P> {
    /// Runs the block at `cursor`.
    #[inline(always)]
    pub fn interpret(&mut self, cursor: Cursor) -> Pause {
        let id = self.nodes[cursor.node].block as usize;
        let script = std::mem::take(&mut self.blocks[id].script);
        let mut interpreter = Interpreter { memo: self, cursor, site: Site(0) };
        let ran = script.iter().try_for_each(|action| interpreter.perform(action));
        let (cursor, block) = (interpreter.cursor, &mut self.blocks[id]);
        block.script = script;
        if let Err(abandon) = ran {
            return Pause::Abandoned(abandon);
        }
        let context = &mut self.engine.hardware.context;
        let (target, outcome) = resolve(block.exit(), block.end(), context);
        Pause::Finished { cursor, outcome, target }
    }
}

impl<P: Processor> Interpreter<'_, P> {
    #[inline(always)]
    fn perform(&mut self, action: &Action) -> Result<(), Abandon> {
        match action {
            &Action::Compute { operator, to, a, b, masks, constant } => {
                let registers = &mut self.context().registers;
                let [a, b] = [registers[a] & masks[0] as u64, registers[b] & masks[1] as u64];
                registers[to] = operator.apply(a, b | constant);
                Ok(())
            }
            &Action::Fetch(site, line) => self.fetch(site, line),
            Action::Other(op, site) => {
                self.site = *site;
                execute(std::slice::from_ref(op), self)
            }
        }
    }

    #[inline(always)]
    fn fetch(&mut self, site: Site, mut value: u64) -> Result<(), Abandon> {
        if let Some(cache) = self.memo.engine.traits.fetch_cache {
            let lines = cache.lines(self.memo.block_of(self.cursor.node).bytes());
            value = cache.fetch(lines, self.context()).into();
        } else if self.context().filters.fetch.passes(value, 1) {
            return Ok(());
        }
        self.attend(site, value)
    }

    #[inline(always)]
    fn attend(&mut self, site: Site, value: u64) -> Result<(), Abandon> {
        #[inline(never)]
        fn apart<P: Processor>(
            memo: &mut Memo<P>,
            cursor: Cursor,
            site: Site,
            value: u64,
        ) -> Result<Cursor, Abandon> {
            match site.need() {
                Need::Fetch => memo.attend(cursor, site, Need::Fetch, value),
                need => memo.attend(cursor, site, need, value),
            }
        }
        self.cursor = apart(self.memo, self.cursor, site, value)?;
        Ok(())
    }

    #[inline(always)]
    fn prepare(&mut self, kind: AccessKind, address: u64, access: Access) -> Result<(), Abandon> {
        let (engine, site) = (&self.memo.engine, self.site);
        let (context, hazards) = (&engine.hardware.context, engine.traits.store_hazards);
        let is_shadowed = || self.memo.nodes[self.cursor.node].shadowed >> site.instruction() & 1;
        let is_store = kind == AccessKind::Store;
        if !context.passes(kind, address, access.size)
            || hazards.exist()
                && is_shadowed() != 0
                && hazards.conflict(is_store, address, context.last_store)
        {
            self.attend(site, address)?;
        }
        Ok(())
    }
}

impl<P: Processor> Effects for Interpreter<'_, P> {
    type Abort = Abandon;

    #[inline(always)]
    fn context(&mut self) -> &mut Context {
        &mut self.memo.engine.hardware.context
    }

    #[inline(always)]
    fn load(&mut self, _: usize, address: u64, access: Access) -> Result<u128, Abandon> {
        self.prepare(AccessKind::Load, address, access)?;
        let bytes = self.memo.engine.hardware.memory.bytes(address, access.size.into());
        Ok(access.decode(bytes.expect("a prepared access is permitted")))
    }

    #[inline(always)]
    fn store(
        &mut self,
        _: usize,
        address: u64,
        access: Access,
        value: u128,
    ) -> Result<(), Abandon> {
        self.prepare(AccessKind::Store, address, access)?;
        self.context().last_store = address;
        let bytes = self.memo.engine.hardware.memory.bytes_mut(address, access.size.into());
        copy_access(bytes.expect("a prepared access is permitted"), &access.encode(value));
        Ok(())
    }

    #[inline(always)]
    fn prefetch(&mut self, _: usize, address: u64) -> Result<(), Abandon> {
        self.prepare(AccessKind::Prefetch, address, Access::BYTE)
    }

    #[inline(always)]
    fn transfer(&mut self, _: usize, mover: &Mover, arguments: [u64; 3]) -> Result<(), Abandon> {
        self.cursor = self.memo.transfer(self.cursor, self.site, mover, arguments)?;
        Ok(())
    }

    #[inline(always)]
    fn retired(&mut self, _: usize) -> u64 {
        self.memo.retired(self.cursor, self.site)
    }

    #[inline(always)]
    fn cycle(&mut self, _: usize) -> u64 {
        self.memo.issue_cycle(self.cursor, self.site)
    }

    #[inline(always)]
    fn detail(&mut self, _: usize, value: u16) -> Result<(), Abandon> {
        self.attend(self.site, value.into())
    }

    #[inline(always)]
    fn trap(&mut self, _: usize, _: Trap) -> Result<(), Abandon> {
        Err(Abandon { cursor: self.cursor, site: self.site })
    }
}
