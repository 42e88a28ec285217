//! A loop of one block as values that flow within a turn and into the next.

use crate::ir::BlockId;
use crate::machine::schedule::Costs;
use crate::machine::schedule::graph::{Graph, ORDERED, memory_latency};
use crate::machine::schedule::pressure::Mentions;
use crate::machine::{
    Address, Base, Class, Code, Displacement, Effects, Habits, Instruction, Kind, Operand,
    Register, RegisterSet, Role, Step,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The largest step of an address that is made up for in displacements.
const LARGEST_STEP: i64 = 512;

/// The result of a node, that many turns ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub node: usize,
    pub turns: i32,
}

/// How a node uses a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    /// It overwrites it with its own.
    Tied,
    /// As a base that advances by a constant, so that any turn's will do with another displacement.
    Folded,
}

/// A register that a node reads and the loop changes.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// Its position among the registers that the instruction names.
    pub position: usize,
    pub source: Source,
    pub way: Use,
}

/// One instruction of the loop.
pub struct Node {
    pub instruction: Instruction,
    pub inputs: SmallVec<[Input; 3]>,
    /// The class of its result.
    pub result: Option<Class>,
    /// The register that has the result of the turn before the first.
    pub initial: Option<Register>,
    /// What it adds to its own last result, if it does nothing else.
    pub step: Option<i64>,
}

/// What a register holds at some point of a turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    /// What this register held when the turn began.
    Entered(Register),
    Made(Source),
}

/// A loop that has one way out.
pub struct Body {
    pub nodes: Vec<Node>,
    /// The node that decides whether there is another turn.
    pub branch: usize,
    /// What the registers that may be read after the loop must hold.
    pub live_out: Vec<(Register, Held)>,
    /// The virtual registers that it reads and does not change.
    pub invariants: FxHashSet<Register>,
}

/// What the registers that a node reads hold, with their positions and roles.
type Reads = SmallVec<[(usize, Held, Role); 3]>;

struct Reader<'a> {
    code: &'a Code,
    held: FxHashMap<Register, Held>,
    nodes: Vec<(Node, Reads)>,
}

fn is_movable(instruction: &Instruction) -> bool {
    let (mut results, mut is_plain) = (0, true);
    instruction.visit_registers(|register, role| {
        results += u32::from(role.writes());
        is_plain &=
            !role.writes() || role != Role::EarlyWrite && register.virtual_index().is_some();
    });
    let steps = |operand: &Operand| matches!(operand, Operand::Memory(Address { step, .. }) if *step != Step::None);
    let is_repeatable =
        !matches!(&instruction.kind, Kind::Inline(assembly) if assembly.template.contains(':'));
    is_plain
        && is_repeatable
        && results <= 1
        && (Effects::LOADS | Effects::STORES | Effects::ENDS_BLOCK).contains(instruction.effects)
        && instruction.clobbers == RegisterSet::EMPTY
        && !instruction.operands.iter().any(steps)
}

/// The number that an instruction adds to the one register that it reads.
fn addend(instruction: &Instruction, habits: &Habits) -> Option<i64> {
    let (_, sign) = habits.increments.iter().find(|(name, _)| *name == instruction.mnemonic())?;
    instruction.operands.iter().find_map(|operand| match *operand {
        Operand::Integer(number)
        | Operand::Memory(Address { displacement: Displacement::Integer(number), .. }) => {
            Some(sign * number)
        }
        _ => None,
    })
}

/// Where among an access's registers its base is, if its displacement is a number.
fn base_position(instruction: &Instruction) -> Option<usize> {
    match instruction.operands[..] {
        [
            Operand::Register(..),
            Operand::Memory(Address {
                base: Base::Register(_),
                index: None,
                displacement: Displacement::Integer(_),
                ..
            }),
        ] if instruction.effects.intersects(ORDERED) => Some(1),
        _ => None,
    }
}

