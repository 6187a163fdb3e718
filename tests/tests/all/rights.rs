//! The template's policies for people, against what their commands really do.

use std::{collections::BTreeSet, sync::LazyLock};

use domain::{contact::Identifier, page::Page};
use local::template::Function;
use operator::new_key;

use crate::{
    support::*,
    template::{granted, needed},
};

const THE_STACK: &str =
    "arn:AWS::Partition:cloudformation:AWS::Region:AWS::AccountId:stack/AWS::StackName/*";

/// Each as the properties of a function that had that policy alone.
static POLICIES: LazyLock<[Value; 2]> = LazyLock::new(|| {
    ["ReaderPolicy", "OperatorPolicy"].map(|id| json!({"Policies": [{"Ref": id}]}))
});

#[test]
fn a_reader_may_do_all_that_looks_and_an_operator_also_the_rest_and_neither_more() {
    let used = story(async |world| {
        let (mut terms, operator) = (draw(&[1], world.after(5)), world.operator());
        let site = open(&world, &terms).await;
        let line = in_line(wishing(&site, 0..2, 1).await).await;
        site.pay(&line[0].until_order("unpaid").await, "p").await;
        let calls = record(&world);
        let used = || -> BTreeSet<_> {
            let calls = lock(&calls);
            let to_find_the_stack = ("cloudformation:DescribeStacks".into(), THE_STACK.into());
            let own = calls.iter().filter(|call| call.caller == "operator");
            own.flat_map(needed).chain([to_find_the_stack]).collect()
        };

        let sale = operator.sale(&terms.id).await.unwrap();
        operator.store.sales(false).await.unwrap();
        operator.store.audit(&sale).await.unwrap();
        operator.figures(&sale, drop).await.unwrap();
        for who in ["p", &line[1].phone, &line[1].sub] {
            operator.case(&sale, who).await.unwrap();
        }
        let by_reader = used();

        terms.title = "Another".into();
        operator.apply(&terms, &Page::default(), &new_key()).await.unwrap();
        let blocked = [Identifier::Account(line[1].sub.clone())];
        operator.block(operator.sale(&terms.id).await.unwrap(), &blocked, drop).await.unwrap();
        operator.cancel(operator.order(&sale, "p").await.unwrap()).await.unwrap();
        operator.pause(&terms.id).await.unwrap();
        let sale = operator.end(&terms.id).await.unwrap();
        operator.check_purgeable(&sale).await.unwrap();
        operator.purge(sale, &new_key(), drop).await.unwrap();
        [by_reader, used()]
    });
    for (properties, used) in POLICIES.iter().zip(used) {
        assert_eq!(
            granted(
                &Function { name: "a person", properties, condition: None },
                &Default::default()
            ),
            used,
            "{properties}"
        );
    }
}
