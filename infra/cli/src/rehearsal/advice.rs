//! What to change, given how a rehearsal went.

use domain::terms::Admission;

use super::outcome::Winners;
use crate::{arguments::Rehearse, report::SaleReport, terminal::count};

/// `wanted` has the indexes of the items that the crowd was told to want.
pub fn advice(
    sale: &SaleReport,
    wanted: &[usize],
    winners: &Winners,
    was_cut_off: bool,
    options: &Rehearse,
) -> Vec<String> {
    let mut advice = Vec::new();
    for item in wanted.iter().map(|&index| &sale.figures.items[index]) {
        // Some three winners in ten never pay, so less than this may not sell out.
        let needed = u64::from(item.stock) * 3 / 2;
        if u64::from(item.units_wanted) < needed && item.units_paid < item.stock {
            let buyers =
                (u64::from(options.buyers) * needed).div_ceil(item.units_wanted.max(1).into());
            advice.push(format!(
                "The crowd was too small for {}: it wanted {} of its {} units, and not every winner \
                 pays. To see it sell out, raise --buyers to about {buyers}, or lower the stock.",
                item.name,
                count(item.units_wanted),
                count(item.stock),
            ));
        }
    }
    if was_cut_off {
        advice.push(format!(
            "It was cut off after {} s, and the orders that were then unpaid have expired. To see it \
             finish, raise --seconds.",
            options.seconds
        ));
    }
    let (of_crowd, of_orders) = winners.script_shares();
    if sale.admission == Admission::FirstCome && of_orders > 2.0 * of_crowd {
        advice.push(
            "Scripts beat people in this race. With admission = \"draw\", speed wins nothing."
                .into(),
        );
    }
    advice
}
