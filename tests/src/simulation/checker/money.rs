//! The payment provider's books against the orders': every payment is kept or refunded, exactly once.

use serde_json::Value;

use super::json::{list, number, text};

/// What does not add up. Once the faults have stopped, this must soon be empty.
pub fn discrepancies(sessions: &[Value], refunds: &[Value], orders: &[Value]) -> Vec<String> {
    let mut found = Vec::new();
    for order in orders {
        let own = sessions.iter().filter(|it| it["metadata"]["flashsale_order"] == order["id"]);
        let paid: Vec<_> = own.filter(|it| it["payment_status"] == "paid").collect();
        let on_record = list(&order["refunds_due"]).iter().map(|refund| &refund["payment_id"]);
        for id in on_record.chain([&order["payment_id"]]).filter(|id| !id.is_null()) {
            if !paid.iter().any(|session| session["payment_intent"] == *id) {
                found.push(format!("a payment is invented: {id} in {order}"));
            }
        }
        if matches!(text(&order["state"]), "pending" | "unpaid") {
            found.push(format!("neither paid nor expired: {order}"));
        }
        found.extend(paid.iter().filter_map(|session| discrepancy(session, refunds, order)));
    }
    found
}

fn discrepancy(session: &Value, refunds: &[Value], order: &Value) -> Option<String> {
    let id = &session["payment_intent"];
    let sum = |all: &[Value], field: &str| {
        all.iter().filter(|it| it[field] == *id).map(|it| number(&it["amount"])).sum::<u64>()
    };
    let (amount, refunded) = (number(&session["amount_total"]), sum(refunds, "payment_intent"));
    let is_kept = order["state"] == "paid" && order["payment_id"] == *id;
    let due: Vec<_> =
        list(&order["refunds_due"]).iter().filter(|it| it["payment_id"] == *id).collect();
    let adds_up = match due[..] {
        [] => {
            is_kept
                && refunded < amount
                && refunded == sum(list(&order["partial_refunds"]), "payment_id")
        }
        [due] => {
            !is_kept && refunded == amount && refunds.iter().any(|it| it["id"] == due["refund_id"])
        }
        _ => false,
    };
    (!adds_up)
        .then(|| format!("{id} of {amount} has had {refunded} refunded, and the order is {order}"))
}
