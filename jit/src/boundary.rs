//! The boundary between Rust and compiled code: how it is entered, what it calls, how it returns.
//!
//! A region is a function of (node, clock) that tail-calls other regions, with the context in
//! Cranelift's pinned register.
//! It keeps guest registers in the context whenever it might stop, so stopping costs nothing, and
//! it touches guest memory only where a filter or [`Memo::attend`] has permitted that.
#![allow(unsafe_code)]

use cyclade_sim_core::ir::{Exit, Helper, Mover, WideHelper};
use cyclade_sim_core::memo::{Abandon, Clock, Cursor, Edge, Memo, Need, Node, Pause, Site};
use cyclade_sim_core::{AccessKind, Context, Machine, Outcome, Processor};
use memmap2::{Mmap, MmapMut};

/// A region posts a node's address plus one of these, or the address of an edge to follow.
pub mod tag {
    /// The node has no compiled code.
    pub const UNCOMPILED: usize = 2;
    /// The block was abandoned at the site that is posted.
    pub const ABANDONED: usize = 1;
}

/// The uses of the context's mailbox. Nothing is passed in a register, because a value that is tied to
/// one at a cold call spoils the allocation of the whole region.
pub mod mailbox {
    /// To and from the memo: the node's address, perhaps with a [`tag`](super::tag).
    pub const NODE: usize = 0;
    /// To and from the memo: the clock.
    pub const CLOCK: usize = 1;
    /// To and from the memo: the site.
    pub const SITE: usize = 2;
    /// An address, a detail, an indirect jump's target, or the address of a helper or a mover.
    pub const VALUE: usize = 3;
    /// The memo's address.
    pub const MEMO: usize = 4;
    /// The three arguments of a helper or a mover start here.
    pub const ARGUMENTS: usize = 5;
    /// From a helper: its value, or the low half. From the memo: a cycle.
    pub const RESULT: usize = 8;
    /// From a helper: whether it trapped.
    pub const TRAPPED: usize = 9;
    /// From a wide helper: the high half of its value.
    pub const HIGH_RESULT: usize = 9;
    /// From the memo: the instructions so far.
    pub const RETIRED: usize = 9;
    /// The host address of guest address 0.
    pub const MEMORY: usize = 10;
    /// The address of the guest's [`Memory`](cyclade_sim_core::Memory), for shortcuts.
    pub const ADDRESS_SPACE: usize = 11;
}

/// Receives the memo, in whose context is the mailbox.
type Callback<P> = extern "C" fn(&mut Memo<P>);

/// A Rust function that compiled code calls.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// The function, which compiled code must reach by a trampoline that saves every register.
    pub function: usize,
    /// A trampoline to it that saves only the integer registers, if this host has one.
    pub light_trampoline: Option<usize>,
}

/// One value for each callback.
#[derive(Clone, Copy, Debug)]
pub struct Callbacks<T> {
    pub fetch: T,
    pub load: T,
    pub store: T,
    pub transfer: T,
    /// For any other need.
    pub other: T,
    pub helper: T,
    pub wide_helper: T,
}

impl Callbacks<Callee> {
    pub fn of<P: Processor>() -> Self {
        fn attending<P: Processor, const NEED: u32>() -> Callee {
            #[cfg(target_arch = "x86_64")]
            let light_trampoline =
                Some(light_trampoline::<P, NEED> as unsafe extern "C" fn() as usize);
            #[cfg(not(target_arch = "x86_64"))]
            let light_trampoline = None;
            Callee { function: callback::<P, NEED> as Callback<P> as usize, light_trampoline }
        }
        Self {
            fetch: attending::<P, { Need::Fetch.code() }>(),
            load: attending::<P, { Need::Access(AccessKind::Load).code() }>(),
            store: attending::<P, { Need::Access(AccessKind::Store).code() }>(),
            other: attending::<P, { Need::Nothing.code() }>(),
            transfer: attending::<P, { Need::Transfer.code() }>(),
            helper: attending::<P, HELPER_CALL>(),
            wide_helper: attending::<P, WIDE_HELPER_CALL>(),
        }
    }
}

