//! The workloads `doors` and `buildings`, which block and restore disjoint rectangles called *sites*.

use pathlab_core::{EpisodeStep, Grid, Moves, Patch, Query, Region};
use pathlab_search::Components;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::edit_generator::patches::create_patch;
use crate::query_generator::build_uniform_agent_grid;

/// Sites are restored while more than one in this many queries has had no path. Otherwise a few
/// closed doors would disconnect most queries in a maze.
const QUERIES_PER_UNREACHABLE_QUERY: usize = 20;

/// Blocks and restores random sites.
pub struct SiteToggler<'a> {
    original_grid: &'a Grid,
    agent_size: usize,
    open_sites: Vec<Region>,
    blocked_sites: Vec<Region>,
    rng: ChaCha8Rng,
}

impl<'a> SiteToggler<'a> {
    pub fn new(
        original_grid: &'a Grid,
        agent_size: usize,
        sites: Vec<Region>,
        rng: ChaCha8Rng,
    ) -> Self {
        Self { original_grid, agent_size, open_sites: sites, blocked_sites: Vec::new(), rng }
    }

    /// Returns one step for each of `queries`, with an update after every `queries_per_update`.
    pub fn list_steps(mut self, queries: &[Query], queries_per_update: usize) -> Vec<EpisodeStep> {
        let mut grid = self.original_grid.without_terrain();
        let (mut steps, mut unreachable_count) = (Vec::new(), 0);
        for batch in queries.chunks(queries_per_update) {
            let should_reconnect = unreachable_count * QUERIES_PER_UNREACHABLE_QUERY > steps.len();
            // Patches before the first query would be part of the initial map.
            let mut patches = if steps.is_empty() {
                Vec::new()
            } else {
                self.create_update(batch, should_reconnect)
            };
            for patch in &patches {
                grid.apply_patch(patch).expect("the sites are parts of the map");
            }
            let components =
                Components::new(&build_uniform_agent_grid(&grid, self.agent_size), Moves::Octile);
            for &query in batch {
                unreachable_count += usize::from(!components.is_connected(query));
                steps.push(EpisodeStep { patches: std::mem::take(&mut patches), query });
            }
        }
        steps
    }

    /// Returns the patches of the update before `batch`, at whose endpoints the agent still fits.
    fn create_update(&mut self, batch: &[Query], should_reconnect: bool) -> Vec<Patch> {
        let margin = self.agent_size as i32 - 1;
        let has_endpoint = |site: &Region| {
            // The positions whose footprints overlap `site`.
            let positions = Region { left: site.left - margin, top: site.top - margin, ..*site };
            batch
                .iter()
                .any(|query| positions.contains(query.start) || positions.contains(query.goal))
        };
        let mut restored_sites: Vec<_> =
            self.blocked_sites.extract_if(.., |site| has_endpoint(site)).collect();
        // Two of three updates block a site, until a quarter of the sites are blocked.
        let is_below_limit = 3 * self.blocked_sites.len() < self.open_sites.len();
        let should_block = !should_reconnect && is_below_limit && self.rng.random_ratio(2, 3);
        let mut blocked_site = None;
        if should_block || self.blocked_sites.is_empty() {
            blocked_site = remove_random_site(&mut self.open_sites, &mut self.rng, has_endpoint);
        }
        if blocked_site.is_none() && restored_sites.is_empty() {
            restored_sites.extend(remove_random_site(
                &mut self.blocked_sites,
                &mut self.rng,
                |_| false,
            ));
        }

        self.open_sites.extend(&restored_sites);
        self.blocked_sites.extend(blocked_site);
        let restoring_patches = restored_sites
            .into_iter()
            .map(|site| create_patch(site, |cell| self.original_grid.is_free(cell)));
        restoring_patches.chain(blocked_site.map(|site| create_patch(site, |_| false))).collect()
    }
}

/// Removes the first of `sites` that is not excluded, scanning cyclically from a random index.
fn remove_random_site(
    sites: &mut Vec<Region>,
    rng: &mut ChaCha8Rng,
    is_excluded: impl Fn(&Region) -> bool,
) -> Option<Region> {
    let first_index = rng.random_range(0..sites.len().max(1) as u32) as usize;
    let mut indices = (first_index..sites.len()).chain(0..first_index);
    let site_index = indices.find(|&index| !is_excluded(&sites[index]))?;
    Some(sites.swap_remove(site_index))
}