impl Reader<'_> {
    fn class(&self, register: Register) -> Option<Class> {
        register.virtual_index().map(|index| self.code.classes[index])
    }

    fn holding(&self, register: Register) -> Held {
        self.held.get(&register).copied().unwrap_or(Held::Entered(register))
    }

    fn add(&mut self, instruction: Instruction, reads: Reads, result: Option<Class>) -> Held {
        let node = Node { instruction, inputs: SmallVec::new(), result, initial: None, step: None };
        self.nodes.push((node, reads));
        Held::Made(Source { node: self.nodes.len() - 1, turns: 0 })
    }

    /// Adds a real copy of what a register like `model` holds.
    fn add_copy(&mut self, model: Register, from: Held) -> Held {
        self.add(
            Instruction::copy(model, model),
            [(1, from, Role::Read)].into_iter().collect(),
            self.class(model),
        )
    }

    /// Takes the next instruction. It overwrites a copy of a value that `is_shared`.
    fn read(&mut self, instruction: &Instruction, is_shared: impl Fn(&Self, Held) -> bool) {
        if let (Kind::Copy, &[Operand::Register(to, _), Operand::Register(from, _)]) =
            (&instruction.kind, &instruction.operands[..])
            && self.class(to) == self.class(from)
        {
            self.held.insert(to, self.holding(from));
            return;
        }
        let (mut reads, mut result, mut position) = (SmallVec::<[_; 3]>::new(), None, 0);
        instruction.visit_registers(|register, role| {
            reads.extend(role.reads().then(|| (position, self.holding(register), role)));
            result = result.or(role.writes().then_some(register));
            position += 1;
        });
        for (_, held, _) in reads.iter_mut().filter(|(_, _, role)| *role == Role::Update) {
            if is_shared(self, *held) {
                *held = self.add_copy(result.expect("it updates one"), *held);
            }
        }
        let made =
            self.add(instruction.clone(), reads, result.and_then(|result| self.class(result)));
        self.held.extend(result.map(|result| (result, made)));
    }

    /// A value in terms of nodes, or else a register that never changes.
    fn resolve(&mut self, held: Held, carried: &mut FxHashMap<Register, usize>) -> Held {
        let Held::Entered(register) = held else { return held };
        let Some(&last) = self.held.get(&register) else { return held };
        let node = carried.get(&register).copied().unwrap_or_else(|| {
            let own = match last {
                Held::Made(Source { node, .. }) if self.nodes[node].0.initial.is_none() => last,
                _ => self.add_copy(register, last),
            };
            let Held::Made(Source { node, .. }) = own else { unreachable!("a node has made it") };
            self.nodes[node].0.initial = Some(register);
            carried.insert(register, node);
            node
        });
        Held::Made(Source { node, turns: 1 })
    }
}

impl Body {
    /// The body of the block `id`, which goes round by way of the copies in `latch`. The loop is entered
    /// from `entries`.
    pub fn of(
        code: &Code,
        id: BlockId,
        latch: &[Instruction],
        entries: &[BlockId],
        mentions: &Mentions,
        habits: &Habits,
    ) -> Option<Self> {
        let own = &code.blocks[id].instructions;
        let all = || own.iter().chain(latch);
        let is_harmless = |instruction: &Instruction| {
            instruction.kind == Kind::Copy || code.can_speculate(instruction, habits)
        };
        if !all().all(is_movable) || !latch.iter().all(is_harmless) {
            return None;
        }
        let (mut reads, mut changed) =
            (FxHashMap::<Register, u32>::default(), FxHashSet::default());
        for instruction in all() {
            instruction.visit_registers(|register, role| {
                *reads.entry(register).or_default() += u32::from(role.reads());
                changed.extend(role.writes().then_some(register));
            });
        }
        // A value can be overwritten only once in a turn, and only if the loop makes it anew.
        let is_shared = |reader: &Reader, held| {
            let overwrites = |(_, reads): &(Node, Reads)| {
                reads.iter().any(|&(_, other, role)| other == held && role == Role::Update)
            };
            matches!(held, Held::Entered(register) if !changed.contains(&register))
                || reader.nodes.iter().any(overwrites)
        };
        let mut reader = Reader { code, held: FxHashMap::default(), nodes: Vec::new() };
        own.iter().for_each(|instruction| reader.read(instruction, is_shared));
        let (branch, at_exit) = (reader.nodes.len() - 1, reader.held.clone());
        latch.iter().for_each(|instruction| reader.read(instruction, is_shared));

        let mut changed = Vec::from_iter(changed.iter().copied());
        changed.sort();
        let (mut carried, mut live_out) = (FxHashMap::default(), Vec::new());
        let (mut nodes_read, mut invariants) = (0, FxHashSet::default());
        let mut settle = |reader: &mut Reader, carried: &mut _| {
            while let Some((_, reads)) = reader.nodes.get(nodes_read) {
                for (position, held, role) in reads.clone() {
                    let (held, node) =
                        (reader.resolve(held, carried), &mut reader.nodes[nodes_read].0);
                    let way = if role == Role::Update { Use::Tied } else { Use::Read };
                    match held {
                        Held::Made(source) => node.inputs.push(Input { position, source, way }),
                        Held::Entered(register) => {
                            rename(&mut node.instruction, position, register);
                            invariants.extend(register.virtual_index().map(|_| register));
                        }
                    }
                }
                nodes_read += 1;
            }
        };
        settle(&mut reader, &mut carried);
        let is_set_afresh = |register| {
            entries.iter().all(|&entry| sets(&code.blocks[entry].instructions, register))
        };
        for register in changed {
            if mentions.reads(register) != Some(reads[&register])
                || carried.contains_key(&register) && !is_set_afresh(register)
            {
                let held = at_exit.get(&register).copied().unwrap_or(Held::Entered(register));
                live_out.push((register, reader.resolve(held, &mut carried)));
            }
        }
        settle(&mut reader, &mut carried);
        let nodes = reader.nodes.into_iter().map(|(node, _)| node).collect();
        let mut body = Self { nodes, branch, live_out, invariants };
        body.fold_steps(habits);
        Some(body)
    }

