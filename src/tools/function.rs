//! Tools made from async functions.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Tool, ToolContext, ToolError, ToolSpec};

/// Makes a tool of an async function with a typed argument.
///
/// ```
/// use glassbox::tools::{ToolContext, ToolSpec, from_fn};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Sum {
///     /// The numbers to add.
///     terms: Vec<f64>,
/// }
///
/// let add = from_fn(ToolSpec::of::<Sum>("add", "Adds numbers."), |sum: Sum, _: ToolContext| async move {
///     Ok(sum.terms.iter().sum::<f64>())
/// });
/// ```
pub fn from_fn<A, R, F>(spec: ToolSpec, function: impl Fn(A, ToolContext) -> F + Send + Sync + 'static) -> impl Tool
where
    A: DeserializeOwned + Send + 'static,
    R: Serialize,
    F: Future<Output = Result<R, ToolError>> + Send,
{
    FunctionTool { spec, function, argument: PhantomData }
}

struct FunctionTool<A, F> {
    spec: ToolSpec,
    function: F,
    argument: PhantomData<fn(A)>,
}

#[async_trait::async_trait]
impl<A, R, F, Function> Tool for FunctionTool<A, Function>
where
    A: DeserializeOwned + Send + 'static,
    R: Serialize,
    F: Future<Output = Result<R, ToolError>> + Send,
    Function: Fn(A, ToolContext) -> F + Send + Sync + 'static,
{
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<Value, ToolError> {
        let arguments = serde_json::from_value(arguments)
            .map_err(|error| ToolError::Failed(format!("The arguments are not valid: {error}.")))?;
        let result = (self.function)(arguments, context).await?;
        serde_json::to_value(result).map_err(|error| ToolError::Failed(format!("The result is not JSON: {error}.")))
    }
}