/// As the translator's trampoline, less the sixteen vector registers: a fifth of a miss's cost.
#[cfg(target_arch = "x86_64")]
// SAFETY: it takes the context in the pinned register, keeps the stack aligned for the call, and
// restores every integer register that the System V convention lets the callee change.
#[unsafe(naked)]
unsafe extern "C" fn light_trampoline<P: Processor, const NEED: u32>() {
    std::arch::naked_asm!(
        "push rax", "push rcx", "push rdx", "push rsi", "push r8", "push r9", "push r10", "push r11", "push rdi",
        "mov rdi, [r15 + {memo}]",
        "call {callback}",
        "pop rdi", "pop r11", "pop r10", "pop r9", "pop r8", "pop rsi", "pop rdx", "pop rcx", "pop rax",
        "ret",
        memo = const std::mem::offset_of!(Context, mailbox) + 8 * mailbox::MEMO,
        callback = sym callback::<P, NEED>,
    )
}

/// In place of a need's code: a call of a helper.
const HELPER_CALL: u32 = u32::MAX;
/// The same for a wide helper.
const WIDE_HELPER_CALL: u32 = u32::MAX - 1;

/// Specialised for the need whose code is `NEED`, unless that is nothing. Compiled code runs only
/// inside [`run`], which has lent it the memo and is not using it.
extern "C" fn callback<P: Processor, const NEED: u32>(memo: &mut Memo<P>) {
    let Context { registers, mailbox: mail, .. } = memo.context();
    // One at a time: a load that spans two fresh stores would stall.
    let arguments = [0, 1, 2].map(|index| std::hint::black_box(mail[mailbox::ARGUMENTS + index]));
    let value = mail[mailbox::VALUE];
    if NEED == HELPER_CALL {
        // SAFETY: the translator posts the address of a `&'static Helper`.
        let helper = unsafe { &*std::ptr::with_exposed_provenance::<Helper>(value as usize) };
        let (result, trap) = (helper.function)(registers, arguments);
        (mail[mailbox::RESULT], mail[mailbox::TRAPPED]) = (result, trap.is_some().into());
    } else if NEED == WIDE_HELPER_CALL {
        // SAFETY: the translator posts the address of a `&'static WideHelper`.
        let helper = unsafe { &*std::ptr::with_exposed_provenance::<WideHelper>(value as usize) };
        let result = (helper.function)(registers, arguments[0] as u32);
        (mail[mailbox::RESULT], mail[mailbox::HIGH_RESULT]) =
            (result as u64, (result >> 64) as u64);
    } else if NEED == const { Need::Transfer.code() } {
        // SAFETY: the translator posts the address of a `&'static Mover`.
        let mover = unsafe { &*std::ptr::with_exposed_provenance::<Mover>(value as usize) };
        let (cursor, site, _) = read_request(memo);
        let outcome = memo.transfer(cursor, site, mover, arguments);
        post(memo, outcome);
    } else if NEED == const { Need::Nothing.code() } {
        attend::<P, NEED>(memo);
    } else {
        attend_quickly::<P, NEED>(memo);
    }
}

#[inline(always)]
fn read_request<P: Processor>(memo: &mut Memo<P>) -> (Cursor, Site, u64) {
    let mail = &memo.context().mailbox;
    let [node, clock, site, value] =
        [mailbox::NODE, mailbox::CLOCK, mailbox::SITE, mailbox::VALUE].map(|index| mail[index]);
    (Cursor { node: memo.id_at(node as usize), clock }, Site(site as u32), value)
}

#[inline(always)]
fn post<P: Processor>(memo: &mut Memo<P>, outcome: Result<Cursor, Abandon>) {
    let (cursor, tag) = match outcome {
        Ok(cursor) => (cursor, 0),
        Err(Abandon { cursor, site }) => {
            memo.context().mailbox[mailbox::SITE] = site.0.into();
            (cursor, tag::ABANDONED)
        }
    };
    let node = memo.address_of(cursor.node) + tag;
    let mail = &mut memo.context().mailbox;
    (mail[mailbox::NODE], mail[mailbox::CLOCK]) = (node as u64, cursor.clock);
}

