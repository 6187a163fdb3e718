//! The shape of every request, answer and event, each written once. The comments on their fields
//! are the descriptions in `docs/openapi.yaml`, which is generated from these types.

mod draw;
mod entry;
mod event;
pub mod openapi;
mod order;
mod payment;
mod problem;
mod status;
mod time;

pub use draw::{DrawState, PASSED_OVER_PER_PAGE, PublishedBeacon, PublishedDraw, PublishedLine};
pub use entry::{EntryRequest, EntryState, EntryView, Turn, TurnRequest};
pub use event::CloudEvent;
pub use order::{OrderRequest, OrderView, PartialRefundView, RefundView, ShopOrder};
pub use payment::{CallbackAnswer, PaymentData, RefundData};
pub use problem::ProblemDocument;
pub use status::{ItemStatus, LineStatus, Status, TranslatedText};
pub use time::ServerTime;
