//! Time-sliced search: a query that is answered over several calls, such as one per frame.

use std::time::Duration;

use crate::prepared::IndexVersion;
use crate::{Algorithm, MetricsProbe, NoPathReason, Path, Pathfinder, Point, Query, SliceLimit};

/// A pathfinder keeps at most this many scratches per agent size, after a burst of searches.
const MAX_IDLE_SCRATCHES: usize = 8;

/// The state of a [`SlicedSearch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum SearchStatus {
    /// It needs another slice.
    Running,
    /// [`SlicedSearch::get_path`] returns the path.
    Found,
    /// There is no path.
    NoPath(NoPathReason),
}

/// A query that [`Pathfinder::resume_search`] answers in slices. Any number can be pending on one
/// pathfinder. Each holds a scratch from its first slice to its last.
pub struct SlicedSearch<A: Algorithm> {
    query: Query,
    agent_size: usize,
    status: SearchStatus,
    /// The paused search, and the state of the index on which it began.
    paused_state: Option<(A::Scratch, IndexVersion)>,
    path: Path,
    metrics: MetricsProbe,
}

impl<A: Algorithm> SlicedSearch<A> {
    /// The endpoints.
    pub fn get_query(&self) -> Query {
        self.query
    }

    /// The result of the last slice.
    pub fn get_status(&self) -> SearchStatus {
        self.status
    }

    /// The path, once it has been found. A later patch may block it.
    pub fn get_path(&self) -> Option<&Path> {
        (self.status == SearchStatus::Found).then_some(&self.path)
    }

    /// Like [`Self::get_path`], with no copy.
    pub fn into_path(self) -> Option<Path> {
        (self.status == SearchStatus::Found).then_some(self.path)
    }

    /// The counters. `expanded` is current, and the others are complete once the search has ended.
    pub fn get_metrics(&self) -> &MetricsProbe {
        &self.metrics
    }
}

impl<A: Algorithm> Pathfinder<A> {
    /// Whether the algorithm can pause. If not, a search ends in its first slice, whatever the limit.
    pub fn is_resumable(&self) -> bool {
        self.prepared.algorithm.as_resumable().is_some()
    }

    /// Creates the search from `start` to `goal`, for the selected agent size. It does no work yet.
    pub fn start_search(&self, start: impl Into<Point>, goal: impl Into<Point>) -> SlicedSearch<A> {
        SlicedSearch {
            query: Query::new(start, goal),
            agent_size: self.prepared.get_agent_spec().sizes[self.size_index],
            status: SearchStatus::Running,
            paused_state: None,
            path: Path::default(),
            metrics: MetricsProbe::start(Duration::MAX),
        }
    }

    /// Like [`Self::start_search`], but replaces `search`, and reuses its memory.
    pub fn restart_search(
        &mut self,
        search: &mut SlicedSearch<A>,
        start: impl Into<Point>,
        goal: impl Into<Point>,
    ) {
        self.discard_progress(search);
        search.query = Query::new(start, goal);
        search.agent_size = self.prepared.get_agent_spec().sizes[self.size_index];
    }

    /// Runs one slice of `search`, unless it has ended. The path and the counters are those of one
    /// call of [`Self::find`]. If a patch has changed the map since the last slice, the search begins
    /// again, so that its result is correct for the current map.
    ///
    /// # Panics
    ///
    /// If `search` comes from another pathfinder, and this one does not have its agent size.
    pub fn resume_search(
        &mut self,
        search: &mut SlicedSearch<A>,
        limit: SliceLimit,
    ) -> SearchStatus {
        if search.status != SearchStatus::Running {
            return search.status;
        }
        let size_index = self.discard_outdated_progress(search);
        let SlicedSearch { query, paused_state, path, metrics, .. } = search;
        let (prepared, idle_scratches) =
            (&mut self.prepared, &mut self.scratches_by_size[size_index]);
        let (index, version) =
            (&prepared.indexes[size_index].index, prepared.indexes[size_index].version);
        idle_scratches.extend(paused_state.take().map(|(scratch, _)| scratch));
        let scratch = prepared.get_idle_scratch(size_index, idle_scratches);

        path.clear();
        let result = match prepared.algorithm.as_resumable() {
            Some(resumable) => {
                metrics.start_slice(limit);
                resumable.resume_search(index, scratch, *query, path, metrics)
            }
            None => prepared.algorithm.search(index, scratch, *query, path, metrics),
        };
        if result.is_err() {
            *paused_state = idle_scratches.pop().map(|scratch| (scratch, version));
            return SearchStatus::Running;
        }
        prepared.refine_index(size_index, scratch, *query, path);
        idle_scratches.truncate(MAX_IDLE_SCRATCHES);
        prepared.annotate_path(size_index, self.should_straighten, path);
        search.status = if path.is_empty() {
            SearchStatus::NoPath(prepared.map.get_agent_grid(size_index).diagnose_failure(*query))
        } else {
            SearchStatus::Found
        };
        search.status
    }

    /// The best path so far. While `search` is running, it leads to the generated node that is nearest
    /// to the goal, and takes time proportional to the search so far. Afterwards, it is the result.
    ///
    /// # Panics
    ///
    /// As [`Self::resume_search`] does.
    pub fn find_partial_path<'a>(&mut self, search: &'a mut SlicedSearch<A>) -> Option<&'a Path> {
        if search.status != SearchStatus::Running {
            return search.get_path();
        }
        let size_index = self.discard_outdated_progress(search);
        let (prepared, SlicedSearch { query, paused_state, path, .. }) = (&self.prepared, search);
        path.clear();
        if let Some((resumable, (scratch, _))) =
            prepared.algorithm.as_resumable().zip(paused_state.as_mut())
        {
            resumable.write_partial_path(
                &prepared.indexes[size_index].index,
                scratch,
                *query,
                path,
            );
        } else if prepared.map.get_agent_grid(size_index).is_free(query.start) {
            path.waypoints.push(query.start);
        }
        prepared.annotate_path(size_index, self.should_straighten, path);
        Some(&*path).filter(|path| !path.is_empty())
    }

    /// Drops `search`, and keeps its scratch for later searches.
    pub fn cancel_search(&mut self, mut search: SlicedSearch<A>) {
        self.discard_progress(&mut search);
    }

    /// Discards the progress of `search` if its index has changed. Returns its size index.
    fn discard_outdated_progress(&mut self, search: &mut SlicedSearch<A>) -> usize {
        let size_index = self.prepared.get_agent_spec().find_size_index(search.agent_size);
        let size_index = size_index.unwrap_or_else(|error| panic!("{error}"));
        let current_version = self.prepared.indexes[size_index].version;
        if search.paused_state.as_ref().is_some_and(|(_, version)| *version != current_version) {
            self.discard_progress(search);
        }
        size_index
    }

    fn discard_progress(&mut self, search: &mut SlicedSearch<A>) {
        search.status = SearchStatus::Running;
        search.metrics.reset_counters();
        let Some((mut scratch, version)) = search.paused_state.take() else { return };
        let mut build_ids = self.prepared.indexes.iter().map(|entry| entry.version.build_id);
        if let Some(size_index) = build_ids.position(|build_id| build_id == version.build_id)
            && let Some(resumable) = self.prepared.algorithm.as_resumable()
        {
            resumable.cancel_search(&mut scratch);
            self.scratches_by_size[size_index].push(scratch);
            self.scratches_by_size[size_index].truncate(MAX_IDLE_SCRATCHES);
        }
    }
}
