//! The HTTP server of `pathlab explore`.

mod access;
mod listener;
mod routes;

pub use listener::ExplorerServer;
