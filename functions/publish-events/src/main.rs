fn main() -> Result<(), runtime::Error> {
    runtime::run_events::<publish_events::PublishEvents>()
}
