//! What lets a reader check a draw.

use api::{DrawState, PublishedBeacon};

use super::{
    document::{Block, Section},
    sale::SaleReport,
};
use crate::terminal::{count, time_in};

const NO_BEACON: &str =
    "It had no public beacon, so the record cannot prove that the shop did not steer it.";

/// `None` for a sale that has no draw.
pub fn section(sale: &SaleReport) -> Option<Section> {
    let draw = sale.draw.as_ref()?;
    let time = |time| time_in(&sale.zone, time);
    let round = draw.beacon.as_ref().and_then(|beacon| beacon.round);
    let facts = [
        ("Commitment", Some(draw.commitment.to_string())),
        ("Sealed", draw.sealed_at.map(time)),
        ("In the list", draw.entries.map(count)),
        ("List's digest", draw.digest.map(|digest| digest.to_string())),
        ("Beacon's round", round.map(|round| round.to_string())),
        ("Seed", draw.seed.map(|seed| seed.to_string())),
        ("Drawn", draw.drawn_at.map(time)),
        ("Passed over", draw.drawn_at.map(|_| count(draw.passed_over))),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let mut blocks = vec![Block::Facts(facts.collect())];
    if draw.state == DrawState::Drawn {
        blocks.extend(match draw.beacon {
            None => Some(Block::Text(NO_BEACON.into())),
            Some(PublishedBeacon { signature: None, .. }) => Some(Block::Warning(
                "It was drawn without the round that it had named, so a check of it fails.".into(),
            )),
            Some(_) => None,
        });
        let command =
            |url| Block::Text(format!("Anybody can check it: flashsale draw verify {url}"));
        blocks.extend(sale.url.as_ref().map(command));
    } else {
        blocks.push(Block::Text("It has not been drawn.".into()));
    }
    Some(Section::new(
        "The draw's proof",
        "From its public record, which fixes every place.",
        blocks,
    ))
}
