//! Requests, replies and refusals, as the handlers see them.

mod origin;
mod problem;
mod proxy;
mod reply;
mod request;
mod waiting;

pub use lambda_http::http::{HeaderValue, Method, StatusCode, header};
pub use origin::Origin;
pub use problem::Problem;
pub use proxy::{ORIGIN_HEADER, TrustedProxy};
pub use reply::{Reply, cache_control};
pub use request::Request;
pub use waiting::{Holdup, waiting_page};
