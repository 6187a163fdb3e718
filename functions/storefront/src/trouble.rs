//! What a buyer sees in place of a page that cannot be given.

use askama::Template;
use domain::page::Page;
use runtime::{
    Problem,
    http::{Reply, StatusCode, header},
    metrics::Metric,
};

use crate::{assets::Assets, shell::Shell};

#[derive(Template)]
#[template(path = "trouble.html")]
struct Trouble<'a> {
    shell: &'a Shell,
    is_unknown: bool,
}

pub fn reply(problem: &Problem, assets: &Assets) -> Reply {
    let shell = &Shell::plain(assets, &Page::default());
    let is_unknown = problem.status() == StatusCode::NOT_FOUND;
    let reply = shell.finish(&Trouble { shell, is_unknown }, None).reply(problem.status());
    if is_unknown {
        return reply;
    }
    Metric::Shed.add(1);
    // A crowd that was turned away together must not come back in step.
    let seconds = fastrand::u32(3..=8);
    reply.header(header::RETRY_AFTER, seconds.into()).header(header::REFRESH, seconds.into())
}
