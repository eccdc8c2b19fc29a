//! Priority queues. They order packed [keys](key::Key), and are independent of the graph.
//!
//! | Queue | Order | Used by |
//! |---|---|---|
//! | [`QuaternaryHeap`](quaternary_heap::QuaternaryHeap) | Exact | The default heap, at 32- and 128-bit precision |
//! | [`CompressedKeyHeap`](compressed_heap::CompressedKeyHeap) | Exact | The default heap at 64-bit precision: terrain, or very long paths |
//! | [`TieStackQueue`](tie_stack::TieStackQueue) | Exact; ties last in, first out | A wrapper around another queue: `astar`, `greedy`, `bae`, `nbs`, JPS, Theta\* and the incremental searches |
//! | [`DeltaFBucketQueue`](delta_f::DeltaFBucketQueue) | Exact, in O(1) | `astar-bucket` and `canonical` on uniform-cost maps, with the default heuristic |
//! | [`DialQueue`](dial::DialQueue) | Approximate | On terrain: `dijkstra`, JPS, and `astar-bucket` and `canonical` with weight 1. On any map: multi-source A\* |
//! | [`TwoLevelBucketQueue`](two_level_bucket::TwoLevelBucketQueue) | Exact | `astar-bucket` and `canonical` in the remaining cases; `astar:open=buckets` |
//! | [`IndexedHeap`](indexed_heap::IndexedHeap) | Exact, with decrease-key | `astar:open=indexed-heap` |
//!
//! On uniform-cost maps, `dijkstra` uses none of these: its loop fills three plain buckets.

pub mod compressed_heap;
pub mod delta_f;
pub mod dial;
pub mod indexed_heap;
pub mod key;
pub mod priority_queue;
pub mod quaternary_heap;
pub mod tie_stack;
pub mod two_level_bucket;
