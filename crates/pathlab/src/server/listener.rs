//! The socket and the runtime of the server.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use axum::middleware;
use axum::serve::ListenerExt;

use super::access::{Credentials, check_access};
use super::routes::create_router;
use crate::api::explore::Explorer;
use crate::error::{ExplorerError, Result};

/// A server that listens on the loopback address.
pub struct ExplorerServer {
    listener: TcpListener,
    address: SocketAddr,
    credentials: Arc<Credentials>,
}

impl ExplorerServer {
    /// Starts to listen on `port`, or on any free one if it is 0.
    pub fn bind_port(port: u16) -> Result<Self> {
        let create_server = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            let (address, credentials) = (listener.local_addr()?, Credentials::generate()?.into());
            Ok(Self { listener, address, credentials })
        };
        create_server().map_err(|cause| ExplorerError::Server { port, cause }.into())
    }

    /// The address of the page, with its token.
    pub fn format_page_url(&self) -> String {
        format!("http://{}{}", self.address, self.credentials.format_page_path())
    }

    /// An address that redirects to the page once.
    pub fn format_launch_url(&self) -> String {
        format!("http://{}{}", self.address, self.credentials.format_launch_path())
    }

    /// Answers requests until the process ends.
    pub fn serve_requests(self, explorer: Explorer) -> Result<()> {
        let access_layer = middleware::from_fn_with_state(self.credentials, check_access);
        let router = create_router(explorer).layer(access_layer);
        let accept_connections = async {
            self.listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // Nagle's algorithm would delay the end of a response by longer than a frame.
            axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), router).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let result: io::Result<()> =
            runtime.and_then(|runtime| runtime.block_on(accept_connections));
        result.map_err(|cause| ExplorerError::Server { port: self.address.port(), cause }.into())
    }
}
