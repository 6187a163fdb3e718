//! The embedded DynamoDB and SQS, each on a port of its own on loopback.

use std::{net::Ipv4Addr, sync::Arc};

use anyhow::{Context, Result};
use dynoxide::Database;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use rustack_sqs_core::{config::SqsConfig, handler::RustackSqsHandler, provider::RustackSqs};
use rustack_sqs_http::service::{SqsHttpConfig, SqsHttpService};
use tokio::{net::TcpListener, task::JoinSet};

use crate::data_folder::DataFolder;

const ANY_PORT: u16 = 0;

/// Without the index every write to a table with a stream scans that stream. And the engine keeps
/// records for ever, phones and all, where DynamoDB keeps them for a day.
const TEND_STREAMS: &str = "
    CREATE INDEX IF NOT EXISTS stream_order ON _stream_records(table_name, CAST(sequence_number AS INTEGER));
    DELETE FROM _stream_records WHERE created_at < unixepoch() - 86400;
";

/// Every run sends the stream again from its start, which would bring back what a purge has erased.
/// Only a purged order has no contact.
const FORGET_PURGED_ORDERS: &str = "
    DELETE FROM _stream_records WHERE new_image ->> '$.id.S' IN (
        SELECT new_image ->> '$.id.S' FROM _stream_records WHERE new_image -> '$.contact.M' IS NULL
    )
";

/// Leaves no deleted text in the file's free pages or in its log.
const COMPACT: &str = "VACUUM; PRAGMA wal_checkpoint(TRUNCATE);";

/// Gives the endpoint.
pub async fn start_dynamodb(folder: &DataFolder, tasks: &mut JoinSet<()>) -> Result<String> {
    let file = &folder.database();
    let open = || -> Result<Database> {
        let database = Database::new(file.to_str().context("the path is not UTF-8")?)?;
        // This leaves SQLite syncing at checkpoints only, which still survives a killed process.
        database.disable_bulk_loading()?;
        let connection = rusqlite::Connection::open(file)?;
        if connection.execute(FORGET_PURGED_ORDERS, [])? > 0 {
            connection.execute_batch(COMPACT)?;
        }
        connection.execute_batch(TEND_STREAMS)?;
        Ok(database)
    };
    let database = open().with_context(|| format!("cannot open {}", file.display()))?;
    let (listener, endpoint) = listen("DynamoDB", folder).await?;
    tasks.spawn(dynoxide::server::serve_on(listener, database));
    Ok(endpoint)
}

/// Gives the endpoint. Messages are kept in memory, so a restart loses them.
pub async fn start_sqs(folder: &DataFolder, tasks: &mut JoinSet<()>) -> Result<String> {
    let (listener, endpoint) = listen("SQS", folder).await?;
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

/// Takes the port of the last run, so that a program that reads the engine goes on after a restart.
async fn listen(engine: &str, folder: &DataFolder) -> Result<(TcpListener, String)> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let mut ports = folder.ports();
    let last = ports.get(engine).copied().unwrap_or(ANY_PORT);
    let listener = match bind(last).await {
        Ok(listener) => listener,
        Err(error) => {
            tracing::warn!("{engine} moves from port {last} to another: {error}");
            bind(ANY_PORT).await?
        }
    };
    let address = listener.local_addr()?;
    ports.insert(engine.to_owned(), address.port());
    folder.keep_ports(&ports)?;
    Ok((listener, format!("http://{address}")))
}
