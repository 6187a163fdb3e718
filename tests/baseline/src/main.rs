//! A Rust function with every default, which writes one record and sends one message.

use std::env;

use aws_config::BehaviorVersion;
use aws_sdk_dynamodb::types::AttributeValue;
use lambda_http::{Error, Request, service_fn, tracing};

#[tokio::main]
async fn main() -> Result<(), Error> {
    tracing::init_default_subscriber();
    let config = aws_config::load_defaults(BehaviorVersion::latest()).await;
    let (dynamodb, sqs) =
        (&aws_sdk_dynamodb::Client::new(&config), &aws_sdk_sqs::Client::new(&config));
    let (table, queue) = (&env::var("TABLE")?, &env::var("QUEUE_URL")?);
    let handler = |_: Request| async move {
        let key = AttributeValue::S("baseline".into());
        dynamodb
            .put_item()
            .table_name(table)
            .item("pk", key.clone())
            .item("sk", key)
            .send()
            .await?;
        sqs.send_message().queue_url(queue).message_body("baseline").send().await?;
        Ok::<_, Error>("done")
    };
    lambda_http::run(service_fn(handler)).await
}
