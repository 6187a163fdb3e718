//! The AWS accounts that simulated figures are taken in.

use std::time::Duration;

use flashsale::forecast::{Forecast, Need};
use flashsale_tests::simulation::Model;

/// Default quotas and the template's defaults. Indexes lag, and clocks are a little off.
pub fn new() -> Model {
    Model { lag: Duration::from_secs(1), skew: Duration::from_millis(100), ..Model::default() }
}

/// With everything raised that `sale check` says to raise.
pub fn advised(forecast: &Forecast) -> Model {
    let raised = |needs: &[Need], name: &str| {
        let need = needs.iter().find(|need| need.name.starts_with(name)).unwrap();
        need.needed.max(need.default) as f64
    };
    Model {
        warm_write_units: raised(&forecast.parameters, "WarmWriteUnits"),
        concurrency: raised(&forecast.quotas, "Lambda") as usize,
        account_requests_per_second: raised(&forecast.quotas, "API Gateway"),
        parameters: (forecast.parameters.iter())
            .map(|need| (need.name, raised(&forecast.parameters, need.name)))
            .collect(),
        ..new()
    }
}
