//! The cheapest way to divide a graph in two, by Dinic's algorithm for the greatest flow.

/// A point of a [`Network`].
pub type Node = usize;

/// Costs are counted in whole numbers of this fraction.
const GRAIN: f32 = 1.0 / 65536.0;
/// No link costs more, so that sums cannot overflow.
const DEAREST: f32 = 1e10;
const NO_LINK: usize = usize::MAX;

/// Link `n ^ 1` goes back along link `n`.
struct Link {
    to: Node,
    room: u64,
    /// The next link from the same node.
    next: usize,
}

/// Nodes that are to be put on the side of the source or on that of the sink.
pub struct Network {
    first_links: Vec<usize>,
    links: Vec<Link>,
}

/// The best division of a [`Network`], with as few nodes by the sink as can be.
pub struct Cut {
    /// What the links from the source's side to the sink's cost.
    pub cost: f32,
    /// The links that were looked at to find it.
    pub effort: usize,
    distances: Vec<u32>,
}

impl Cut {
    /// Whether a node is on the side of the sink.
    pub fn is_by_sink(&self, node: Node) -> bool {
        self.distances[node] != u32::MAX
    }

    /// Whether a link is paid for.
    pub fn severs(&self, from: Node, to: Node) -> bool {
        !self.is_by_sink(from) && self.is_by_sink(to)
    }
}

impl Default for Network {
    fn default() -> Self {
        Self { first_links: vec![NO_LINK; 2], links: Vec::new() }
    }
}

impl Network {
    /// One of the two nodes that it starts with.
    pub const SOURCE: Node = 0;
    /// The other.
    pub const SINK: Node = 1;

    /// Adds a node.
    pub fn node(&mut self) -> Node {
        self.first_links.push(NO_LINK);
        self.first_links.len() - 1
    }

    /// Charges `cost` if `from` is on the source's side and `to` on the sink's.
    pub fn link(&mut self, from: Node, to: Node, cost: f32) {
        let room = (cost.min(DEAREST) / GRAIN) as u64 + 1;
        for (from, to, room) in [(from, to, room), (to, from, 0)] {
            let next = std::mem::replace(&mut self.first_links[from], self.links.len());
            self.links.push(Link { to, room, next });
        }
    }

    /// Divides it, unless that means looking at more than `most_effort` links.
    pub fn cut(mut self, most_effort: usize) -> Option<Cut> {
        let (mut cost, mut effort) = (0.0, 0);
        while effort <= most_effort {
            let distances = self.distances_to_sink();
            effort += self.links.len();
            if distances[Self::SOURCE] == u32::MAX {
                return Some(Cut { cost, effort, distances });
            }
            cost += self.fill_shortest_paths(&distances, &mut effort);
        }
        None
    }

    fn distances_to_sink(&self) -> Vec<u32> {
        let (mut distances, mut met) = (vec![u32::MAX; self.first_links.len()], vec![Self::SINK]);
        distances[Self::SINK] = 0;
        let mut position = 0;
        while let Some(&node) = met.get(position) {
            let mut number = self.first_links[node];
            while let Some(&Link { to, next, .. }) = self.links.get(number) {
                if self.links[number ^ 1].room > 0 && distances[to] == u32::MAX {
                    distances[to] = distances[node] + 1;
                    met.push(to);
                }
                number = next;
            }
            position += 1;
        }
        distances
    }

    /// Returns what they carry.
    fn fill_shortest_paths(&mut self, distances: &[u32], effort: &mut usize) -> f32 {
        let (mut untried, mut path, mut total) = (self.first_links.clone(), Vec::new(), 0.0);
        loop {
            let node = path.last().map_or(Self::SOURCE, |&last: &usize| self.links[last].to);
            if node == Self::SINK {
                let flow = path.iter().map(|&number| self.links[number].room).min().unwrap_or(0);
                *effort += path.len();
                for number in path.drain(..) {
                    self.links[number].room -= flow;
                    self.links[number ^ 1].room += flow;
                }
                total += flow as f32 * GRAIN;
                continue;
            }
            match self.links.get(untried[node]) {
                Some(link) if link.room > 0 && distances[link.to] == distances[node] - 1 => {
                    path.push(untried[node]);
                }
                Some(link) => untried[node] = link.next,
                None => {
                    let Some(last) = path.pop() else { return total };
                    untried[self.links[last ^ 1].to] = self.links[last].next;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrowest_place_nearest_the_sink_is_cut() {
        let mut network = Network::default();
        let [a, b, c, d] = [(); 4].map(|()| network.node());
        let (source, sink) = (Network::SOURCE, Network::SINK);
        let links = [(source, a, 5.0), (source, b, 5.0), (a, c, 9.0), (b, c, 9.0), (c, d, 2.0)];
        for (from, to, cost) in links.into_iter().chain([(d, sink, 9.0), (a, sink, 1.0)]) {
            network.link(from, to, cost);
        }
        let cut = network.cut(usize::MAX).unwrap();
        assert!((cut.cost - 3.0).abs() < 0.001);
        assert_eq!([a, b, c, d].map(|node| cut.is_by_sink(node)), [false, false, false, true]);
    }
}
