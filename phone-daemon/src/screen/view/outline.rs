//! A window's flat list of nodes, indexed as a tree.

use std::iter::successors;
use std::ops::Range;

use super::{Role, label};
use crate::screen::tree::Node;

pub(super) struct Outline<'a> {
    pub(super) nodes: &'a [Node],
    pub(super) roles: Vec<Role>,
    parents: Vec<Option<usize>>,
    /// Where each node's subtree ends.
    ends: Vec<usize>,
    /// The visible nodes that have a label, in order.
    labelled: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(nodes: &'a [Node]) -> Self {
        let (mut parents, mut ends) = (Vec::new(), vec![nodes.len(); nodes.len()]);
        let (mut open, mut labelled) = (Vec::<usize>::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            while let Some(closed) = open.pop_if(|last| nodes[*last].depth >= node.depth) {
                ends[closed] = index;
            }
            parents.push(open.last().copied());
            open.push(index);
            if !node.bounds.is_empty() && label::of(node).next().is_some() {
                labelled.push(index);
            }
        }
        Self { nodes, roles: nodes.iter().map(Role::of).collect(), parents, ends, labelled }
    }

    pub(super) fn parent(&self, node: usize) -> Option<usize> {
        self.parents[node]
    }

    pub(super) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        successors(self.parents[node], |&node| self.parents[node])
    }

    pub(super) fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < self.ends[node]).then_some(child);
        successors(within(node + 1), move |&child| within(self.ends[child]))
    }

    /// The node and all below it.
    pub(super) fn subtree(&self, node: usize) -> Range<usize> {
        node..self.ends[node]
    }

    /// The labelled nodes in a subtree.
    pub(super) fn labelled(&self, node: usize) -> &[usize] {
        let place = |index: usize| self.labelled.partition_point(|&other| other < index);
        &self.labelled[place(node)..place(self.ends[node])]
    }

    /// Whether the node holds items, be they too few to scroll.
    pub(super) fn is_list(&self, node: usize) -> bool {
        let class = self.nodes[node].short_class();
        self.roles[node] == Role::List || matches!(class, "RecyclerView" | "ListView" | "GridView")
    }
}