/// Meets the usual needs, and leaves the rest to a function that it need not return from.
#[inline(always)]
fn attend_quickly<P: Processor, const NEED: u32>(memo: &mut Memo<P>) {
    let ((cursor, site, value), need) = (read_request(memo), Need::from_code(NEED));
    if matches!(need, Need::Access(_)) {
        prefetch(memo.guest_memory().wrapping_add(value as usize));
    }
    match memo.event::<true>(cursor, site, need, value) {
        None => attend::<P, NEED>(memo),
        Some(0) => {}
        Some(key) => match memo.depart(cursor, site, key) {
            Ok(cursor) => post(memo, Ok(cursor)),
            Err(cursor) => descend(memo, cursor, site, key),
        },
    }
}

#[inline(never)]
fn descend<P: Processor>(memo: &mut Memo<P>, cursor: Cursor, site: Site, key: u32) {
    let outcome = memo.descend(cursor, site, key);
    post(memo, outcome);
}

#[inline(never)]
fn attend<P: Processor, const NEED: u32>(memo: &mut Memo<P>) {
    let (cursor, site, value) = read_request(memo);
    let is_any = NEED == const { Need::Nothing.code() };
    let need = if is_any { site.need() } else { Need::from_code(NEED) };
    if need == Need::Counters {
        let counters = (memo.retired(cursor, site), memo.issue_cycle(cursor, site));
        let mail = &mut memo.context().mailbox;
        (mail[mailbox::RETIRED], mail[mailbox::RESULT]) = counters;
    } else {
        let outcome = memo.attend(cursor, site, need, value);
        post(memo, outcome);
    }
}

/// Has the host fetch the guest's data while the model runs.
#[inline(always)]
fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, which reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// Host code in executable memory.
#[derive(Debug)]
pub struct HostCode(Mmap);

impl HostCode {
    pub fn new(bytes: &[u8]) -> std::io::Result<Self> {
        let mut pages = MmapMut::map_anon(bytes.len())?;
        pages.copy_from_slice(bytes);
        pages.make_exec().map(Self)
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }
}

/// Why compiled code returned.
pub enum Return {
    /// It reached a block that it cannot run.
    Uncompiled(Cursor),
    Paused(Pause),
}

/// Runs compiled code from `cursor`, whose node has some.
///
/// # Safety
/// `gate` must be the translator's gate, and every entry in the memo must lead to live code that
/// the translator made from the memo's present blocks, with its addresses and [`Callbacks`].
#[inline]
pub unsafe fn run<P: Processor>(memo: &mut Memo<P>, gate: usize, cursor: Cursor) -> Return {
    type Gate = extern "C" fn(*mut Context, usize, Clock);
    // SAFETY: the caller vouches that this is the gate, which has this signature.
    let gate = unsafe { std::mem::transmute::<usize, Gate>(gate) };
    let (memory, node) = (memo.guest_memory(), memo.address_of(cursor.node));
    memo.context().mailbox[mailbox::MEMO] = std::ptr::from_mut(memo).expose_provenance() as u64;
    memo.context().mailbox[mailbox::MEMORY] = memory.expose_provenance() as u64;
    let address_space = std::ptr::from_mut(memo.engine_mut().memory());
    memo.context().mailbox[mailbox::ADDRESS_SPACE] = address_space.expose_provenance() as u64;
    gate(memo.context(), node, cursor.clock);
    let mail: [u64; 4] = std::array::from_fn(|index| memo.context().mailbox[index]);
    let (exit, clock) = (mail[mailbox::NODE] as usize, mail[mailbox::CLOCK]);
    let node = memo.id_at(exit);
    match exit % Node::ALIGNMENT {
        tag::UNCOMPILED => Return::Uncompiled(Cursor { node, clock }),
        tag::ABANDONED => {
            let site = Site(mail[mailbox::SITE] as u32);
            Return::Paused(Pause::Abandoned(Abandon { cursor: Cursor { node, clock }, site }))
        }
        offset => {
            let outcome = Outcome::from_index(offset / size_of::<Edge>());
            let record = memo.node(node);
            let clock = clock - Clock::from(record.edges[outcome.index()].advance);
            let block = &memo.blocks()[record.block as usize];
            let target = match block.exit() {
                Exit::Indirect { .. } => mail[mailbox::VALUE],
                Exit::Jump { target, .. } | Exit::Branch { target, .. } if outcome.taken => target,
                _ => block.end(),
            };
            Return::Paused(Pause::Finished { cursor: Cursor { node, clock }, outcome, target })
        }
    }
}
