//! Four published bugs that are frame violations. `faulty` builds this with the releases that have
//! them, and `mended` with the next ones. Each model uses only the crate's public observers.

use std::collections::{BTreeMap, BTreeSet};

use cached::{Cached, SizedCache};
use frame_assert::{Model, assert_frame, catch};
use petgraph::matrix_graph::{DiMatrix, node_index};
use radix_trie::{Trie, TrieCommon};

const IS_FAULTY: bool = matches!(env!("CARGO_PKG_NAME").as_bytes(), b"faulty");

#[track_caller]
fn expect<T>(changes: &[&str], check: impl FnOnce() -> T) {
    let found: Vec<_> =
        catch(check).err().iter().flat_map(frame_assert::Violation::changes).map(ToString::to_string).collect();
    assert_eq!(found, if IS_FAULTY { changes } else { &[] });
}

#[test]
fn petgraph_loses_edges_when_its_matrix_grows() {
    let edges = |graph: &DiMatrix<(), ()>| -> BTreeSet<(usize, usize)> {
        (0..5).flat_map(|a| graph.neighbors(node_index(a)).map(move |b| (a, b.index()))).collect()
    };
    let mut graph = DiMatrix::new();
    let nodes = [(); 5].map(|()| graph.add_node(()));
    graph.add_edge(nodes[2], nodes[1], ());
    graph.add_edge(nodes[2], nodes[3], ());
    expect(&["[(2, 1)]: (2, 1) -> (absent)", "[(2, 3)]: (2, 3) -> (absent)"], || {
        assert_frame!(edges(&graph), [(2, 4)] => graph.add_edge(nodes[2], nodes[4], ()));
    });
    assert_eq!([1, 3].map(|to| graph.has_edge(nodes[2], nodes[to])), [!IS_FAULTY; 2]);
}

#[test]
fn cached_evicts_when_a_present_key_is_set() {
    let entries = |cache: &SizedCache<u8, u8>| -> BTreeMap<u8, u8> {
        cache.key_order().copied().zip(cache.value_order().copied()).collect()
    };
    let mut cache = SizedCache::with_size(2);
    cache.cache_set(1, 10);
    cache.cache_set(2, 20);
    expect(&["[1]: 10 -> (absent)"], || assert_frame!(entries(&cache), [2] => cache.cache_set(2, 21)));
}

#[test]
fn radix_trie_removes_the_neighbour_of_an_absent_key() {
    let entries = |trie: &Trie<u8, char>| -> BTreeMap<u8, char> { trie.iter().map(|(k, v)| (*k, *v)).collect() };
    let mut trie = Trie::new();
    trie.insert(0xf1, 'a');
    expect(&["[241]: 'a' -> (absent)"], || assert_frame!(entries(&trie), [0xf2] => trie.remove(&0xf2)));
}

#[bitbybit::bitfield(u32, default: 0)]
struct Packed {
    #[bits(0..=15, rw)]
    x: i16,
    #[bits(16..=31, rw)]
    y: i16,
}

#[test]
fn bitbybit_spreads_a_sign_into_the_next_field() {
    #[derive(Model)]
    struct Point {
        x: i16,
        y: i16,
    }
    let mut packed = Packed::DEFAULT;
    expect(&["y: 0 -> -1"], || assert_frame!(Point { x: packed.x(), y: packed.y() }, x => packed = packed.with_x(-1)));
}
