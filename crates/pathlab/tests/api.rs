//! The commands as typed functions, called without the command line.

use pathlab::experiment::{Experiment, SolverOptions};
use pathlab::{
    Error, ExplainRequest, FuzzRequest, MergeRequest, Registry, RegistryError, RequestError,
    SelectionError, parse_json_options,
};
use serde_json::{Value, json, to_value};

fn build_experiment(options: &Value) -> Experiment {
    parse_json_options(&options.to_string()).unwrap()
}

#[test]
fn check_merge_and_add_return_serializable_results() {
    let (directory, registry) = (tempfile::tempdir().unwrap(), Registry::built_in());
    let get_path = |name: &str| directory.path().join(name);
    for shard in [1, 2] {
        let out = get_path(&shard.to_string());
        let options =
            json!({"algo": "jps", "sample": 4, "shard": format!("{shard}/2"), "out": out});
        pathlab::check(&build_experiment(&options), &registry, &()).unwrap();
    }
    let request = MergeRequest {
        directories: vec![get_path("1"), get_path("2")],
        out: Some(get_path("merged")),
        ..MergeRequest::default()
    };
    let merged = pathlab::merge(&request).unwrap();

    let added_solvers = SolverOptions { algo: vec!["astar".into()], ..SolverOptions::default() };
    let output =
        pathlab::add(&merged.output_directory, &added_solvers, &get_path("added"), &registry, &());
    let output = to_value(output.unwrap()).unwrap();
    assert_eq!(output["status"]["verdict"], "ok");
    assert_eq!(output["summary"][1]["algorithm"], "astar");
    assert_eq!(output["summary"][1]["solved"], 22);
}

#[test]
fn explain_and_fuzz_return_serializable_results() {
    let registry = Registry::built_in();
    let options = r#"{"file": "starter/maze.map.scen", "query": 9, "algo": "jps"}"#;
    let request: ExplainRequest = parse_json_options(options).unwrap();
    let output =
        serde_json::to_string(&pathlab::explain(&request, &registry, &()).unwrap()).unwrap();
    assert!(output.contains(r#""verdict":"ok""#), "{output}");

    let directory = tempfile::tempdir().unwrap();
    let options = json!({"algo": "jps", "moves": "four", "queries": 50, "out": directory.path()});
    let request: FuzzRequest = parse_json_options(&options.to_string()).unwrap();
    let output = serde_json::to_string(&pathlab::fuzz(&request, &registry, &()).unwrap()).unwrap();
    assert!(output.contains(r#""jps""#), "{output}");
}

#[test]
fn errors_can_be_matched_by_cause() {
    let registry = Registry::built_in();
    let get_error = |experiment| pathlab::check(&experiment, &registry, &()).err().unwrap();
    assert!(matches!(
        get_error(build_experiment(&json!({"algo": "jbs"}))),
        Error::Selection(SelectionError::Registry(RegistryError::UnknownAlgorithm { .. }))
    ));
    assert!(matches!(get_error(build_experiment(&json!({"inputs": "none.map"}))), Error::Input(_)));
    assert!(matches!(
        get_error(Experiment { resume: true, ..Experiment::default() }),
        Error::Request(RequestError::ResumeWithoutDirectory)
    ));
}
