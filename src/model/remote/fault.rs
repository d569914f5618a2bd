//! What can go wrong with an attempt, whether another may help, and how to say so.

use std::time::Duration;

use super::report::Report;
use super::{Endpoint, KeySource};
use crate::model::ModelError;
use crate::outbound::{NetworkError, unreachable};

#[derive(Debug)]
pub(crate) enum Fault {
    Network(NetworkError),
    Reported(Report),
    Stalled(Duration),
    /// The server gave up, with this finish reason.
    Abandoned(String),
    /// The body ended with neither a finish reason nor `[DONE]`.
    Unfinished,
    Garbled,
    /// The body is not in this format at all.
    Foreign,
    TooLarge,
}

impl From<NetworkError> for Fault {
    fn from(error: NetworkError) -> Self {
        Self::Network(error)
    }
}

impl Fault {
    pub(crate) fn explain(self, endpoint: &Endpoint) -> ModelError {
        let passing = |message| ModelError::Passing { message, retry_after: None };
        let server = endpoint.base.origin().ascii_serialization();
        let address = endpoint.address_setting();
        match self {
            Self::Reported(report) => report.explain(endpoint),
            Self::Network(NetworkError::Unreachable(cause)) => {
                passing(unreachable("the model", &server, &cause, address))
            }
            Self::Network(NetworkError::Lost(cause)) => {
                passing(format!("The connection to the model was lost: {cause}."))
            }
            Self::Unfinished => passing("The connection to the model was lost before its reply ended.".into()),
            Self::Garbled => passing("Part of the model's reply could not be read.".into()),
            Self::Stalled(wait) if endpoint.key_source == KeySource::Page => {
                passing(format!("The model sent nothing for {} s.", wait.as_secs()))
            }
            Self::Stalled(wait) => passing(format!(
                "The model sent nothing for {} s. If it needs longer, raise `stall_timeout_seconds`.",
                wait.as_secs_f32()
            )),
            Self::Abandoned(reason) => {
                passing(format!("The model's server gave up on the reply ({}).", endpoint.secrets.quote(&reason)))
            }
            Self::Foreign => ModelError::Lasting(format!(
                "{server} sent a page or other text, not a model's reply. Check {address}: it often ends in /v1."
            )),
            Self::TooLarge => ModelError::Lasting("The model's reply grew too large, so it was stopped.".into()),
        }
    }
}
