fn main() -> Result<(), runtime::Error> {
    runtime::run_events::<send_webhooks::SendWebhooks>()
}
