//! What a table of times asks of registers: how long each result lives, and so how many names it needs.

use super::body::{Body, Held, Input, Use};
use crate::machine::Code;
use crate::machine::schedule::Costs;
use crate::machine::schedule::graph::Graph;
use crate::machine::schedule::list::Row;
use crate::machine::schedule::pressure::{BANKS, Banks, ByBank};
use std::cmp::Reverse;

/// A loop whose turns overlap. In each *pass* of its kernel, a node of stage `s` works for the turn that
/// began `s` passes ago.
pub struct Plan {
    period: i32,
    times: Vec<i32>,
    latencies: Vec<i32>,
    /// The nodes in the order of the kernel. The branch is last.
    pub order: Vec<usize>,
    /// How many stages there are.
    pub stages: i32,
    /// How many registers each node's results take in turn. Each divides `copies`.
    pub names: Vec<i32>,
    /// How many passes are written out.
    pub copies: i32,
    /// The most registers that are live in the kernel.
    pub pressure: ByBank,
}

impl Plan {
    /// The plan for the times and rows of a table.
    pub fn new(
        body: &Body,
        graph: &Graph,
        (mut times, mut rows): (Vec<i32>, Vec<Row>),
        code: &Code,
        banks: &Banks,
        costs: &mut Costs,
    ) -> Self {
        let period = rows.len() as i32;
        let stages = times.iter().map(|time| time / period + 1).max().unwrap_or(1);
        let latencies: Vec<_> = graph.costs.iter().map(|cost| cost.latency.max(1) as i32).collect();
        for node in (0..times.len()).filter(|&node| body.nodes[node].step.is_some() && stages > 1) {
            // The kernel's first pass would want an address from before the loop.
            if times[node] + latencies[node] > stages * period {
                times[node] -= period;
            }
        }
        // A register that is read before it is written anew can be the same.
        for row in &mut rows {
            let mut sorted = row.clone();
            sorted.sort_by_key(|&node| {
                (node == body.branch, body.nodes[node].step.is_some(), Reverse(times[node]))
            });
            if costs.fit(sorted.iter().filter_map(|&node| graph.costs[node].sort)) {
                *row = sorted;
            }
        }
        let order = rows.into_iter().flatten().collect();
        let mut plan = Self {
            period,
            times,
            latencies,
            order,
            stages,
            names: Vec::new(),
            copies: 1,
            pressure: ByBank::default(),
        };
        let lives = plan.lives(body);
        plan.count_names(body, &lives);
        plan.count_pressure(body, &lives, code, banks);
        plan
    }

    /// A node's stage.
    pub fn stage(&self, node: usize) -> i32 {
        self.times[node] / self.period
    }

    /// The turn whose result an input of `node` takes, counted from the node's own.
    pub fn lead(&self, node: usize, input: &Input) -> i32 {
        let source = input.source.node;
        match input.way {
            Use::Folded => {
                let ready = (self.times[node] - self.latencies[source] - self.times[source])
                    .div_euclid(self.period);
                ready.max(self.stage(node) - self.stages)
            }
            _ => -input.source.turns,
        }
    }

    /// The places in the stream of instructions at which each result of one turn is made and is last used.
    fn lives(&self, body: &Body) -> Vec<(i32, i32)> {
        let (size, mut places) = (self.order.len() as i32, vec![0; self.order.len()]);
        self.order
            .iter()
            .zip(0..)
            .for_each(|(&node, index)| places[node] = self.stage(node) * size + index);
        let mut lives: Vec<_> = places.iter().map(|&place| (place, place)).collect();
        let mut keep = |node: usize, until: i32| lives[node].1 = lives[node].1.max(until);
        for (index, node) in body.nodes.iter().enumerate() {
            for input in &node.inputs {
                keep(input.source.node, places[index] - self.lead(index, input) * size);
            }
        }
        for (_, held) in &body.live_out {
            if let Held::Made(source) = held {
                keep(source.node, places[body.branch] + source.turns * size);
            }
        }
        lives
    }

    fn count_names(&mut self, body: &Body, lives: &[(i32, i32)]) {
        // Results that overwrite each other share their registers.
        let (mut heads, mut spans) = (Vec::from_iter(0..lives.len()), lives.to_vec());
        for (index, node) in body.nodes.iter().enumerate() {
            for input in
                node.inputs.iter().filter(|input| input.way == Use::Tied && input.source.turns == 0)
            {
                heads[index] = heads[input.source.node];
                spans[heads[index]].1 = spans[heads[index]].1.max(lives[index].1);
            }
        }
        let need = |&head: &usize| {
            ((spans[head].1 - spans[head].0) as u32).div_ceil(lives.len() as u32).max(1) as i32
        };
        self.copies = heads.iter().map(need).max().unwrap_or(1);
        let divisor = |head| (need(head)..=self.copies).find(|names| self.copies % names == 0);
        self.names = heads.iter().filter_map(divisor).collect();
    }

    fn count_pressure(&mut self, body: &Body, lives: &[(i32, i32)], code: &Code, banks: &Banks) {
        let mut live = vec![ByBank::default(); lives.len()];
        for (node, &(start, end)) in body.nodes.iter().zip(lives) {
            let Some(bank) = node.result.map(|class| banks.index(class)) else { continue };
            (start..end).for_each(|place| live[place as usize % lives.len()][bank] += 1);
        }
        for bank in 0..BANKS {
            self.pressure[bank] = live.iter().map(|counts| counts[bank]).max().unwrap_or(0);
        }
        for index in body.invariants.iter().filter_map(|register| register.virtual_index()) {
            self.pressure[banks.index(code.classes[index])] += 1;
        }
    }
}
