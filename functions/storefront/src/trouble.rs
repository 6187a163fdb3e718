//! What a buyer sees in place of a page that cannot be given.

use std::time::Duration;

use askama::Template;
use domain::page::Page;
use runtime::{
    Problem,
    http::{Reply, StatusCode},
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
    reply.refreshing(Duration::ZERO)
}
