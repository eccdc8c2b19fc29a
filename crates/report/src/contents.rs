//! The figures and tables of a report. The default ones use the same specifications as the user's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use pathlab_experiment::{
    BuiltInMetric, ChartKind, DataSelection, Figure, Metric, SolverSpec, TableKind, TableSpec,
};
use serde::Serialize;

use crate::report::Report;

/// The maximum number of custom counters that get a chart by default.
const MAX_COUNTER_CHARTS: usize = 8;

/// The section of the page that shows a figure or table. Serializes as the section's HTML id.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Section {
    /// The figures and tables that the user specified.
    Custom,
    Correctness,
    Speed,
    Updates,
    Scaling,
    TradeOffs,
}

/// A figure or table to render. `S` is [`Figure`] or [`TableSpec`].
pub struct OutputPlan<S> {
    pub spec: S,
    pub section: Section,
    pub files: Vec<OutputFile>,
}

/// A file of a figure or table.
pub struct OutputFile {
    pub name: PathBuf,
    /// The lower-case extension of `name`.
    pub format: &'static str,
}

impl OutputFile {
    /// Returns the name without its extension.
    pub fn get_stem(&self) -> PathBuf {
        self.name.with_extension("")
    }
}

/// A figure or table as the user specifies it.
trait OutputSpec: Clone {
    /// An output without a file name is written as `{DEFAULT_STEM}-{number}`.
    const DEFAULT_STEM: &str;
    const FILE_FORMATS: &[&str];
    /// The formats of a file name without an extension.
    const DEFAULT_FORMATS: &[&str] = Self::FILE_FORMATS;

    fn get_file_names(&self) -> &[PathBuf];
}

impl OutputSpec for Figure {
    const DEFAULT_STEM: &str = "figure";
    const FILE_FORMATS: &[&str] = &Self::FORMATS;
    const DEFAULT_FORMATS: &[&str] = &Self::IMAGE_FORMATS;

    fn get_file_names(&self) -> &[PathBuf] {
        &self.out
    }
}

impl OutputSpec for TableSpec {
    const DEFAULT_STEM: &str = "table";
    const FILE_FORMATS: &[&str] = &Self::FORMATS;

    fn get_file_names(&self) -> &[PathBuf] {
        &self.out
    }
}

impl<S> OutputPlan<S> {
    fn get_stem(&self) -> Option<PathBuf> {
        self.files.first().map(OutputFile::get_stem)
    }
}

impl Report {
    /// Lists the user's figures, followed by the default ones.
    pub(crate) fn plan_figures(&self) -> Vec<OutputPlan<Figure>> {
        use ChartKind as Kind;
        use Section::{Correctness, Scaling, Speed, TradeOffs, Updates};

        let create_figure = |kind| Figure { kind: Some(kind), ..Figure::default() };
        let scatter_names = self.presentation.scatter.iter().flat_map(|pair| &pair.0);
        let scatter_specs = scatter_names.map(|name| SolverSpec::from(name.as_str())).collect();
        let scatter_figure = Figure {
            selection: DataSelection { algo: scatter_specs, ..DataSelection::default() },
            ..create_figure(Kind::Scatter)
        };
        let memory_figure =
            Figure { x: Some(BuiltInMetric::Memory.into()), ..create_figure(Kind::TradeOff) };
        let mut default_plans = vec![
            plan_output("agreement", Correctness, create_figure(Kind::Agreement)),
            plan_output("speedup", Speed, create_figure(Kind::Speedup)),
            plan_output("time-spread", Speed, create_figure(Kind::Spread)),
            plan_output("performance-profile", Speed, create_figure(Kind::Profile)),
            plan_output("cactus", Speed, create_figure(Kind::Cactus)),
            plan_output("scatter", Speed, scatter_figure),
            plan_output("parameter", Speed, create_figure(Kind::Parameter)),
            plan_output("time-by-length", Scaling, create_figure(Kind::ByLength)),
            plan_output("expansions-by-length", Scaling, create_figure(Kind::ExpansionsByLength)),
            plan_output("speedup-by-length", Scaling, create_figure(Kind::SpeedupByLength)),
            plan_output("preparation", TradeOffs, create_figure(Kind::Preparation)),
            plan_output("index-size", TradeOffs, create_figure(Kind::IndexSize)),
            plan_output("memory", TradeOffs, memory_figure),
        ];
        if self.results.has_update_times {
            default_plans.extend([
                plan_output("updates", Updates, create_figure(Kind::Updates)),
                plan_output("cumulative", Updates, create_figure(Kind::Cumulative)),
                plan_output("break-even", Updates, create_figure(Kind::BreakEven)),
            ]);
        }
        if self.create_full_view().has_suboptimal_paths() {
            let figure = create_figure(Kind::Suboptimality);
            default_plans.push(plan_output("suboptimality", TradeOffs, figure));
        }
        if self.results.has_reported_solutions() {
            default_plans.push(plan_output("anytime", TradeOffs, create_figure(Kind::Anytime)));
        }
        let counter_names =
            self.results.iter_counter_names().take(MAX_COUNTER_CHARTS).collect_vec();
        for (&counter_name, stem) in counter_names.iter().zip(assign_counter_stems(&counter_names))
        {
            let metric = Some(Metric::Counter(counter_name.clone()));
            let figure = Figure {
                selection: DataSelection { metric, ..DataSelection::default() },
                ..create_figure(Kind::ByLength)
            };
            default_plans.push(plan_output(&stem, Scaling, figure));
        }
        merge_plans(&self.presentation.figure, default_plans)
    }

