//! A tool in the registry: its schemas, compiled, and the way that every call of it runs.

use std::sync::Arc;

use jsonschema::Validator;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use super::policy::{Cache, CallKey, Executions, retrying};
use super::{Question, RegistryError, Report, Tool, ToolContext, ToolError, ToolSpec};

pub(crate) struct Registered {
    /// Names it for good, whichever other tools there are: its name, after its source's if it has one.
    pub(crate) id: String,
    /// The arguments' schema, which every request to a model shares.
    pub(crate) parameters: Arc<Value>,
    tool: Box<dyn Tool>,
    arguments: Validator,
    output: Option<Validator>,
    executions: Executions<End>,
    cache: Option<Cache>,
}

/// How a call ended.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Outcome {
    Success {
        result: Arc<Value>,
        /// Set if the result is an earlier call's.
        stored: Option<Stored>,
    },
    Asks(Box<Question>),
    Failed(String),
    TimedOut,
    /// It broke off at a point where it may already have taken effect.
    Broken(String),
}

/// Why a call got an earlier call's result, and how old that is.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stored {
    pub(crate) age: std::time::Duration,
    /// The failure that it stands in for, if it isn't simply fresh from the cache.
    pub(crate) failure: Option<String>,
}

/// How an execution ended.
#[derive(Clone)]
struct End {
    outcome: Outcome,
    /// The failure, if it says that the tool is down and not that the call is wrong.
    outage: Option<String>,
}

impl Registered {
    pub(super) fn new(id: String, tool: Box<dyn Tool>) -> Result<Self, RegistryError> {
        let spec = tool.spec();
        let compile = |schema: &Value| {
            jsonschema::validator_for(schema).map_err(|error| RegistryError::Schema(id.clone(), error.to_string()))
        };
        let (arguments, output) = (compile(&spec.parameters)?, spec.output.as_ref().map(compile).transpose()?);
        let (parameters, cache) = (Arc::new(spec.parameters.clone()), spec.cache_for.map(Cache::new));
        Ok(Self { id, parameters, tool, arguments, output, executions: Executions::default(), cache })
    }

    pub(crate) fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    pub(crate) async fn withdraw(&self, state: Value) {
        self.tool.withdraw(state).await;
    }

    /// Says what is wrong with the arguments, in words that a model can act on.
    pub(crate) fn check(&self, arguments: &Value) -> Result<(), String> {
        if !arguments.is_object() {
            return Err("The arguments are not a valid JSON object.".into());
        }
        faults(&self.arguments, arguments).map_err(|faults| format!("The arguments are not valid: {faults}."))
    }

    /// Runs a call under the tool's policies. Dropping the future cancels the call.
    pub(crate) async fn run(self: Arc<Self>, arguments: Value, context: ToolContext) -> Outcome {
        // An answer or a tab belongs to one call, so neither its execution nor its result is any other's.
        if !self.spec().safe_to_repeat || self.spec().in_browser || context.answer().is_some() {
            return self.execute(arguments, context).await.outcome;
        }
        let key = CallKey::new(context.user(), &arguments);
        if let Some(fresh) = self.cache.as_ref().and_then(|cache| cache.fresh(key, &context)) {
            return fresh;
        }
        let share = self.executions.join(key, &context, |shared| self.clone().execute(arguments.clone(), shared)).await;
        let End { outcome, outage } = share.end;
        match (&outcome, &self.cache) {
            (Outcome::Asks(_), _) if !share.is_first => self.execute(arguments, context).await.outcome,
            (Outcome::Success { result, .. }, Some(cache)) => {
                cache.keep(key, result.clone(), share.files);
                outcome
            }
            (_, Some(cache)) => outage.and_then(|failure| cache.stand_in(key, failure, &context)).unwrap_or(outcome),
            (_, None) => outcome,
        }
    }

    /// Runs the tool in a task of its own, so that a panic or a long computation takes nothing else with it.
    async fn execute(self: Arc<Self>, arguments: Value, context: ToolContext) -> End {
        let over = context.cancellation().child_token();
        let _over = over.clone().drop_guard();
        let ToolSpec { timeout, progress_resets_timeout, safe_to_repeat, .. } = *self.spec();
        let (outer, progressed) = (context.clone(), Arc::new(Notify::new()));
        let noted = progressed.clone();
        let context = context.rewired(over, move |report| {
            if progress_resets_timeout && matches!(report, Report::Status { .. } | Report::Preview { .. }) {
                noted.notify_one();
            }
            outer.report(report);
        });
        let mut call = AbortOnDropHandle::new(tokio::spawn(async move {
            let ended = if safe_to_repeat {
                retrying(&*self.tool, arguments, context).await
            } else {
                self.tool.call(arguments, context).await
            };
            self.judge(ended)
        }));
        loop {
            tokio::select! {
                biased;
                end = &mut call => return end.unwrap_or_else(|_| Outcome::Broken("The tool crashed.".into()).into()),
                () = progressed.notified() => {}
                () = tokio::time::sleep(timeout) => {
                    return End { outcome: Outcome::TimedOut, outage: Some(format!("No result within {timeout:?}.")) };
                }
            }
        }
    }

    fn judge(&self, ended: Result<Value, ToolError>) -> End {
        match ended {
            Ok(result) => match self.output.as_ref().map_or(Ok(()), |schema| faults(schema, &result)) {
                Ok(()) => Outcome::Success { result: Arc::new(result), stored: None }.into(),
                Err(faults) if self.spec().safe_to_repeat => {
                    Outcome::Failed(format!("The tool's result is not valid: {faults}.")).into()
                }
                // A plain failure would read as "not done", and invite doing it twice.
                Err(faults) => Outcome::Broken(format!("The tool ran, but its result is not valid: {faults}.")).into(),
            },
            Err(ToolError::Asks(question)) => Outcome::Asks(question).into(),
            Err(ToolError::Failed(message)) => Outcome::Failed(message).into(),
            Err(ToolError::Unavailable(why)) => End { outcome: Outcome::Failed(why.clone()), outage: Some(why) },
            Err(ToolError::Lost(why)) => End { outcome: Outcome::Broken(why.clone()), outage: Some(why) },
        }
    }
}

impl From<Outcome> for End {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, outage: None }
    }
}

/// The first few ways in which a value misses a schema. They never quote the value, which may be a secret.
pub(super) fn faults(schema: &Validator, value: &Value) -> Result<(), String> {
    let describe = |error: jsonschema::ValidationError| match error.instance_path().as_str() {
        "" => error.masked_with("the value").to_string(),
        path => format!("{path}: {}", error.masked_with("the value")),
    };
    let faults: Vec<_> = schema.iter_errors(value).take(5).map(describe).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
}

/// A call's arguments from the text that a model wrote. Text that isn't JSON is kept, as a string.
pub(crate) fn read_arguments(text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(Value::Null) => json!({}),
        // Some models encode the object twice.
        Ok(Value::String(inner)) => read_arguments(&inner),
        Ok(arguments) => arguments,
        Err(_) if text.trim().is_empty() => json!({}),
        Err(_) => Value::String(text.to_owned()),
    }
}
