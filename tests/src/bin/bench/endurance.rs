//! Whether the local stack keeps its pace through a long sale.

use flashsale_tests::process::Dev;
use futures::{StreamExt, stream};
use tokio::time::Instant;

use crate::{
    hot_item::at_their_turn,
    print,
    throughput::{AT_ONCE, open_race, until_all_are_written},
};

const ROUNDS: u32 = 103;
const ORDERS_PER_ROUND: u32 = 1000;

/// The pace at each end is the median of this many rounds.
const COMPARED: usize = 3;

pub async fn run() {
    let dev = Dev::start("--no-demo").await;
    let terms = open_race(&dev, 1_000_000).await;
    dev.site.until_state("open").await;
    let sale = dev.operator().sale(&terms.id).await.unwrap();

    let mut rates = Vec::new();
    for round in 0..ROUNDS {
        let numbers = round * ORDERS_PER_ROUND..(round + 1) * ORDERS_PER_ROUND;
        let buyers = Vec::from_iter(numbers.map(|number| at_their_turn(&dev.site, &sale, number)));
        let began = Instant::now();
        let answers = stream::iter(&buyers).map(|(buyer, url)| buyer.post(url, 1));
        let accepted =
            answers.buffer_unordered(AT_ONCE).filter(|it| std::future::ready(it.status == 202));
        let accepted = accepted.count().await;
        until_all_are_written(&dev).await;
        rates.push(accepted as f64 / began.elapsed().as_secs_f64());
    }
    let [first, last] = [&rates[..COMPARED], &rates[rates.len() - COMPARED..]].map(|rates| {
        let mut sorted = rates.to_vec();
        sorted.sort_by(f64::total_cmp);
        sorted[COMPARED / 2]
    });
    let figures = vec![
        ("at first", "", format!("{first:.0}")),
        ("after 100,000 orders", "", format!("{last:.0}")),
        ("the second against the first", ">= 0.8", format!("{:.2}", last / first)),
    ];
    print("The local stack in a long sale", &[("orders written a second", figures)]);
}
