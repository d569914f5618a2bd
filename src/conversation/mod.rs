//! A conversation's state, and the pure fold that builds it from events.
//!
//! ```
//! use glassbox::conversation::{Conversation, Touched};
//!
//! let event = r#"{"seq":1,"at":0,"run_id":"r","type":"user_message","content":"Hello","parent":null}"#;
//! let mut conversation = Conversation::default();
//! conversation.apply(&serde_json::from_str(event)?, &mut Touched::default());
//! assert_eq!(conversation.turns.len(), 1);
//! # Ok::<(), serde_json::Error>(())
//! ```

mod branch;
mod call;
mod fold;
mod head;
mod state;
#[cfg(all(test, feature = "ssr"))]
pub(crate) mod tests;
mod turn;

pub use call::{CLIENT_TOOL, Call, Marks, REMOTE_TOOL, UI_CARD};
pub use fold::Touched;
pub use head::{Background, Head, Queued};
pub use state::{Activity, Conversation, Listing, WINDOW};
pub use turn::{Ending, Fitted, FlowWork, Input, Notice, Origin, Part, Prose, Shown, Stage, Step, Turn};
