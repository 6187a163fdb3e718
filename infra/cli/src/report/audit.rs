//! An audit's findings.

use domain::{audit::Report, money::Currency};

use super::{document::Block, money::money_blocks};

pub fn audit_blocks(report: &Report, currency: Currency) -> Vec<Block> {
    let rows = report.items.iter().map(|item| {
        let [stock, pending, unpaid, paid] =
            [item.stock, item.pending, item.unpaid, item.paid].map(|units| units.to_string());
        [item.id.to_string(), stock, item.left.to_string(), pending, unpaid, paid]
    });
    let mut blocks =
        vec![Block::table(["item", "stock", "left", "pending", "unpaid", "paid"], rows)];
    blocks.extend(money_blocks(&report.takings, currency));
    blocks.extend(verdict(report));
    if report.in_motion {
        blocks.push(Block::Text(
            "Orders were moving meanwhile; audit again once the sale is quiet.".into(),
        ));
    }
    if report.refunds_due > 0 {
        let count = report.refunds_due;
        blocks.push(Block::Text(format!("Refunds due: {count}. See `orders export --refunds`.")));
    }
    blocks.extend(report.shared_payments.iter().map(|id| {
        Block::Text(format!("Several orders have the payment {id}. Check that each was paid for."))
    }));
    blocks
}

pub fn verdict(report: &Report) -> Vec<Block> {
    let good =
        report.ok.then(|| Block::Good(format!("It adds up. Orders checked: {}.", report.orders)));
    good.into_iter().chain(report.problems.iter().cloned().map(Block::Warning)).collect()
}
