//! The dominator tree of a control-flow graph, by Lengauer and Tarjan's algorithm with path compression.

const NONE: usize = usize::MAX;

/// The nodes that node 0 reaches, each with its depth in the dominator tree, in a preorder of that tree.
pub(crate) fn preorder(successors: &[Vec<usize>]) -> Vec<(usize, usize)> {
    let search = Search::new(successors);
    let mut children = vec![Vec::new(); search.nodes.len()];
    for (node, dominator) in search.immediate_dominators().into_iter().enumerate().skip(1) {
        children[dominator].push(node);
    }
    let (mut order, mut pending) = (Vec::with_capacity(children.len()), vec![(0, 0)]);
    while let Some((node, depth)) = pending.pop() {
        order.push((search.nodes[node], depth));
        pending.extend(children[node].iter().rev().map(|&child| (child, depth + 1)));
    }
    order
}

/// A depth-first search. All but the values of `nodes` are positions in the order of discovery.
struct Search {
    nodes: Vec<usize>,
    parents: Vec<usize>,
    predecessors: Vec<Vec<usize>>,
}

impl Search {
    fn new(successors: &[Vec<usize>]) -> Search {
        let mut search =
            Search { nodes: Vec::new(), parents: Vec::new(), predecessors: Vec::new() };
        let mut positions = vec![NONE; successors.len()];
        let mut pending = vec![(0, 0)];
        while let Some((node, from)) = pending.pop() {
            if positions[node] == NONE {
                positions[node] = search.nodes.len();
                search.nodes.push(node);
                search.parents.push(from);
                search.predecessors.push(Vec::new());
                pending.extend(successors[node].iter().rev().map(|&next| (next, positions[node])));
            }
            search.predecessors[positions[node]].push(from);
        }
        search
    }

    fn immediate_dominators(&self) -> Vec<usize> {
        let count = self.nodes.len();
        let identity: Vec<usize> = (0..count).collect();
        let mut forest = Forest {
            ancestors: vec![NONE; count],
            labels: identity.clone(),
            semi: identity,
            path: Vec::new(),
        };
        let (mut dominators, mut waiting) = (vec![0; count], vec![Vec::new(); count]);
        for node in (1..count).rev() {
            for &predecessor in &self.predecessors[node] {
                let least = forest.least_on_path(predecessor);
                forest.semi[node] = forest.semi[node].min(forest.semi[least]);
            }
            waiting[forest.semi[node]].push(node);
            let parent = self.parents[node];
            forest.ancestors[node] = parent;
            for other in std::mem::take(&mut waiting[parent]) {
                let least = forest.least_on_path(other);
                dominators[other] =
                    if forest.semi[least] < forest.semi[other] { least } else { parent };
            }
        }
        for node in 1..count {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}

/// The part of the search tree that has been processed.
struct Forest {
    ancestors: Vec<usize>,
    labels: Vec<usize>,
    /// The semidominator of each node.
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator on the way from `node` to its root, the root left out.
    fn least_on_path(&mut self, node: usize) -> usize {
        let mut at = node;
        while self.ancestors[at] != NONE && self.ancestors[self.ancestors[at]] != NONE {
            self.path.push(at);
            at = self.ancestors[at];
        }
        while let Some(at) = self.path.pop() {
            let ancestor = self.ancestors[at];
            if self.semi[self.labels[ancestor]] < self.semi[self.labels[at]] {
                self.labels[at] = self.labels[ancestor];
            }
            self.ancestors[at] = self.ancestors[ancestor];
        }
        self.labels[node]
    }
}
