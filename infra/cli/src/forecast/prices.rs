//! What AWS bills for, at its list prices in us-east-1.

use serde::Serialize;

use super::partitions::NEW_TABLE_WRITE_UNITS;

/// Two tables, and an index on each.
const WARMED: f64 = 4.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Billable {
    pub cdn_requests: f64,
    pub cdn_function_runs: f64,
    pub gateway_requests: f64,
    pub invocations: f64,
    pub gigabyte_seconds: f64,
    pub write_units: f64,
    pub read_units: f64,
    pub sqs_requests: f64,
    /// The stack's `WarmWriteUnits`.
    pub warm_write_units: f64,
}

#[derive(Debug, Serialize)]
pub struct Cost {
    pub name: &'static str,
    pub count: u64,
    pub usd: f64,
}

impl Billable {
    pub fn costs(self) -> Vec<Cost> {
        let cost = |name, count: f64, usd_a_million: f64| Cost {
            name,
            count: count as u64,
            usd: count * usd_a_million / 1e6,
        };
        let warming = (self.warm_write_units - NEW_TABLE_WRITE_UNITS as f64).max(0.0) * WARMED;
        vec![
            cost("CloudFront requests", self.cdn_requests, 1.00),
            cost("CloudFront function runs", self.cdn_function_runs, 0.10),
            cost("API Gateway requests", self.gateway_requests, 1.00),
            cost("Lambda requests", self.invocations, 0.20),
            cost("Lambda GB-seconds", self.gigabyte_seconds, 16.67),
            cost("DynamoDB write units", self.write_units, 0.625),
            cost("DynamoDB read units", self.read_units, 0.125),
            cost("SQS requests", self.sqs_requests, 0.40),
            cost("DynamoDB write units warmed, once", warming, 650.0),
        ]
    }
}
