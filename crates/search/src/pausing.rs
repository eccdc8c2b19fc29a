//! Searches that can pause between expansions. Their whole state is in the scratch, so a search
//! continues when its loop is entered again without a reset.

use pathlab_core::{Interrupted, MetricsProbe, Path, Probe, Query};

use crate::cost::fallback::{
    PrecisionGenericSearch, PrecisionGenericTask, ScratchByPrecision, ScratchVisitor,
};
use crate::cost::precision::{Precision, SearchError};

/// An index whose queries can pause.
pub trait PausableSearch: PrecisionGenericSearch {
    /// Like [`PrecisionGenericSearch::run_query`], but does not reset `scratch`, and continues the
    /// search that is in it, if there is one.
    fn advance_query<P: Precision>(
        &self,
        scratch: &mut Self::Scratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError>;

    /// Ends the search in `scratch`, and reports its custom counters to `probe`.
    fn reset_scratch<P: Precision>(scratch: &mut Self::Scratch<P>, probe: &mut impl Probe);

    /// See [`pathlab_core::ResumableSearch::write_partial_path`].
    fn write_partial_path<P: Precision>(
        &self,
        scratch: &mut Self::Scratch<P>,
        query: Query,
        path: &mut Path,
    );

    /// The implementation of [`PrecisionGenericSearch::run_query`].
    #[inline(always)]
    fn run_without_pausing<P: Precision>(
        &self,
        scratch: &mut Self::Scratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let result = self.advance_query(scratch, query, path, probe);
        Self::reset_scratch(scratch, probe);
        result
    }
}

impl<S: PausableSearch> ScratchByPrecision<S> {
    /// Like [`Self::find_path`]. A search takes seconds to compile, and counting is cheap, so a query
    /// with no probe shares the copy that time-sliced searches use.
    #[inline(always)]
    pub fn complete_search<R: Probe>(
        &mut self,
        index: &S,
        query: Query,
        path: &mut Path,
        probe: &mut R,
    ) -> Result<(), Interrupted> {
        if const { R::IS_NOOP } {
            self.resume_search(index, query, path, &mut MetricsProbe::start_unread())
        } else {
            self.find_path(index, query, path, probe)
        }
    }

    /// See [`pathlab_core::ResumableSearch::resume_search`].
    pub fn resume_search(
        &mut self,
        index: &S,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        if self.paused_precision.is_none()
            && index.get_components().answer_without_search(query, path)
        {
            return Ok(());
        }
        let mut precision = self.paused_precision.unwrap_or(self.min_precision);
        let result =
            self.run_from_precision(&mut precision, index, &mut SliceTask { query, path }, probe);
        self.paused_precision = result.is_err().then_some(precision);
        result
    }

    /// See [`pathlab_core::ResumableSearch::write_partial_path`].
    pub fn write_partial_path(&mut self, index: &S, query: Query, path: &mut Path) {
        if let Some(precision) = self.paused_precision {
            let mut task = PartialPathTask { query, path };
            self.run_in_precision(precision, index, &mut task, &mut ()).expect("it cannot fail");
        }
    }

    /// See [`pathlab_core::ResumableSearch::cancel_search`].
    pub fn cancel_search(&mut self) {
        if self.paused_precision.take().is_some() {
            self.visit_scratches(&mut ScratchResetter);
        }
    }
}

struct SliceTask<'a> {
    query: Query,
    path: &'a mut Path,
}

impl<S: PausableSearch> PrecisionGenericTask<S> for SliceTask<'_> {
    fn run_task<P: Precision>(
        &mut self,
        index: &S,
        scratch: &mut S::Scratch<P>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let result = index.advance_query(scratch, self.query, self.path, probe);
        if !matches!(result, Err(SearchError::Interrupted)) {
            S::reset_scratch(scratch, probe);
        }
        result
    }
}

struct PartialPathTask<'a> {
    query: Query,
    path: &'a mut Path,
}

impl<S: PausableSearch> PrecisionGenericTask<S> for PartialPathTask<'_> {
    fn run_task<P: Precision>(
        &mut self,
        index: &S,
        scratch: &mut S::Scratch<P>,
        _: &mut impl Probe,
    ) -> Result<(), SearchError> {
        index.write_partial_path(scratch, self.query, self.path);
        Ok(())
    }
}

struct ScratchResetter;

impl<S: PausableSearch> ScratchVisitor<S> for ScratchResetter {
    fn visit_scratch<P: Precision>(&mut self, scratch: &mut S::Scratch<P>) {
        S::reset_scratch(scratch, &mut ());
    }
}
