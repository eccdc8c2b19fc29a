//! Starts `pathlab explore`, and sends it the requests of its page.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;

use crate::support::{PATHLAB, TestDirectory, send_signal};

pub struct ExplorerClient {
    process: Child,
    /// Such as `http://127.0.0.1:8000`.
    pub origin: String,
    pub token: String,
}

impl ExplorerClient {
    pub fn start_server(directory: &TestDirectory, arguments: &str) -> Self {
        let mut command = directory.build_command(PATHLAB);
        Self::from_command(
            command.args(["explore", "--no-open"]).args(shlex::split(arguments).unwrap()),
        )
    }

    pub fn from_command(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (origin, token) = line.rsplit(' ').next().unwrap().split_once("/?token=").unwrap();
        Self { process, origin: origin.to_owned(), token: token.to_owned() }
    }

    /// Sends a request with only the given `headers`. Returns the status and the body.
    pub fn send_request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> (u16, Vec<u8>) {
        let config =
            Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let mut response = config.build().new_agent().run(request.body(body).unwrap()).unwrap();
        let body = response.body_mut().with_config().read_to_vec().unwrap();
        (response.status().as_u16(), body)
    }

    /// Sends an authorised request to `/api/{route}`.
    pub fn call_api(&self, method: &str, route: &str, body: &str) -> (u16, Vec<u8>) {
        let authorization = format!("Bearer {}", self.token);
        let headers = [("authorization", &*authorization), ("content-type", "application/json")];
        self.send_request(method, &format!("/api/{route}"), &headers, body)
    }

    #[track_caller]
    pub fn get_bytes(&self, route: &str) -> Vec<u8> {
        let (status, body) = self.call_api("GET", route, "");
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        body
    }

    #[track_caller]
    pub fn get_json(&self, route: &str) -> Value {
        serde_json::from_slice(&self.get_bytes(route)).unwrap()
    }

    #[track_caller]
    pub fn post_json(&self, route: &str, request: &Value) -> Value {
        let (status, body) = self.call_api("POST", route, &request.to_string());
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        serde_json::from_slice(&body).unwrap()
    }

    /// Asserts that `request` is refused, and returns the message.
    #[track_caller]
    pub fn post_invalid_json(&self, route: &str, request: &Value) -> String {
        let (status, body) = self.call_api("POST", route, &request.to_string());
        let message = String::from_utf8(body).unwrap();
        assert!((400..500).contains(&status), "{status}: {message}");
        message
    }

    /// A search of the current query by `panels`.
    pub fn build_search(&self, panels: &[Value]) -> Value {
        let query = &self.get_json("session")["document"]["query"];
        json!({ "query": query, "panels": panels, "is_preview": false })
    }

    /// Returns the result of the current query in `panel`.
    pub fn run_search(&self, panel: Value) -> Value {
        self.post_json("search", &self.build_search(&[panel]))["panels"][0].take()
    }
}

impl Drop for ExplorerClient {
    fn drop(&mut self) {
        // Unlike `kill`, this lets the server stop its external solvers.
        send_signal(&self.process, "TERM");
        self.process.wait().unwrap();
    }
}

pub fn build_panel(solver: &str) -> Value {
    json!({ "solver": solver, "parameters": {}, "movement": "octile", "agent_size": 1 })
}

pub fn build_upload(files: &[(&str, &[u8])], options: &str) -> Value {
    let encode_file = |&(name, content): &(&str, &[u8])| json!({ "name": name, "base64": BASE64_STANDARD.encode(content) });
    json!({ "files": files.iter().map(encode_file).collect::<Value>(), "options": options })
}
