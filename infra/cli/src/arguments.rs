//! The command line. The comments here are its help.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, error::ErrorKind, value_parser};
use domain::ids::{EntryId, ItemId, SaleId};
use jiff::SignedDuration;
use url::Url;

/// Sell a scarce item to a huge crowd at a set moment.
#[derive(Parser)]
#[command(name = "flashsale", version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  flashsale dev                                   run a demo sale on this machine
  flashsale sale new > sale.toml                  start a sale file
  flashsale sale check sale.toml --buyers 300000  see its load, quotas and cost
  flashsale rehearse sale.toml                    play it against a crowd
  flashsale sale apply sale.toml --stack shop     put it on a deployed stack
  flashsale doctor --stack shop                   check that stack before the night
  flashsale sale watch moutai-0801 --stack shop   watch it run
  flashsale buyers show moutai-0801 13800138000   see why somebody has not won
  flashsale sale report moutai-0801 -o week.html  report on it afterwards
  flashsale draw verify https://HOST/s/SALE       check a draw, as anybody can

Exit status: 0 done, 1 refused or found wrong, 2 wrong usage.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub target: Target,
    /// Print the report as JSON
    #[arg(long, global = true, help_heading = COMMON)]
    pub json: bool,
    /// Do not ask before what cannot be undone
    #[arg(long, short, global = true, help_heading = COMMON)]
    pub yes: bool,
}

impl Arguments {
    /// Exits on wrong usage.
    pub fn read() -> Self {
        let arguments = Self::parse();
        let names_a_stack = arguments.target.stack.is_some() || arguments.target.local.is_some();
        let mistake = match arguments.command {
            Command::Dev(_) if names_a_stack => {
                "dev starts a stack of its own; name its folder with --data"
            }
            Command::Rehearse(_) if arguments.target.local.is_some() => {
                "on this machine, rehearse starts a private stack of its own"
            }
            Command::Template(_) if names_a_stack => {
                "template reads only a file; name the stack when you deploy it"
            }
            Command::Draw(_) if names_a_stack => {
                "draw reads only public documents; give it the page's address"
            }
            _ => return arguments,
        };
        Self::command().error(ErrorKind::ArgumentConflict, mistake).exit()
    }
}

const COMMON: &str = "Common options";

#[derive(Args)]
#[command(next_help_heading = COMMON)]
pub struct Target {
    /// Act on this deployed stack, with the usual AWS profile and region settings
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "local")]
    pub stack: Option<String>,
    /// Act on the `flashsale dev` that runs in this data folder [default: .flashsale]
    #[arg(long, global = true, value_name = "DIR")]
    pub local: Option<PathBuf>,
}

pub const DEFAULT_DATA_FOLDER: &str = ".flashsale";

#[derive(Subcommand)]
pub enum Command {
    /// Run the whole stack on this machine, with a demo shop and demo sales
    Dev(Dev),
    /// Write, apply, watch and control sales
    #[command(subcommand)]
    Sale(SaleCommand),
    /// Look at, export and cancel orders
    #[command(subcommand)]
    Orders(OrdersCommand),
    /// Look up and export a sale's entrants, and keep some of them out
    #[command(subcommand)]
    Buyers(BuyersCommand),
    /// See and resend the events that the shop's endpoint did not take within a day
    #[command(subcommand)]
    Events(EventsCommand),
    /// Check or save a draw's public record; this needs no credentials
    #[command(subcommand)]
    Draw(DrawCommand),
    /// Check that every unit and payment is accounted for, and that the orders went by the lines
    Audit(OneSale),
    /// Print the template with only the questions that your kind of shop must answer
    #[command(after_help = "\
Example:
  flashsale template --login jwks --checkout shop > shop.yaml
  sam deploy --guided --template shop.yaml --stack-name shop")]
    Template(Template),
    /// Check a stack before the night, and say how to mend what is wrong; this changes nothing
    #[command(after_help = "Example:\n  flashsale doctor --stack shop --buyers 300000")]
    Doctor(Doctor),
    /// Play a sale file against a crowd, on this machine or on a stack deployed for the purpose
    #[command(
        after_help = "Example:\n  flashsale rehearse sale.toml --buyers 5000 --report night.html"
    )]
    Rehearse(Rehearse),
    /// Print a completion script
    #[command(after_help = "Example:\n  source <(flashsale completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn runs_until_stopped(&self) -> bool {
        matches!(self, Self::Dev(_) | Self::Sale(SaleCommand::Watch(_)))
    }
}

#[derive(Args)]
pub struct Dev {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 3000)]
    pub port: u16,
    /// The folder for its tables and secrets, which outlive it
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA_FOLDER)]
    pub data: PathBuf,
    /// Open no demo sales
    #[arg(long)]
    pub no_demo: bool,
    /// Copies of each function, which share no memory
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    pub instances: u16,
    /// Use this DynamoDB in place of the embedded one
    #[arg(long, value_name = "URL", value_parser = endpoint)]
    pub dynamodb_endpoint: Option<String>,
    /// Use this SQS in place of the embedded one
    #[arg(long, value_name = "URL", value_parser = endpoint)]
    pub sqs_endpoint: Option<String>,
}

