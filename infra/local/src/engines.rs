//! The embedded DynamoDB and SQS, each on a port of its own on loopback.

use std::{net::Ipv4Addr, path::Path, sync::Arc};

use anyhow::{Context, Result};
use dynoxide::Database;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use rustack_sqs_core::{config::SqsConfig, handler::RustackSqsHandler, provider::RustackSqs};
use rustack_sqs_http::service::{SqsHttpConfig, SqsHttpService};
use tokio::{net::TcpListener, task::JoinSet};

/// Without the index every write to a table with a stream scans that stream. And the engine keeps
/// records for ever, phones and all, where DynamoDB keeps them for a day.
const TEND_STREAMS: &str = "
    CREATE INDEX IF NOT EXISTS stream_order ON _stream_records(table_name, CAST(sequence_number AS INTEGER));
    DELETE FROM _stream_records WHERE created_at < unixepoch() - 86400;
";

/// Gives the endpoint.
pub async fn start_dynamodb(file: &Path, tasks: &mut JoinSet<()>) -> Result<String> {
    let open = || -> Result<Database> {
        let database = Database::new(file.to_str().context("the path is not UTF-8")?)?;
        // This leaves SQLite syncing at checkpoints only, which still survives a killed process.
        database.disable_bulk_loading()?;
        rusqlite::Connection::open(file)?.execute_batch(TEND_STREAMS)?;
        Ok(database)
    };
    let database = open().with_context(|| format!("cannot open {}", file.display()))?;
    let (listener, endpoint) = listen().await?;
    tasks.spawn(dynoxide::server::serve_on(listener, database));
    Ok(endpoint)
}

/// Gives the endpoint. Messages are kept in memory, so a restart loses them.
pub async fn start_sqs(tasks: &mut JoinSet<()>) -> Result<String> {
    let (listener, endpoint) = listen().await?;
    let address = listener.local_addr()?;
    let config =
        SqsConfig { host: address.ip().to_string(), port: address.port(), ..SqsConfig::default() };
    let handler = RustackSqsHandler::new(Arc::new(RustackSqs::new(config)));
    let service = SqsHttpService::new(Arc::new(handler), SqsHttpConfig::default());
    tasks.spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, most likely, until some connection closes.
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                continue;
            };
            tokio::spawn(
                http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone()),
            );
        }
    });
    Ok(endpoint)
}

async fn listen() -> Result<(TcpListener, String)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let endpoint = format!("http://{}", listener.local_addr()?);
    Ok((listener, endpoint))
}
