//! The abstract graph: building it, saving it, and repairing the clusters that a patch touches.

use pathlab_core::{
    Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Moves, Path, Probe, Query,
    RebuildRequired, Region,
};
use pathlab_preprocessing::BuildPhase;
use pathlab_search::{
    Components, GridExpander, Precision, PrecisionGenericSearch, PrecisionGenericTask,
    PrecisionKind, ScratchByPrecision, SearchError,
};

use crate::cluster::Cluster;
use crate::local_search::LocalSearch;
use crate::partition::Partition;
use crate::step_model::StepModel;

/// An upper estimate of the memory of the grid's edges and their costs.
const GRID_BYTES_PER_CELL: usize = 7;

/// The index of `hpa`.
pub struct AbstractGraph {
    pub(crate) expander: GridExpander,
    pub(crate) partition: Partition,
    pub(crate) clusters: Vec<Cluster>,
}

/// One thread's memory for the searches inside clusters.
pub type LocalScratch = ScratchByPrecision<AbstractGraph>;

impl AbstractGraph {
    pub(crate) fn new(
        grid: &Grid,
        moves: Moves,
        cluster_size: usize,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let grid_bytes = GRID_BYTES_PER_CELL * grid.cell_count();
        budget.check_limits(grid_bytes)?;
        let graph = Self::without_clusters(grid, moves, cluster_size);
        let phase = BuildPhase {
            name: "searching the clusters",
            item_count: graph.partition.count_clusters(),
            allocated_bytes: grid_bytes,
            budget,
        };
        let clusters =
            phase.with_scratch_bytes(graph.expander.get_node_table_bytes()).build_all_items(
                || LocalScratch::new(&graph),
                |scratch, cluster_index| graph.build_cluster(cluster_index, scratch),
                Cluster::get_size_bytes,
            )?;
        Ok(graph.with_clusters(clusters))
    }

    pub(crate) fn write_tables(&self, writer: &mut IndexWriter) {
        for cluster in &self.clusters {
            cluster.write_edges(writer);
        }
    }

    pub(crate) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
        moves: Moves,
        cluster_size: usize,
    ) -> Result<Self, IndexFileError> {
        let graph = Self::without_clusters(grid, moves, cluster_size);
        let read_cluster = |cluster_index| {
            let mut cluster = graph.create_cluster_without_edges(cluster_index);
            cluster.read_edges(reader).map(|()| cluster)
        };
        let clusters =
            (0..graph.partition.count_clusters()).map(read_cluster).collect::<Result<_, _>>()?;
        Ok(graph.with_clusters(clusters))
    }

    pub(crate) fn get_size_bytes(&self) -> usize {
        self.expander.get_size_bytes()
            + self.clusters.iter().map(Cluster::get_size_bytes).sum::<usize>()
    }

    /// Rebuilds the clusters that have a cell in or beside `changed_regions`.
    pub(crate) fn repair_clusters(
        &mut self,
        scratch: &mut LocalScratch,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        self.expander.repair_edges(grid, changed_regions)?;
        let partition = self.partition;
        let changed_indices = partition.list_touching_clusters(changed_regions.iter().copied());
        for &cluster_index in &changed_indices {
            self.clusters[cluster_index] = self.build_cluster(cluster_index, scratch);
        }
        // The nodes of those clusters have new ids, which the neighbouring clusters hold too.
        let rebuilt_regions = changed_indices.iter().map(|&index| partition.get_region(index));
        for cluster_index in partition.list_touching_clusters(rebuilt_regions) {
            self.link_transitions(cluster_index);
        }
        Ok(())
    }

    fn without_clusters(grid: &Grid, moves: Moves, cluster_size: usize) -> Self {
        let partition = Partition::new(grid, cluster_size);
        Self { expander: GridExpander::new(grid, moves), partition, clusters: Vec::new() }
    }

    fn with_clusters(mut self, clusters: Vec<Cluster>) -> Self {
        self.clusters = clusters;
        (0..self.clusters.len()).for_each(|cluster_index| self.link_transitions(cluster_index));
        self
    }

    fn create_cluster_without_edges(&self, cluster_index: usize) -> Cluster {
        Cluster::without_edges(
            &StepModel::new(&self.expander),
            self.partition.get_region(cluster_index),
        )
    }

    fn build_cluster(&self, cluster_index: usize, scratch: &mut LocalScratch) -> Cluster {
        let mut cluster = self.create_cluster_without_edges(cluster_index);
        let result = scratch.run_task(self, &mut EdgeTask(&mut cluster), &mut ());
        result.expect("only a probe can interrupt a search");
        cluster
    }

    /// Gives each transition of a cluster the id of its target.
    fn link_transitions(&mut self, cluster_index: usize) {
        for transition_index in 0..self.clusters[cluster_index].transitions.len() {
            let target = self.clusters[cluster_index].transitions[transition_index].target;
            let target_cluster_index = self.partition.get_cluster_index(target);
            let node_index = (self.clusters[target_cluster_index].nodes)
                .binary_search_by_key(&target, |node| node.point)
                .expect("the clusters on both sides of a border select the same transitions");
            self.clusters[cluster_index].transitions[transition_index].target_id =
                self.partition.get_node_id(target_cluster_index, node_index) as u32;
        }
    }
}

struct EdgeTask<'a>(&'a mut Cluster);

impl PrecisionGenericTask<AbstractGraph> for EdgeTask<'_> {
    fn run_task<P: Precision>(
        &mut self,
        graph: &AbstractGraph,
        search: &mut LocalSearch<P>,
        _: &mut impl Probe,
    ) -> Result<(), SearchError> {
        self.0.compute_edges(&graph.expander, search)
    }
}

impl PrecisionGenericSearch for AbstractGraph {
    const SUPPORTS_TERRAIN: bool = true;
    type Scratch<P: Precision> = LocalSearch<P>;

    fn get_components(&self) -> &Components {
        self.expander.get_components()
    }

    fn get_min_precision(&self) -> PrecisionKind {
        self.expander.get_min_precision()
    }

    fn create_scratch<P: Precision>(&self) -> LocalSearch<P> {
        LocalSearch::new(&self.expander)
    }

    /// Searches the clusters of the start and the goal, if they are equal or adjacent. For such a
    /// short path, a detour through a transition would be a large part of the cost.
    fn run_query<P: Precision>(
        &self,
        search: &mut LocalSearch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        match self.partition.find_common_region(query) {
            Some(region) => search.find_path(&self.expander, region, query, path, probe),
            None => Ok(()),
        }
    }
}