#[derive(Subcommand)]
pub enum SaleCommand {
    /// Write a commented sale file to start from
    New {
        /// Where to write it [default: standard output]
        file: Option<PathBuf>,
    },
    /// Read a sale file, and say what it means
    #[command(after_help = "Example:\n  flashsale sale check sale.toml --buyers 300000")]
    Check {
        /// The sale file
        file: PathBuf,
        /// Also give the load, quotas and cost for a crowd of this size
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000_000))]
        buyers: Option<u32>,
        /// How long before the start that crowd begins to enter
        #[arg(long, value_name = "DURATION", default_value = "5m", requires = "buyers", value_parser = time_to_enter)]
        entering_over: SignedDuration,
        /// The stack is deployed with no CDN
        #[arg(long, requires = "buyers")]
        no_cdn: bool,
        /// How many mails a second SES lets the account send
        #[arg(long, value_name = "N", default_value_t = 14, value_parser = value_parser!(u32).range(1..))]
        mail_rate: u32,
    },
    /// Create a sale, or edit what its opening has not frozen
    Apply {
        /// The sale file
        file: PathBuf,
        /// Only show what would change
        #[arg(long)]
        dry_run: bool,
    },
    /// List the stack's sales
    List,
    /// Show a sale as buyers see it
    Status(OneSale),
    /// Watch a sale live; piped, print a line a second
    Watch(OneSale),
    /// Stop selling and expiring; before the opening, hold it back
    Pause(OneSale),
    /// Go on after a pause, with a full time to pay for every unpaid order
    Resume(OneSale),
    /// Have a draw that waits for the beacon go on without it; its record will show that
    Draw {
        /// The sale's id
        sale: SaleId,
        /// Required, since a draw that has its beacon needs no command
        #[arg(long, required = true)]
        without_beacon: bool,
    },
    /// Report on one sale or several: entrants, demand, rounds, money and the draw
    #[command(after_help = "Example:\n  flashsale sale report monday friday --output week.html")]
    Report(Report),
    /// End a sale now and for good
    End(OneSale),
    /// Erase the phones, addresses and shop ids of an ended sale's entrants and buyers
    Purge(Purge),
}

#[derive(Args)]
pub struct Report {
    /// The sales' ids
    #[arg(value_name = "SALE", required = true)]
    pub sales: Vec<SaleId>,
    /// Also write it as one page, which needs no other file and holds nothing personal
    #[arg(long, short, value_name = "FILE.html", value_parser = html_file)]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Purge {
    /// The sale's id
    pub sale: SaleId,
    /// Go ahead although refunds are due, since you have settled them in another way
    #[arg(long)]
    pub refunds_settled: bool,
}

#[derive(Subcommand)]
pub enum BuyersCommand {
    /// Show all about one buyer, with a sentence that support can read out to them
    #[command(after_help = "Example:\n  flashsale buyers show moutai-0801 '+86 138 0013 8000'")]
    Show(OneBuyer),
    /// Write everybody who has entered, with when and from which network
    #[command(
        after_help = "Example:\n  flashsale buyers export moutai-0801 --output entrants.xlsx"
    )]
    Export(ExportBuyers),
    /// Keep those on a list out of a sale, before or after they have entered
    #[command(after_help = "Example:\n  flashsale buyers block moutai-0801 resellers.csv")]
    Block(BuyerList),
    /// Let those on a list take part again
    Unblock(BuyerList),
}

#[derive(Args)]
pub struct BuyerList {
    /// The sale's id
    pub sale: SaleId,
    /// Phones, addresses or shop ids: one a line, or a CSV with a column headed phone, email or sub
    pub file: PathBuf,
}

#[derive(Subcommand)]
pub enum EventsCommand {
    /// List them; with --json, whole
    List,
    /// Try them all for another day
    Resend,
}

