//! Decides where an object that several paths reach is judged.
//!
//! It is judged at the paths that passed through the fewest `Rc`s and `Arc`s on entry. It may change
//! where all of those allow it, or where the frame names a longer path to it. A cell that is reached
//! through no such pointer is treated likewise, since its owner may be a node of the graph itself.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;

use super::engine::Root;
use crate::mask::{Cursor, Mask, Scope, follow};
use crate::tape::{Node, Reader};

/// A shared object by its number, or a cell by its address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Vertex {
    Object(usize),
    Cell(usize),
}

impl Vertex {
    pub fn of(node: Node<'_>) -> Option<Self> {
        match node {
            Node::Shared(pointer) => Some(Self::Object(pointer.object?.0)),
            Node::Cell(cell) if cell.address != 0 => Some(Self::Cell(cell.address)),
            _ => None,
        }
    }
}

pub(super) struct Graph {
    /// For each object, the fewest counted pointers that led to it.
    depths: Vec<u32>,
    /// The cells that were reached through none.
    near_cells: BTreeSet<usize>,
    /// What the longer paths that the frame names allow. It is `None` if one allows everything.
    named: BTreeMap<Vertex, Option<Vec<Cursor>>>,
    /// The objects that need no further look: some path allows them whole, or they have been judged.
    pub settled: Vec<bool>,
    /// The objects that have been left uncompared at a longer path, because its pointer was unchanged.
    pub passed_over: Vec<bool>,
}

impl Graph {
    pub fn new(reader: &Reader<'_>, mask: &mut Mask, roots: &[Root]) -> Self {
        let objects = reader.objects[0].len();
        let mut graph = Self {
            depths: vec![u32::MAX; objects],
            near_cells: BTreeSet::new(),
            named: BTreeMap::new(),
            settled: vec![false; objects],
            passed_over: vec![false; objects],
        };
        let (mut pending, mut depth): (Vec<_>, _) = (roots.iter().map(|root| root.old).collect(), 0);
        while !pending.is_empty() {
            let mut deeper = Vec::new();
            while let Some(value) = pending.pop() {
                match reader.open(value) {
                    Node::Shared(pointer) => {
                        let own = depth + pointer.is_counted as u32;
                        let known = pointer.object.map(|(number, _)| &mut graph.depths[number]);
                        if known.is_none_or(|known| core::mem::replace(known, own.min(*known)) > own) {
                            if pointer.is_counted { &mut deeper } else { &mut pending }.push(pointer.target);
                        }
                    }
                    node => {
                        if let (Some(Vertex::Cell(address)), 0) = (Vertex::of(node), depth) {
                            graph.near_cells.insert(address);
                        }
                        reader.inside(node, |_, inner| pending.push(inner));
                    }
                }
            }
            (pending, depth) = (deeper, depth + 1);
        }
        // Each path is followed alone, since one that allows an object whole would hide another that goes on through it.
        let cursors = |root: &Root| {
            root.scope.map_or_else(|| vec![None], |scope| mask.cursors(scope).into_iter().map(Some).collect())
        };
        let paths: Vec<_> =
            roots.iter().flat_map(|root| cursors(root).into_iter().map(|cursor| (root.old, cursor))).collect();
        for (old, cursor) in paths {
            let scope = cursor.map(|cursor| mask.widened(Scope::CLOSED, &[cursor]));
            follow(reader, mask, (old, scope), &mut |mask, stop, node| {
                let Some(vertex) = Vertex::of(node) else { return };
                if let (Vertex::Object(number), None) = (vertex, stop.scope) {
                    graph.settled[number] = true;
                }
                let hops = matches!(node, Node::Shared(pointer) if pointer.is_counted) as usize;
                if stop.is_named && graph.is_longer(vertex, stop.depth + hops) {
                    match (graph.named.entry(vertex).or_insert(Some(Vec::new())), stop.scope) {
                        (Some(cursors), Some(scope)) => cursors.extend(mask.cursors(scope)),
                        (named, _) => *named = None,
                    }
                }
            });
        }
        graph
    }

    pub fn has_named_paths(&self) -> bool {
        !self.named.is_empty()
    }

    /// Whether a path through so many counted pointers is longer than the shortest.
    pub fn is_longer(&self, vertex: Vertex, depth: usize) -> bool {
        match vertex {
            Vertex::Object(number) => depth > self.depths[number] as usize,
            Vertex::Cell(address) => depth > 0 && self.near_cells.contains(&address),
        }
    }

    /// The scope that a vertex is judged in at the end of one path, or `None` if it is not compared there.
    pub fn scope(&mut self, mask: &mut Mask, vertex: Vertex, depth: usize, scope: Scope) -> Option<Scope> {
        let is_longer = self.is_longer(vertex, depth);
        if let Vertex::Object(number) = vertex {
            (if is_longer { &mut self.passed_over } else { &mut self.settled })[number] = true;
        }
        if is_longer {
            return None;
        }
        self.named.get(&vertex).map_or(Some(scope), |named| Some(mask.widened(scope, named.as_ref()?)))
    }
}
