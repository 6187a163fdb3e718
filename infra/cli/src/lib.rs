//! The `flashsale` command. It parses, calls and prints: what it does to a stack is in the
//! `operator` crate.

mod arguments;
mod aws_api;
pub mod block_list;
mod cloudformation;
mod commands;
mod connection;
mod credentials;
mod demo;
mod doctor;
mod export;
pub mod forecast;
mod http;
mod interruption;
mod patience;
mod rehearsal;
mod report;
pub mod sale_file;
mod terminal;
mod verifier;
mod whole_file;

use std::{io, process::ExitCode};

use arguments::Arguments;

/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub fn run() -> ExitCode {
    let arguments = Arguments::read();
    let if_stopped = if arguments.command.runs_until_stopped() { 0 } else { INTERRUPTED };
    let runtime = tokio::runtime::Runtime::new().expect("the system can start threads");
    let outcome =
        runtime.block_on(interruption::until_ctrl_c(commands::run(arguments), if_stopped));
    runtime.shutdown_background();

    match outcome {
        Some(Ok(())) => ExitCode::SUCCESS,
        Some(Err(error)) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Some(Err(error)) => {
            terminal::complain(&error);
            ExitCode::FAILURE
        }
        None => if_stopped.into(),
    }
}

/// The reader, such as `head`, has all that it wants.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
