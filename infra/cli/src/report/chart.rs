//! Running totals over time, as lines in a square of 100 by 100 that the page stretches.

use domain::report::Point;
use jiff::{Timestamp, tz::TimeZone};

use crate::terminal::count;

pub struct Chart {
    pub lines: Vec<Line>,
    /// The labels of the top of the vertical axis, and of the two ends of the other.
    pub top: String,
    pub from: String,
    pub to: String,
}

pub struct Line {
    pub name: String,
    /// As SVG's `polyline` takes them.
    pub points: String,
}

impl Chart {
    /// `None` if nothing has happened. It begins at `start`, unless something came earlier.
    pub fn new(series: &[(&str, &[Point])], start: Timestamp, zone: &TimeZone) -> Option<Self> {
        let all = || series.iter().flat_map(|(_, points)| *points);
        let from = all().map(|point| point.at).min()?.min(start);
        let (to, top) = (all().map(|point| point.at).max()?, all().map(|point| point.total).max()?);
        let seconds = to.duration_since(from).as_secs_f64().max(f64::MIN_POSITIVE);

        let line = |&(name, points): &(&str, &[Point])| {
            // Steps, since a slope would show things happening in the quiet between two points.
            let mut path = String::from("0,100");
            let mut height = 100.0;
            for point in points {
                let across = 100.0 * point.at.duration_since(from).as_secs_f64() / seconds;
                path += &format!(" {across:.2},{height:.2}");
                height = 100.0 - 100.0 * point.total as f64 / top as f64;
                path += &format!(" {across:.2},{height:.2}");
            }
            let total = count(points.last().map_or(0, |point| point.total));
            Line { name: format!("{name}: {total}"), points: format!("{path} 100,{height:.2}") }
        };
        let label = |time: Timestamp| {
            time.to_zoned_datetime(zone.clone()).strftime("%a %-d %b %T").to_string()
        };
        Some(Self {
            lines: series.iter().map(line).collect(),
            top: count(top),
            from: label(from),
            to: label(to),
        })
    }
}