#[derive(Subcommand)]
pub enum DrawCommand {
    /// Check a draw from its record and list, and say what that proves
    #[command(after_help = "\
Examples:
  flashsale draw verify https://sale.shop.example/s/moutai-0801
  flashsale draw verify saved --entry 5f0c9a1e7b3d48c2a6e4f8d09b1c3e57")]
    Verify {
        /// The address of the sale's page, or a folder that `draw save` wrote
        #[arg(value_name = "SALE-URL|DIR")]
        source: String,
        /// Also give this entry's place; the buyer's page shows its id
        #[arg(long, value_name = "ID", value_parser = entry_id)]
        entry: Option<EntryId>,
    },
    /// Save a draw's record as record.json, and the parts of its list as 0.txt, 1.txt and so on
    Save {
        /// The address of the sale's page
        #[arg(value_name = "SALE-URL")]
        url: String,
        /// The folder, which is created if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum OrdersCommand {
    /// Write a sale's orders for a warehouse, a spreadsheet or a script
    #[command(after_help = "\
Examples:
  flashsale orders export moutai-0801 --state paid --output warehouse.xlsx
  flashsale orders export moutai-0801 --refunds --output refunds.csv
  flashsale orders export moutai-0801 --format jsonl | jq .phone")]
    Export(ExportOrders),
    /// Show one order
    #[command(after_help = "Example:\n  flashsale orders show moutai-0801 '+86 138 0013 8000'")]
    Show(OneBuyer),
    /// Cancel one order and put its units back on sale; a payment becomes a refund due
    Cancel(OneBuyer),
}

#[derive(Args)]
pub struct OneSale {
    /// The sale's id
    pub sale: SaleId,
}

#[derive(Args)]
pub struct OneBuyer {
    /// The sale's id
    pub sale: SaleId,
    /// A phone or an e-mail address, the shop's id for the buyer, or an entry's, order's or payment's id
    pub who: String,
}

#[derive(Args)]
pub struct ExportOrders {
    #[command(flatten)]
    pub export: Export,
    /// Only orders in this state
    #[arg(long)]
    pub state: Option<WrittenState>,
}

#[derive(Args)]
pub struct ExportBuyers {
    #[command(flatten)]
    pub export: Export,
    /// Only buyers whose entry, or whose order, is in this state
    #[arg(long)]
    pub state: Option<BuyerState>,
}

#[derive(Args)]
pub struct Export {
    /// The sale's id
    pub sale: SaleId,
    /// [default: by the output's extension, or csv]
    #[arg(long)]
    pub format: Option<Format>,
    /// Only those with a refund still due; in a spreadsheet of orders, a row for each refund
    #[arg(long)]
    pub refunds: bool,
    /// The file, which appears only when it is whole [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Csv,
    Jsonl,
    Xlsx,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum WrittenState {
    Unpaid,
    Paid,
    Expired,
    Cancelled,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum BuyerState {
    Entered,
    Waiting,
    Served,
    Withdrawn,
    Excluded,
    Unpaid,
    Paid,
    Expired,
    Cancelled,
}

#[derive(Args)]
pub struct Template {
    /// How buyers log in
    #[arg(long)]
    pub login: Login,
    /// Where buyers pay
    #[arg(long)]
    pub checkout: Checkout,
    /// The whole template, beside which the result must be saved
    #[arg(long, value_name = "FILE", default_value = "template.yaml")]
    pub from: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Login {
    /// At the shop, which publishes its keys
    Jwks,
    /// At the shop, which shares a secret with the stack
    Secret,
    /// At an OpenID Connect provider, with a client secret
    Oidc,
    /// The same, with no client secret
    OidcPublic,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Checkout {
    /// At the shop's own checkout
    Shop,
    /// At Stripe Checkout
    Stripe,
}

#[derive(Args)]
pub struct Doctor {
    /// The sale file to weigh the quotas against [default: the stack's sales that have not ended]
    pub file: Option<PathBuf>,
    /// The size of the crowd that you expect
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=100_000_000))]
    pub buyers: u32,
    /// How long before the start that crowd begins to enter
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = time_to_enter)]
    pub entering_over: SignedDuration,
}

#[derive(Args)]
pub struct Rehearse {
    /// The sale file [default: the demo sale]
    pub file: Option<PathBuf>,
    /// The size of the crowd: a tenth are scripts, and a fifth of the people enter and leave
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = value_parser!(u32).range(1..=100_000))]
    pub buyers: u32,
    /// The item that everybody wants [default: any, at random]
    #[arg(long, value_name = "ID")]
    pub item: Option<ItemId>,
    /// Stop this long after the opening, if it has not sold out by then
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = value_parser!(u64).range(1..=3600))]
    pub seconds: u64,
    /// Where to write the report
    #[arg(long, value_name = "FILE.html", default_value = "rehearsal.html")]
    pub report: PathBuf,
}

fn entry_id(text: &str) -> Result<EntryId, domain::HexError> {
    text.trim().to_lowercase().parse()
}

/// Any other name is likelier a slip, which would replace a sale file or an export.
fn html_file(text: &str) -> Result<PathBuf, &'static str> {
    let is_html = [".html", ".htm"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    is_html.then(|| text.into()).ok_or("the report is a web page, so end its name in .html")
}

fn endpoint(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(|_| text.to_owned()).ok_or("write a URL such as http://127.0.0.1:8000")
}

fn time_to_enter(text: &str) -> Result<SignedDuration, String> {
    let range = SignedDuration::from_secs(1)..=SignedDuration::from_hours(365 * 24);
    let parsed = crate::sale_file::values::duration(range)(text);
    parsed.map_err(|objection| format!("{}; {}", objection.cause, objection.remedy))
}
