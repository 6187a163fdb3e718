//! One module for each command, or for each few that belong together.

mod apply;
mod audit;
mod block;
mod buyer;
mod check;
mod control;
mod dev;
mod draw;
mod events;
mod line_text;
mod new;
mod order;
mod reason;
mod report;
mod show;
mod template;
mod watch;

use anyhow::Result;
use clap::CommandFactory;

use crate::{
    arguments::{
        Arguments, BuyersCommand, Command, DrawCommand, EventsCommand, OneSale, OrdersCommand,
        SaleCommand,
    },
    connection::Connection,
    doctor, export,
    forecast::Audience,
    rehearsal,
    sale_file::SaleFile,
    terminal::{self, Terminal},
};

pub async fn run(Arguments { command, target, json, yes }: Arguments) -> Result<()> {
    let terminal = Terminal { json, yes };
    let stack = || Connection::open(&target);
    match command {
        Command::Dev(options) => dev::run(options).await,
        Command::Rehearse(options) => rehearsal::run(options, &target, terminal).await,
        Command::Doctor(options) => doctor::run(&stack().await?, &options, terminal).await,
        Command::Template(options) => template::run(&options),
        Command::Audit(OneSale { sale }) => audit::run(&stack().await?, &sale, terminal).await,
        Command::Sale(command) => match command {
            SaleCommand::New { file } => new::run(file.as_deref()),
            SaleCommand::Check { file, buyers, entering_over, no_cdn, mail_rate } => {
                let audience =
                    buyers.map(|buyers| Audience { buyers, entering_over, has_cdn: !no_cdn });
                check::run(&SaleFile::load(&file)?, audience, mail_rate, terminal)
            }
            SaleCommand::Apply { file, dry_run } => {
                apply::run(&SaleFile::load(&file)?, &stack().await?, dry_run, terminal).await
            }
            SaleCommand::List => show::list(&stack().await?, terminal).await,
            SaleCommand::Status(OneSale { sale }) => {
                show::status(&stack().await?, &sale, terminal).await
            }
            SaleCommand::Watch(OneSale { sale }) => {
                watch::run(&stack().await?, &sale, terminal).await
            }
            SaleCommand::Pause(OneSale { sale }) => {
                control::pause(&stack().await?, &sale, terminal).await
            }
            SaleCommand::Resume(OneSale { sale }) => {
                control::resume(&stack().await?, &sale, terminal).await
            }
            SaleCommand::Draw { sale, without_beacon: _ } => {
                control::draw_without_beacon(&stack().await?, &sale, terminal).await
            }
            SaleCommand::End(OneSale { sale }) => {
                control::end(&stack().await?, &sale, terminal).await
            }
            SaleCommand::Purge(options) => {
                control::purge(&stack().await?, &options, terminal).await
            }
            SaleCommand::Report(options) => report::run(&stack().await?, &options, terminal).await,
        },
        Command::Orders(command) => match command {
            OrdersCommand::Export(options) => {
                export::export_orders(&stack().await?, &options, terminal).await
            }
            OrdersCommand::Show(which) => order::show(&stack().await?, &which, terminal).await,
            OrdersCommand::Cancel(which) => order::cancel(&stack().await?, &which, terminal).await,
        },
        Command::Buyers(command) => match command {
            BuyersCommand::Show(which) => buyer::show(&stack().await?, &which, terminal).await,
            BuyersCommand::Export(options) => {
                export::export_buyers(&stack().await?, &options, terminal).await
            }
            BuyersCommand::Block(list) => {
                block::run(&stack().await?, &list, block::Action::Block, terminal).await
            }
            BuyersCommand::Unblock(list) => {
                block::run(&stack().await?, &list, block::Action::Unblock, terminal).await
            }
        },
        Command::Events(EventsCommand::List) => events::list(&stack().await?, terminal).await,
        Command::Events(EventsCommand::Resend) => events::resend(&stack().await?, terminal).await,
        Command::Draw(DrawCommand::Verify { source, entry }) => {
            draw::verify(&source, entry, terminal).await
        }
        Command::Draw(DrawCommand::Save { url, folder }) => {
            draw::save(&url, &folder, terminal).await
        }
        Command::Completions { shell } => {
            // Written to memory first, since the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "flashsale", &mut script);
            terminal::print(String::from_utf8(script)?)
        }
    }
}