    fn fold_steps(&mut self, habits: &Habits) {
        for (index, node) in self.nodes.iter_mut().enumerate() {
            if matches!(node.inputs[..], [input] if input.source == Source { node: index, turns: 1 })
            {
                let suits =
                    |step: &i64| step % habits.displacement_unit == 0 && step.abs() <= LARGEST_STEP;
                node.step = addend(&node.instruction, habits).filter(suits);
            }
        }
        let steps: Vec<_> = self.nodes.iter().map(|node| node.step).collect();
        for node in &mut self.nodes {
            let base = base_position(&node.instruction);
            for input in &mut node.inputs {
                if Some(input.position) == base && steps[input.source.node].is_some() {
                    input.way = Use::Folded;
                }
            }
        }
    }

    /// Its dependences. Those through memory are traced for at most `reach` turns.
    pub fn graph(&self, code: &Code, costs: &mut Costs, reach: i32) -> Graph {
        let mut graph = Graph::new(
            self.nodes.iter().map(|node| costs.of(&node.instruction, &code.classes)).collect(),
        );
        let habits = costs.timer.target.habits();
        let inputs = || {
            self.nodes
                .iter()
                .enumerate()
                .flat_map(|(index, node)| node.inputs.iter().map(move |input| (index, input)))
        };
        for (index, input) in inputs().filter(|(_, input)| input.way != Use::Folded) {
            let Source { node, turns } = input.source;
            graph.join(node, index, graph.costs[node].latency.max(1) as i32, turns);
            if input.way == Use::Tied {
                // The others read it first, and it is not overwritten for a turn that never comes.
                let is_earlier = |&(other, own): &(usize, &Input)| {
                    own.source.node == node && (own.source.turns, other) < (turns, index)
                };
                inputs()
                    .filter(is_earlier)
                    .for_each(|(other, own)| graph.join(other, index, 1, turns - own.source.turns));
            }
        }
        let accesses = || {
            self.nodes
                .iter()
                .map(|node| &node.instruction)
                .enumerate()
                .filter(|(_, it)| it.effects.intersects(ORDERED))
        };
        for (first, earlier) in accesses() {
            for (second, later) in accesses().filter(|&(second, later)| {
                second != first && (earlier.effects | later.effects).contains(Effects::STORES)
            }) {
                let mut candidates = i32::from(second < first)..=reach;
                if let Some(turns) =
                    candidates.find(|&turns| code.must_precede(earlier, later, turns.into()))
                {
                    graph.join(
                        first,
                        second,
                        memory_latency(code, costs, [earlier, later], turns.into()),
                        turns,
                    );
                }
            }
        }
        for (index, node) in
            self.nodes.iter().enumerate().filter(|&(index, _)| index != self.branch)
        {
            let is_kept = |(_, held): &(Register, Held)| matches!(held, Held::Made(source) if source.node == index);
            let overwrites = node.inputs.iter().any(|input| input.way == Use::Tied)
                && self.live_out.iter().any(is_kept);
            if overwrites
                || node.instruction.kind != Kind::Copy
                    && !code.can_speculate(&node.instruction, &habits)
            {
                graph.join(self.branch, index, 1, 1);
            }
        }
        graph
    }

    /// The nodes that the branch depends on, in order, if no store of the loop can change what they load.
    pub fn control(&self, graph: &Graph) -> Option<Vec<usize>> {
        let (mut is_needed, mut pending) = (vec![false; self.nodes.len()], vec![self.branch]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_needed[node], true) {
                pending.extend(self.nodes[node].inputs.iter().map(|input| input.source.node));
            }
        }
        let needed = Vec::from_iter((0..self.nodes.len()).filter(|&node| is_needed[node]));
        let mut before = needed.iter().flat_map(|&node| &graph.predecessors[node]);
        before
            .all(|edge| !self.nodes[edge.node].instruction.effects.contains(Effects::STORES))
            .then_some(needed)
    }
}

/// Whether one of the instructions gives a register a new value.
fn sets(instructions: &[Instruction], register: Register) -> bool {
    instructions
        .iter()
        .rev()
        .any(|instruction| instruction.operands.contains(&Operand::write(register)))
}

/// Changes the register at a position among those that an instruction names.
pub fn rename(instruction: &mut Instruction, position: usize, to: Register) {
    let mut index = 0;
    instruction.visit_registers_mut(|register, _| {
        *register = if index == position { to } else { *register };
        index += 1;
    });
}
