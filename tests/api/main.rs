//! Tests that go in through HTTP, one module a topic.

mod approval;
mod attachments;
mod background;
mod backup;
mod branches;
mod browser;
mod calls;
mod catalog;
mod checking;
mod components;
mod context;
mod embedding;
mod flows;
mod harness;
mod keeping;
mod limits;
mod log;
mod manual;
mod masking;
mod metrics;
mod model;
#[cfg(feature = "postgres")]
mod nodes;
mod nul_bytes;
mod openapi;
mod policies;
mod questions;
mod queue;
mod reading;
mod recovery;
mod requirements;
mod retention;
mod safety;
mod shop;
mod steering;
mod team;
