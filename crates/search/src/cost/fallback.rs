//! Runs a search in the narrowest [`Precision`] that keeps its costs exact, and falls back to the
//! next wider one on overflow.

use std::time::Instant;

use pathlab_core::{Interrupted, Path, Probe, Query};

use crate::cost::precision::{
    Precision, Precision32, Precision64, Precision128, PrecisionKind, SearchError,
};
use crate::graph::components::Components;

/// An index that can answer a start-to-goal query in any [`Precision`].
pub trait PrecisionGenericSearch {
    /// Whether the map may have terrain. If not, the 128-bit search is not compiled.
    const SUPPORTS_TERRAIN: bool = false;
    /// The memory that the search reuses between queries.
    type Scratch<P: Precision>: Send;

    /// Returns the connected components of the map.
    fn get_components(&self) -> &Components;

    /// Returns the narrowest precision that holds every edge cost of the map.
    fn get_min_precision(&self) -> PrecisionKind {
        PrecisionKind::Bits32
    }

    /// Allocates the scratch for precision `P`.
    fn create_scratch<P: Precision>(&self) -> Self::Scratch<P>;

    /// Answers `query`, whose start and goal are distinct and have the same component label. After
    /// a repair, there may still be no path. Must reset `scratch` before it returns, on errors too,
    /// so that each query's time includes its own reset.
    fn run_query<P: Precision>(
        &self,
        scratch: &mut Self::Scratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError>;
}

/// Any computation on the index and scratch of `S`, such as a distance field. It acts as a
/// closure that is generic over the [`Precision`].
pub trait PrecisionGenericTask<S: PrecisionGenericSearch> {
    /// Runs the computation. Must reset `scratch` before it returns, on errors too, unless it holds a
    /// paused search.
    fn run_task<P: Precision>(
        &mut self,
        index: &S,
        scratch: &mut S::Scratch<P>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError>;
}

/// A closure over the scratch of `S` that is generic over the [`Precision`].
pub trait ScratchVisitor<S: PrecisionGenericSearch> {
    /// Receives the scratch of one precision.
    fn visit_scratch<P: Precision>(&mut self, scratch: &mut S::Scratch<P>);
}

/// The task of answering one query.
struct PathTask<'a> {
    query: Query,
    path: &'a mut Path,
}

impl<S: PrecisionGenericSearch> PrecisionGenericTask<S> for PathTask<'_> {
    #[inline(always)]
    fn run_task<P: Precision>(
        &mut self,
        index: &S,
        scratch: &mut S::Scratch<P>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        index.run_query(scratch, self.query, self.path, probe)
    }
}

/// The scratch of `S` in each precision. The wider ones are allocated on first use.
pub struct ScratchByPrecision<S: PrecisionGenericSearch> {
    pub(crate) min_precision: PrecisionKind,
    /// The precision whose scratch holds a paused search.
    pub(crate) paused_precision: Option<PrecisionKind>,
    scratch32: Option<Box<S::Scratch<Precision32>>>,
    scratch64: Option<Box<S::Scratch<Precision64>>>,
    scratch128: Option<Box<S::Scratch<Precision128>>>,
}

impl<S: PrecisionGenericSearch> ScratchByPrecision<S> {
    /// Allocates the scratch that most queries need, which is that of the minimum precision.
    pub fn new(index: &S) -> Self {
        let min_precision = index.get_min_precision();
        Self {
            min_precision,
            paused_precision: None,
            scratch32: (min_precision == PrecisionKind::Bits32)
                .then(|| Box::new(index.create_scratch())),
            scratch64: (min_precision == PrecisionKind::Bits64)
                .then(|| Box::new(index.create_scratch())),
            scratch128: if S::SUPPORTS_TERRAIN && min_precision == PrecisionKind::Bits128 {
                Some(Box::new(index.create_scratch()))
            } else {
                None
            },
        }
    }

    /// Passes the scratch of each precision that has been allocated to `visitor`.
    #[inline]
    pub fn visit_scratches(&mut self, visitor: &mut impl ScratchVisitor<S>) {
        if let Some(scratch) = &mut self.scratch32 {
            visitor.visit_scratch::<Precision32>(scratch);
        }
        if let Some(scratch) = &mut self.scratch64 {
            visitor.visit_scratch::<Precision64>(scratch);
        }
        if let Some(scratch) = self.scratch128.as_mut().filter(|_| S::SUPPORTS_TERRAIN) {
            visitor.visit_scratch::<Precision128>(scratch);
        }
    }

    /// Answers any `query`.
    pub fn find_path(
        &mut self,
        index: &S,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        if index.get_components().answer_without_search(query, path) {
            return Ok(());
        }
        self.run_task(index, &mut PathTask { query, path }, probe)
    }

    /// Runs `task`, and restarts it in the next wider precision after each cost overflow.
    #[inline(always)]
    pub fn run_task(
        &mut self,
        index: &S,
        task: &mut impl PrecisionGenericTask<S>,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let mut precision = self.min_precision;
        self.run_from_precision(&mut precision, index, task, probe)
    }

    /// Like [`Self::run_task`], but begins in `precision`, which it updates.
    #[inline(always)]
    pub(crate) fn run_from_precision(
        &mut self,
        precision: &mut PrecisionKind,
        index: &S,
        task: &mut impl PrecisionGenericTask<S>,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        loop {
            match self.run_in_precision(*precision, index, task, probe) {
                Ok(()) => return Ok(()),
                Err(SearchError::Interrupted) => return Err(Interrupted),
                Err(SearchError::CostOverflow) => probe.on_restart(),
            }
            *precision = match precision {
                PrecisionKind::Bits32 => PrecisionKind::Bits64,
                PrecisionKind::Bits64 => PrecisionKind::Bits128,
                PrecisionKind::Bits128 => unreachable!("{WIDEST_PRECISION_SUFFICES}"),
            };
        }
    }

    #[inline(always)]
    pub(crate) fn run_in_precision(
        &mut self,
        precision: PrecisionKind,
        index: &S,
        task: &mut impl PrecisionGenericTask<S>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        match precision {
            PrecisionKind::Bits32 => {
                run_on_scratch::<S, Precision32>(index, &mut self.scratch32, task, probe)
            }
            PrecisionKind::Bits64 => {
                run_on_scratch::<S, Precision64>(index, &mut self.scratch64, task, probe)
            }
            PrecisionKind::Bits128 if S::SUPPORTS_TERRAIN => {
                run_on_scratch::<S, Precision128>(index, &mut self.scratch128, task, probe)
            }
            PrecisionKind::Bits128 => unreachable!("{WIDEST_PRECISION_SUFFICES}"),
        }
    }
}

const WIDEST_PRECISION_SUFFICES: &str =
    "the widest precision covers every path within the map size limits";

/// Runs `task` in precision `P`. Allocating `scratch` is excluded from the query's time.
fn run_on_scratch<S: PrecisionGenericSearch, P: Precision>(
    index: &S,
    scratch: &mut Option<Box<S::Scratch<P>>>,
    task: &mut impl PrecisionGenericTask<S>,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let scratch = scratch.get_or_insert_with(|| {
        let start_time = Instant::now();
        let scratch = Box::new(index.create_scratch());
        probe.exclude_setup_time(start_time.elapsed());
        scratch
    });
    task.run_task::<P>(index, scratch, probe)
}
