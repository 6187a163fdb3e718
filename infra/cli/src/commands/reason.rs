//! One sentence for each outcome, which support can read out to the buyer.

use domain::{
    audit::PaymentBalance,
    ids::ItemId,
    money::with_code,
    order::{Order, OrderState},
    participation::{Outcome, Participation},
    refund::RefundReason,
    sale::{Phase, Sale},
};
use jiff::Timestamp;
use operator::{Case, LineReach};

use crate::terminal::{count, zone_of};

pub fn reason(sale: &Sale, case: &Case, now: Timestamp) -> String {
    let words = Words { sale, phase: sale.phase(now) };
    match (&case.order, &case.entrant) {
        (Some(order), _) => format!("{}{}.", words.of_order(order), refunds(order)),
        (None, Some(entrant)) => format!("{}.", words.of_entry(entrant, case)),
        (None, None) => without_entry(case).into(),
    }
}

/// A block's cause is left out, as on the buyer's page: it would tell a reseller what to change.
fn without_entry(case: &Case) -> &'static str {
    match (case.outcome, case.exclusion) {
        (Outcome::NoOrder, _) => "You entered, but have no order.",
        (_, Some(Outcome::Blocked)) => {
            "You have no entry, and the shop has excluded you from this sale."
        }
        (_, Some(_)) => {
            "You have no entry, and this sale is closed to you as a winner of an earlier one."
        }
        (_, None) => "We have no entry for this sale under those details.",
    }
}

struct Words<'a> {
    sale: &'a Sale,
    phase: Phase,
}

impl Words<'_> {
    fn of_order(&self, order: &Order) -> String {
        let verb = if order.place.is_some() { "won" } else { "got an order for" };
        let got = format!("You {verb} {} × {}", order.quantity(), self.name(&order.item));
        let amount = with_code(order.amount, order.currency.code());
        let [pay_by, paid_at] = [order.pay_by, order.paid_at]
            .map(|time| time.map(|time| self.time(time)).unwrap_or_default());
        match order.state {
            OrderState::Pending => format!("{got}, and can pay for it in a moment"),
            OrderState::Unpaid if self.sale.paused => {
                format!(
                    "{got}, which is kept for you while the sale is paused, and you will then have the full time to pay {amount}"
                )
            }
            OrderState::Unpaid => format!("{got}, and have until {pay_by} to pay {amount}"),
            OrderState::Paid => format!("{got}, and paid {amount} on {paid_at}"),
            OrderState::Expired => {
                format!("{got}, but the order expired, since it had not been paid by {pay_by}")
            }
            OrderState::Cancelled if order.paid_at.is_some() => {
                format!("{got} and paid on {paid_at}, but the shop has since cancelled the order")
            }
            OrderState::Cancelled => {
                format!("{got}, but the order was cancelled before it was paid")
            }
        }
    }

    fn of_entry(&self, entrant: &Participation, case: &Case) -> String {
        let entry = &entrant.entry;
        let item = entry.wish.as_ref().map_or("", |wish| self.name(&wish.item));
        let entered = format!("You entered on {}", self.time(entry.entered_at));
        let has_ended = self.phase == Phase::Ended;
        let rest = match case.outcome {
            Outcome::Waiting | Outcome::NotReached => {
                return self.of_place(item, entrant.place.unwrap_or(0), case.line);
            }
            Outcome::Latecomer => return self.of_latecomer(item, entrant),
            Outcome::AwaitingDraw => &format!(" for {item}, and the draw has yet to be made"),
            Outcome::NotDrawn => ", but the sale was ended before its draw, so nobody won",
            Outcome::NoOrder if has_ended => {
                ", but this sale was first come, first served, and no order of yours was accepted before it ended"
            }
            Outcome::NoOrder => {
                ", but this sale is first come, first served, and no order of yours has been accepted yet"
            }
            Outcome::PassedOver => {
                ", but were excluded from the sale when the line reached you, and so lost your place"
            }
            Outcome::LeftOut => {
                ", but are not in the draw, since when its list was sealed your entry was excluded or its wish had not reached us"
            }
            Outcome::ItemRemoved => {
                &format!(" for {item}, but that item was then taken out of the sale")
            }
            Outcome::NoWish => ", but chose no item, and so stood in no line",
            Outcome::Withdrawn => ", but then withdrew your entry",
            Outcome::Blocked => ", but the shop has excluded you from this sale",
            Outcome::EarlierWinner => {
                ", but this sale is closed to you as a winner of an earlier one"
            }
            Outcome::Pending
            | Outcome::Unpaid
            | Outcome::Paid
            | Outcome::Expired
            | Outcome::Cancelled
            | Outcome::NeverEntered => "",
        };
        entered + rest
    }

    /// People count from 1.
    fn of_place(&self, item: &str, place: u32, line: Option<LineReach>) -> String {
        let LineReach { length, reached } = line.unwrap_or_default();
        let drawn = format!(
            "The draw made you number {} of {} in line for {item}",
            count(place + 1),
            count(length)
        );
        match (self.phase, count(reached)) {
            (Phase::Ended, _) if reached == 0 => {
                format!("{drawn}, but the sale ended before the line was served")
            }
            (Phase::Ended, last) => format!(
                "{drawn}, and by the end of the sale the line had got only to number {last}"
            ),
            _ if reached == 0 => format!("{drawn}, and the line has yet to be served"),
            (_, last) => format!(
                "{drawn}; the line has got to number {last}, and moves on whenever an order lapses"
            ),
        }
    }

    fn of_latecomer(&self, item: &str, entrant: &Participation) -> String {
        let joined =
            self.time(entrant.arrival().map_or(entrant.entry.entered_at, |arrival| arrival.time));
        let cause = if entrant.is_listed {
            "having given up or lost your place in the draw"
        } else {
            "too late for the draw"
        };
        let result = if self.phase == Phase::Ended {
            "and the sale ended before it reached you"
        } else {
            "and it has not reached you yet"
        };
        format!("You joined the back of the line for {item} on {joined}, {cause}, {result}")
    }

    fn name<'a>(&'a self, item: &'a ItemId) -> &'a str {
        let terms = &self.sale.terms;
        terms.item_index(item).map_or(item.as_str(), |index| &terms.items[index].name)
    }

    /// To the second, since a latecomer may have missed the draw by less than a minute.
    fn time(&self, time: Timestamp) -> String {
        time.to_zoned_datetime(zone_of(&self.sale.terms)).strftime("%-d %B at %T (%Q)").to_string()
    }
}

fn refunds(order: &Order) -> String {
    let mut clauses = String::new();
    for PaymentBalance { payment_id, currency, money } in PaymentBalance::all_of(order) {
        let source = match order.refund_of(payment_id).map(|refund| refund.reason) {
            Some(RefundReason::TooLate) => "from a payment that came too late",
            Some(RefundReason::AlreadyPaid) => "from a further payment",
            Some(RefundReason::WrongAmount) => "from a payment of the wrong amount",
            Some(RefundReason::Cancelled) | None => "of what you paid",
        };
        for (amount, state) in
            [(money.refunded, "has been refunded"), (money.refunds_due, "is still to be refunded")]
        {
            if amount > 0 {
                clauses += &format!("; {} {source} {state}", with_code(amount, &currency));
            }
        }
    }
    clauses
}
