//! The tools on offer from every source.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::names::{Named, acceptable_name, name_all};
use super::{Offer, Registered, Source, Tool};
use crate::protocol::{Health, HealthState, SourceListing};

/// How long a call waits for its source to start, and closing waits for the sources to end.
const PATIENCE: (Duration, Duration) = (Duration::from_secs(20), Duration::from_secs(3));

pub(crate) struct Registry {
    stock: watch::Sender<Stock>,
    serving: TaskTracker,
    pub(super) closing: CancellationToken,
}

struct Stock {
    /// The first holds the tools that were given at the start, whose names never change.
    shelves: Vec<Shelf>,
    /// Names that the agent answers to itself.
    reserved: Vec<String>,
    named: Arc<[Named]>,
}

#[derive(Default)]
struct Shelf {
    source: String,
    health: Health,
    tools: Vec<Arc<Registered>>,
    refused: Vec<String>,
}

/// Why a tool can't be offered.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// Two tools, flows or sources share a name.
    #[error("two tools, flows or sources are named `{0}`. Rename one")]
    Duplicate(String),
    /// Providers would refuse the name.
    #[error("the name `{0}` must be 1 to 64 letters, digits, `_` or `-`, and start with a letter or `_`")]
    Name(String),
    /// Its schema doesn't compile.
    #[error("the schema of the tool `{0}` is not valid JSON Schema: {1}")]
    Schema(String, String),
}

impl Registry {
    pub(crate) fn new(tools: Vec<Box<dyn Tool>>, reserved: Vec<String>) -> Result<Arc<Self>, RegistryError> {
        let mut names = HashSet::new();
        for name in tools.iter().map(|tool| &tool.spec().name).chain(&reserved) {
            if acceptable_name(name) != *name {
                return Err(RegistryError::Name(name.clone()));
            }
            names.replace(name).map_or(Ok(()), |name| Err(RegistryError::Duplicate(name.clone())))?;
        }
        let register = |tool: Box<dyn Tool>| Registered::new(tool.spec().name.clone(), tool).map(Arc::new);
        let tools = tools.into_iter().map(register).collect::<Result<_, _>>()?;
        let health = Health { state: HealthState::Ready, ..Health::default() };
        let shelves = vec![Shelf { source: "Built in and HTTP".into(), health, tools, refused: Vec::new() }];
        let mut stock = Stock { shelves, reserved, named: Arc::default() };
        stock.name_tools();
        Ok(Arc::new(Self {
            stock: watch::Sender::new(stock),
            serving: TaskTracker::new(),
            closing: Default::default(),
        }))
    }

    /// Starts a source beside the agent.
    pub(crate) fn serve(self: &Arc<Self>, source: Box<dyn Source>) -> Result<(), RegistryError> {
        let offer = self.shelve(source.name().to_owned())?;
        self.serving.spawn(source.serve(offer));
        Ok(())
    }

    /// Starts a source for a check.
    pub(crate) fn try_out(self: &Arc<Self>, source: Box<dyn Source>) -> Result<(), RegistryError> {
        let offer = self.shelve(source.name().to_owned())?;
        self.serving.spawn(source.try_out(offer));
        Ok(())
    }

    pub(crate) async fn all_started(&self) {
        let is_over = |stock: &Stock| stock.shelves.iter().all(|shelf| shelf.health.state != HealthState::Starting);
        let _ = self.stock.subscribe().wait_for(is_over).await;
    }

    fn shelve(self: &Arc<Self>, name: String) -> Result<Offer, RegistryError> {
        if self.stock.borrow().shelves.iter().any(|shelf| shelf.source == name) {
            return Err(RegistryError::Duplicate(name));
        }
        self.stock.send_modify(|stock| stock.shelves.push(Shelf { source: name, ..Shelf::default() }));
        let shelf = self.stock.borrow().shelves.len() - 1;
        Ok(Offer { registry: self.clone(), shelf })
    }

    pub(crate) async fn close(&self) {
        self.closing.cancel();
        self.serving.close();
        let _ = tokio::time::timeout(PATIENCE.1, self.serving.wait()).await;
    }

    pub(crate) fn all(&self) -> Arc<[Named]> {
        self.stock.borrow().named.clone()
    }

    pub(crate) fn by_id(&self, id: &str) -> Option<Arc<Registered>> {
        self.stock.borrow().named.iter().find(|named| named.tool.id == id).map(|named| named.tool.clone())
    }

    pub(crate) fn by_name(&self, name: &str) -> Option<Arc<Registered>> {
        self.stock.borrow().named.iter().find(|named| named.name == name).map(|named| named.tool.clone())
    }

    /// The tool, once its source has started: an approval may come just after a restart.
    pub(crate) async fn started(&self, id: &str) -> Option<Arc<Registered>> {
        let is_its = |shelf: &Shelf| id.strip_prefix(&shelf.source).is_some_and(|rest| rest.starts_with('/'));
        let is_starting =
            |shelf: &Shelf| is_its(shelf) && shelf.health.state == HealthState::Starting && shelf.tools.is_empty();
        let mut stock = self.stock.subscribe();
        let started = async { drop(stock.wait_for(|stock| !stock.shelves.iter().any(is_starting)).await) };
        let _ = tokio::time::timeout(PATIENCE.0, started).await;
        self.by_id(id)
    }

    pub(crate) fn listings(&self) -> Vec<SourceListing> {
        let stock = self.stock.borrow();
        let mut named = stock.named.iter();
        let listing = |shelf: &Shelf| {
            let mut health = shelf.health.clone();
            health.problems.extend(shelf.refused.iter().cloned());
            let tools = named.by_ref().take(shelf.tools.len()).filter(|named| !named.tool.spec().for_flows_only);
            SourceListing { name: shelf.source.clone(), health, tools: tools.map(Named::listing).collect() }
        };
        stock.shelves.iter().map(listing).collect()
    }

    pub(super) fn stock(&self, shelf: usize, tools: Vec<Box<dyn Tool>>) {
        let source = self.stock.borrow().shelves[shelf].source.clone();
        let (mut accepted, mut refused, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
        for tool in tools {
            let id = format!("{source}/{}", tool.spec().name);
            let tool =
                if ids.insert(id.clone()) { Registered::new(id, tool) } else { Err(RegistryError::Duplicate(id)) };
            match tool {
                Ok(tool) => accepted.push(Arc::new(tool)),
                Err(error) => refused.push(error.to_string()),
            }
        }
        self.stock.send_modify(|stock| {
            (stock.shelves[shelf].tools, stock.shelves[shelf].refused) = (accepted, refused);
            stock.name_tools();
        });
    }

    pub(super) fn change_health(&self, shelf: usize, change: impl FnOnce(&mut Health)) {
        self.stock.send_modify(|stock| change(&mut stock.shelves[shelf].health));
    }
}

impl Stock {
    fn name_tools(&mut self) {
        self.named = name_all(self.shelves.iter().flat_map(|shelf| &shelf.tools), &self.reserved);
    }
}
