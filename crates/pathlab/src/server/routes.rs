//! Maps each route to an operation of [`Explorer`].

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get, post, put};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use pathlab_core::{AgentSpec, CostTable, Movement};
use pathlab_formats::InputError;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::access::generate_secret;
use crate::api::explore::{
    Explorer, ExportedFile, MAX_CELL_COUNT, OpenRequest, list_generator_names,
};
use crate::error::{Error, ExplorerError, Result};
use crate::view::render_served_page;

const MAX_REQUEST_BYTES: usize = 2 << 20;
const MAX_UPLOAD_BYTES: usize = 192 << 20;
/// Base64 takes four bytes for three.
const MAX_UPLOAD_REQUEST_BYTES: usize = MAX_UPLOAD_BYTES / 3 * 4 + MAX_REQUEST_BYTES;

type SharedExplorer = Arc<Explorer>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UploadBody {
    files: Vec<EncodedFile>,
    #[serde(default)]
    options: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EncodedFile {
    name: String,
    base64: String,
}

pub fn create_router(explorer: Explorer) -> Router {
    let upload_route = post_json(|explorer, body| explorer.open_files(decode_upload(body)?));
    let store_panels = async |State(explorer): State<SharedExplorer>, Json(panels)| {
        explorer.set_panels(panels).map(|()| StatusCode::NO_CONTENT).map_err(convert_error)
    };
    let get_trace_page = async |State(explorer), Path((search_id, panel_index, page_index))| {
        let encode_page = move |explorer: &Explorer| {
            Ok(explorer.encode_trace_page(search_id, panel_index, page_index)?.into_response())
        };
        run_operation(explorer, encode_page).await
    };
    let move_in_history = |offset| {
        post(async move |State(explorer)| {
            let move_by_offset = move |explorer: &Explorer| {
                Ok(Json(explorer.move_in_history(offset)).into_response())
            };
            run_operation(explorer, move_by_offset).await
        })
    };
    Router::new()
        .route("/", get(get_page))
        .route("/api/session", get_result(|explorer| Ok(Json(describe_session(explorer)))))
        .route("/api/map", get_result(|explorer| Ok(explorer.encode_map())))
        .route("/api/scenario", get_result(|explorer| Ok(Json(explorer.list_scenario_queries()))))
        .route("/api/edit", post_json(|explorer, request| explorer.edit_map(&request)))
        .route("/api/query", post_json(Explorer::set_query))
        .route("/api/undo", move_in_history(-1))
        .route("/api/redo", move_in_history(1))
        .route("/api/generate", post_json(|explorer, request| explorer.generate_map(&request)))
        .route("/api/open", upload_route.layer(DefaultBodyLimit::max(MAX_UPLOAD_REQUEST_BYTES)))
        .route("/api/panels", put(store_panels))
        .route("/api/search", post_json(|explorer, request| explorer.run_searches(&request)))
        .route("/api/trace/{search_id}/{panel_index}/{page_index}", get(get_trace_page))
        .route("/api/export/map", get_result(|explorer| Ok(attach_file(explorer.export_map()))))
        .route(
            "/api/export/scenario",
            get_result(|explorer| Ok(attach_file(explorer.export_scenario()))),
        )
        .route(
            "/api/export/gif",
            get_result(|explorer| explorer.export_animation().map(attach_file)),
        )
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .with_state(Arc::new(explorer))
}

async fn get_page() -> Result<Html<String>, StatusCode> {
    let nonce = generate_secret().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(Html(render_served_page(&nonce)))
}

fn describe_session(explorer: &Explorer) -> Value {
    json!({
        "solvers": explorer.list_solvers(),
        "movements": Movement::iter_all().map(Movement::get_name).collect_vec(),
        "generators": list_generator_names(),
        "limits": {
            "max_cell_count": MAX_CELL_COUNT,
            "max_upload_bytes": MAX_UPLOAD_BYTES,
            "max_cost": CostTable::MAX_COST,
            "max_agent_size": AgentSpec::MAX_SIZE,
        },
        "document": explorer.get_state(),
        "panels": explorer.get_panels(),
    })
}

fn decode_upload(UploadBody { files: encoded_files, options }: UploadBody) -> Result<OpenRequest> {
    let mut files = BTreeMap::new();
    for EncodedFile { name, base64 } in encoded_files {
        let content =
            BASE64_STANDARD.decode(base64).map_err(|error| InputError::new(&name, error))?;
        if files.insert(name.clone(), content).is_some() {
            return Err(InputError::new(name, "two of the files have this name").into());
        }
    }
    Ok(OpenRequest { files, options })
}

fn attach_file(ExportedFile { name, content }: ExportedFile) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(header::CONTENT_DISPOSITION, disposition)], content).into_response()
}

/// A `GET` route with no parameters.
fn get_result<T: IntoResponse + 'static>(
    operation: fn(&Explorer) -> Result<T>,
) -> MethodRouter<SharedExplorer> {
    get(async move |State(explorer)| {
        run_operation(explorer, move |explorer| Ok(operation(explorer)?.into_response())).await
    })
}

/// A `POST` route whose request and response are JSON.
fn post_json<Body: DeserializeOwned + Send + 'static, T: Serialize + 'static>(
    operation: fn(&Explorer, Body) -> Result<T>,
) -> MethodRouter<SharedExplorer> {
    post(async move |State(explorer), Json(body)| {
        run_operation(
            explorer,
            move |explorer| Ok(Json(operation(explorer, body)?).into_response()),
        )
        .await
    })
}

/// Runs `operation` on another thread, so that the server can receive a request that cancels it.
async fn run_operation(
    explorer: SharedExplorer,
    operation: impl FnOnce(&Explorer) -> Result<Response> + Send + 'static,
) -> Response {
    let task =
        tokio::task::spawn_blocking(move || operation(&explorer).unwrap_or_else(convert_error));
    task.await.unwrap_or_else(|error| {
        (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response()
    })
}

#[expect(clippy::needless_pass_by_value, reason = "it is the argument of `map_err`")]
fn convert_error(error: Error) -> Response {
    let status = match error {
        Error::Explorer(ExplorerError::SearchSuperseded) => StatusCode::CONFLICT,
        _ => StatusCode::BAD_REQUEST,
    };
    (status, error.to_string()).into_response()
}
