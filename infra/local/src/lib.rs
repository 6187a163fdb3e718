//! The whole stack on one machine: the real handlers, fed real events, on embedded DynamoDB and SQS
//! engines. Routes, tables and queues come from `template.yaml`, so the two cannot drift.

pub mod conditions;
mod data_folder;
mod engines;
pub mod events;
pub mod functions;
mod gateway;
mod pollers;
mod request_tokens;
pub mod resources;
pub mod rewriting;
mod settings;
pub mod shop;
mod stack;
pub mod template;

pub use data_folder::{Description, describe};
pub use stack::{Adapt, Options, Stack};

pub fn client_builder() -> reqwest::ClientBuilder {
    runtime::aws::install_tls_provider();
    reqwest::Client::builder()
        .user_agent(runtime::USER_AGENT)
        .redirect(reqwest::redirect::Policy::none())
        .timeout(std::time::Duration::from_secs(60))
}

/// A client for the stack on this machine, which no proxy setting may send elsewhere.
pub fn http_client() -> reqwest::Client {
    client_builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .expect("a client with no roots and no proxy has nothing to load")
}
