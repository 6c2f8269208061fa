//! Four published bugs that are frame violations. `faulty` builds this with the releases that have
//! them, and `mended` with the next ones. Each model uses only the crate's public observers.

use std::collections::{BTreeMap, BTreeSet};

use cached::{Cached, SizedCache};
use frame_assert::{Model, assert_frame, catch};
use petgraph::matrix_graph::{DiMatrix, NodeIndex, node_index};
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

/// From a frame alone, `explore!` finds each of the bugs in so many calls.
mod explored {
    use frame_assert::explore;

    use super::*;

    #[track_caller]
    fn finds(calls: usize, exploration: impl FnOnce()) {
        let report = catch(exploration).err().map_or_default(|violation| violation.to_string());
        let found = report.lines().filter(|line| line.ends_with(';') && !line.contains("let mut")).count();
        assert_eq!(found, if IS_FAULTY { calls } else { 0 }, "{report}");
    }

    #[test]
    fn petgraph() {
        let edges = |graph: &DiMatrix<(), ()>| -> BTreeSet<(usize, usize)> {
            (0..graph.node_count()).flat_map(|a| graph.neighbors(node_index(a)).map(move |b| (a, b.index()))).collect()
        };
        finds(7, || {
            explore!(
                graph = DiMatrix::<(), ()>::new(),
                [graph.add_node(()), {
                    let (a, b): (NodeIndex, NodeIndex) = (_, _);
                    assert_frame!(edges(&graph), [(a.index(), b.index())] => graph.update_edge(a, b, ()))
                }]
            );
        });
    }

    #[test]
    fn cached() {
        let entries = |cache: &SizedCache<u8, u8>| -> BTreeMap<u8, u8> {
            cache.key_order().copied().zip(cache.value_order().copied()).collect()
        };
        finds(3, || {
            explore!(
                cache = SizedCache::<u8, u8>::with_size(pick(1..4)),
                [{
                    let key: u8 = _;
                    if entries(&cache).contains_key(&key) {
                        assert_frame!(entries(&cache), [key] => cache.cache_set(key, _))
                    } else {
                        assert_frame!(entries(&cache), [key, ?] => cache.cache_set(key, _))
                    }
                }]
            );
        });
    }

    #[test]
    fn radix_trie() {
        let entries = |trie: &Trie<u8, char>| -> BTreeMap<u8, char> { trie.iter().map(|(k, v)| (*k, *v)).collect() };
        finds(2, || {
            explore!(
                trie = Trie::<u8, char>::new(),
                [
                    {
                        let key: u8 = _;
                        assert_frame!(entries(&trie), [key] => trie.insert(key, _))
                    },
                    {
                        let key: u8 = _;
                        assert_frame!(entries(&trie), [key] => trie.remove(&key))
                    },
                ]
            );
        });
    }

    #[test]
    fn bitbybit() {
        finds(1, || {
            explore!(
                packed = Packed::DEFAULT,
                [
                    assert_frame!((packed.x(), packed.y()), 0 => packed = packed.with_x(_)),
                    assert_frame!((packed.x(), packed.y()), 1 => packed = packed.with_y(_)),
                ]
            );
        });
    }
}
