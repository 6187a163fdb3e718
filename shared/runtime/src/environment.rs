use aws_sdk_dynamodb::config::retry::RetryPartition;
use aws_types::SdkConfig;
use store::{Queue, Store};

use crate::{Clock, SettingError, Settings, Web, aws, settings};

/// All that a function has of the world. Local runs and the simulation differ from Lambda only in
/// what they put here.
#[derive(Clone)]
pub struct Environment {
    pub settings: Settings,
    pub aws: SdkConfig,
    pub clock: Clock,
    /// Stands in for every server that is not AWS. `None` is the real network.
    pub web: Option<Web>,
}

impl Environment {
    pub fn new(settings: Settings) -> Result<Self, SettingError> {
        Ok(Self { aws: aws::config(&settings)?, settings, clock: Clock::system(), web: None })
    }

    /// The same environment for work that no buyer waits on: its AWS calls may take far longer.
    #[must_use]
    pub fn patient(self) -> Self {
        Self { aws: aws::patient(self.aws), ..self }
    }

    pub fn web(&self) -> Web {
        self.web.clone().unwrap_or_else(Web::over_network)
    }

    pub fn store(&self) -> Result<Store, SettingError> {
        Ok(Store::new(
            self.dynamodb()?,
            self.settings.required(settings::LEDGER_TABLE)?,
            self.settings.required(settings::ORDERS_TABLE)?,
        ))
    }

    /// The queue whose URL is in the setting of this name.
    pub fn queue(&self, name: &'static str) -> Result<Queue, SettingError> {
        Ok(Queue::new(self.sqs()?, self.settings.required(name)?))
    }

    /// The same, if the stack has that queue.
    pub fn optional_queue(&self, name: &'static str) -> Result<Option<Queue>, SettingError> {
        self.settings.optional(name).map(|_| self.queue(name)).transpose()
    }

    pub fn dynamodb(&self) -> Result<aws_sdk_dynamodb::Client, SettingError> {
        let config =
            aws_sdk_dynamodb::config::Builder::from(&self.config_for(settings::DYNAMODB_ENDPOINT)?);
        Ok(aws_sdk_dynamodb::Client::from_conf(config.retry_partition(own_retry_budget()).build()))
    }

    pub fn sqs(&self) -> Result<aws_sdk_sqs::Client, SettingError> {
        let config = aws_sdk_sqs::config::Builder::from(&self.config_for(settings::SQS_ENDPOINT)?);
        Ok(aws_sdk_sqs::Client::from_conf(config.retry_partition(own_retry_budget()).build()))
    }

    /// The configuration for the service whose endpoint the setting of this name may override. So
    /// may `AWS_ENDPOINT_URL`, as it does for every other program that calls AWS.
    pub fn config_for(&self, endpoint: &'static str) -> Result<SdkConfig, SettingError> {
        match self
            .settings
            .optional(endpoint)
            .or_else(|| self.settings.optional("AWS_ENDPOINT_URL"))
        {
            Some(url) => Ok(self.aws.to_builder().endpoint_url(url).build()),
            None if self.settings.optional("AWS_SAM_LOCAL").is_some() => Err(SettingError::new(
                endpoint,
                "is not set, and without it `sam local` would reach the real AWS",
            )),
            None => Ok(self.aws.clone()),
        }
    }
}

/// The SDK's default budget is one for the whole process, which instances in one process would share.
fn own_retry_budget() -> RetryPartition {
    RetryPartition::custom("instance").build()
}