    /// Lists the user's tables, followed by the default ones.
    pub(crate) fn plan_tables(&self) -> Vec<OutputPlan<TableSpec>> {
        let create_spec = |kind| TableSpec { kind: Some(kind), ..TableSpec::default() };
        let mut default_plans = vec![
            plan_output("verdicts", Section::Correctness, create_spec(TableKind::Verdicts)),
            plan_output("speedups", Section::Speed, create_spec(TableKind::Speedups)),
            plan_output("times", Section::Speed, create_spec(TableKind::Spread)),
            plan_output("work", Section::TradeOffs, create_spec(TableKind::Work)),
        ];
        if self.results.has_update_times {
            default_plans.extend([
                plan_output("updates", Section::Updates, create_spec(TableKind::Updates)),
                plan_output("break-even", Section::Updates, create_spec(TableKind::BreakEven)),
            ]);
        }
        if self.results.is_any_angle() {
            let spec = create_spec(TableKind::Paths);
            default_plans.push(plan_output("paths", Section::Correctness, spec));
        }
        merge_plans(&self.presentation.table, default_plans)
    }
}

/// Returns a file stem for each of `counter_names`. A stem that equals an earlier one gets a number.
/// Case is ignored, as it is by the default file systems of macOS and Windows.
fn assign_counter_stems(counter_names: &[&String]) -> Vec<String> {
    let mut stem_counts = HashMap::new();
    let assign_stem = |counter_name: &&String| {
        let stem = counter_name.replace(|character: char| !character.is_alphanumeric(), "_");
        let stem_count = stem_counts.entry(stem.to_lowercase()).or_insert(0);
        *stem_count += 1;
        match *stem_count {
            1 => format!("counter-{stem}"),
            number => format!("counter-{stem}-{number}"),
        }
    };
    counter_names.iter().map(assign_stem).collect()
}

/// Plans a default output, which is written in every format.
fn plan_output<S: OutputSpec>(stem: &str, section: Section, spec: S) -> OutputPlan<S> {
    OutputPlan { spec, section, files: list_files::<S>(Path::new(stem)) }
}

/// Plans the user's `spec`. `number` is its 1-based position among the user's figures or tables.
fn plan_custom_output<S: OutputSpec>(spec: &S, number: usize) -> OutputPlan<S> {
    let files = match spec.get_file_names() {
        [] => list_files::<S>(Path::new(&format!("{}-{number}", S::DEFAULT_STEM))),
        names => names.iter().flat_map(|name| list_files::<S>(name)).collect(),
    };
    OutputPlan { spec: spec.clone(), section: Section::Custom, files }
}

/// Returns one file in the format of `name`'s extension or, without an extension, one per format.
fn list_files<S: OutputSpec>(name: &Path) -> Vec<OutputFile> {
    match name.extension() {
        Some(extension) => (S::FILE_FORMATS.iter().copied())
            .filter(|format| extension.eq_ignore_ascii_case(format))
            .map(|format| OutputFile { name: name.to_owned(), format })
            .collect(),
        None => S::DEFAULT_FORMATS
            .iter()
            .map(|&format| OutputFile { name: name.with_extension(format), format })
            .collect(),
    }
}

/// Returns the plans for `custom_specs`, then those of `default_plans` whose file stem is unused.
fn merge_plans<S: OutputSpec>(
    custom_specs: &[S],
    default_plans: Vec<OutputPlan<S>>,
) -> Vec<OutputPlan<S>> {
    let mut plans = (custom_specs.iter().zip(1..))
        .map(|(spec, number)| plan_custom_output(spec, number))
        .collect_vec();
    let custom_stems =
        plans.iter().flat_map(|plan| &plan.files).map(OutputFile::get_stem).collect_vec();
    plans.extend(
        default_plans
            .into_iter()
            .filter(|plan| plan.get_stem().is_none_or(|stem| !custom_stems.contains(&stem)))
            .unique_by(OutputPlan::get_stem),
    );
    plans
}

/// A rendered figure or table, with the content of each of its files.
pub struct RenderedOutput<T> {
    pub content: T,
    pub section: Section,
    pub files: Vec<(OutputFile, Vec<u8>)>,
}
