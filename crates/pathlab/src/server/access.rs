//! Admits only the requests of the explorer's own page.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

const RESPONSE_HEADERS: [(header::HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    // The address of the page contains the token.
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
];

pub struct Credentials {
    token: String,
    /// Other users can read the arguments of the browser's process, so the address that it gets has
    /// a token that is valid once.
    launch_token: String,
    is_launch_token_used: AtomicBool,
}

impl Credentials {
    pub fn generate() -> io::Result<Self> {
        let (token, launch_token) = (generate_secret()?, generate_secret()?);
        Ok(Self { token, launch_token, is_launch_token_used: AtomicBool::new(false) })
    }

    pub fn format_page_path(&self) -> String {
        format!("/?token={}", self.token)
    }

    pub fn format_launch_path(&self) -> String {
        format!("/?launch={}", self.launch_token)
    }
}

/// Generates 128 random bits, as hexadecimal digits.
pub fn generate_secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The middleware of every route. It runs before the body of a request is read.
pub async fn check_access(
    State(credentials): State<Arc<Credentials>>,
    request: Request,
    next: Next,
) -> Response {
    let page_query = request.uri().query().filter(|_| request.uri().path() == "/").unwrap_or("");
    let bearer_token = get_header(request.headers(), header::AUTHORIZATION)
        .and_then(|value| value.strip_prefix("Bearer "));
    let has_token =
        is_secret(bearer_token.or(page_query.strip_prefix("token=")), &credentials.token);
    let has_launch_token = is_secret(page_query.strip_prefix("launch="), &credentials.launch_token);

    let mut response = if !is_same_loopback_origin(request.headers()) {
        (StatusCode::FORBIDDEN, "the Host and Origin of a request must be this server")
            .into_response()
    } else if has_token {
        next.run(request).await
    } else if has_launch_token && !credentials.is_launch_token_used.swap(true, Ordering::Relaxed) {
        Redirect::to(&credentials.format_page_path()).into_response()
    } else {
        let message =
            "the token is missing or wrong; open the address that `pathlab explore` printed";
        (StatusCode::UNAUTHORIZED, message).into_response()
    };
    for (name, value) in RESPONSE_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A site can make its own name resolve to the loopback address, so the name is checked. Any port
/// is accepted, since an SSH tunnel may use another.
fn is_same_loopback_origin(headers: &HeaderMap) -> bool {
    let Some(host) = get_header(headers, header::HOST) else { return false };
    let is_loopback = host
        .parse::<Authority>()
        .is_ok_and(|authority| matches!(authority.host(), "127.0.0.1" | "localhost"));
    let page_origin = format!("http://{host}");
    is_loopback && headers.get(header::ORIGIN).is_none_or(|origin| origin == page_origin.as_str())
}

fn get_header(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn is_secret(candidate: Option<&str>, secret: &str) -> bool {
    candidate.is_some_and(|candidate| candidate.as_bytes().ct_eq(secret.as_bytes()).into())
}
