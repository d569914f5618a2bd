//! The names that tools go by, which must differ from each other and suit every provider.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::Registered;
use crate::protocol::ToolListing;

const LONGEST_NAME: usize = 64;

/// A tool under the name that models and `/` call it by.
#[derive(Clone)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) tool: Arc<Registered>,
}

impl Named {
    pub(crate) fn listing(&self) -> ToolListing {
        let spec = self.tool.spec();
        ToolListing {
            id: self.tool.id.clone(),
            name: self.name.clone(),
            title: spec.title.clone(),
            description: spec.description.clone(),
            needs_approval: spec.needs_approval,
        }
    }
}

/// The nearest name that every provider takes.
pub(crate) fn acceptable_name(name: &str) -> String {
    let start = name.chars().next().is_none_or(|c| c.is_ascii_digit() || c == '-').then_some('_');
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    start.into_iter().chain(name.chars().map(allowed)).take(LONGEST_NAME).collect()
}

/// A source's tool keeps its own name if no other has it, and otherwise takes its source's in front.
pub(super) fn name_all<'a>(
    tools: impl Iterator<Item = &'a Arc<Registered>> + Clone,
    reserved: &[String],
) -> Arc<[Named]> {
    let mut uses = HashMap::<String, usize>::new();
    for name in tools.clone().map(|tool| &tool.spec().name).chain(reserved) {
        *uses.entry(acceptable_name(name)).or_default() += 1;
    }
    let mut taken: HashSet<_> = uses.keys().cloned().collect();
    let name = |tool: &Arc<Registered>| {
        let (own, long) = (acceptable_name(&tool.spec().name), acceptable_name(&tool.id));
        let name = if tool.id == own || uses[&own] == 1 {
            own
        } else if taken.insert(long.clone()) {
            long
        } else {
            format!("{long:.55}_{}", hex::encode(&Sha256::digest(&tool.id)[..4]))
        };
        Named { name, tool: tool.clone() }
    };
    tools.map(name).collect()
}
