//! Component types that another app adds.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::{Component, ComponentKind, UnknownComponent};

/// A component type of your own. Both the server and the page compile it, and [`Views`](crate::ui::Views) draws it.
///
/// It travels as `{"type": TYPE, "data": …, "fallback": …}`, and converts into a [`Component`] as the others do.
///
/// ```
/// use glassbox::protocol::{Choice, ComponentKind, CustomComponent, Payload, Selection};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Seats {
///     free: Vec<String>,
/// }
///
/// impl CustomComponent for Seats {
///     const TYPE: &str = "seats";
///
///     fn fallback(&self) -> ComponentKind {
///         Selection::new("Choose a seat", self.free.iter().map(|seat| Choice::new(seat, seat))).into()
///     }
/// }
///
/// let question = ComponentKind::from(Seats { free: vec!["1A".into(), "4C".into()] });
/// assert!(question.accept(Payload::select("4C")).is_ok());
/// assert!(question.accept(Payload::select("9F")).is_err());
/// ```
pub trait CustomComponent: Serialize + DeserializeOwned + 'static {
    /// Its `type`, which must be no built-in one's.
    const TYPE: &str;

    /// The built-in component that says the same. It decides which answers are taken, and a client that doesn't know
    /// this type shows it instead.
    fn fallback(&self) -> ComponentKind;
}

impl<T: CustomComponent> From<T> for ComponentKind {
    fn from(custom: T) -> Self {
        // Data that isn't JSON leaves the fallback on show.
        let data = serde_json::to_value(&custom).unwrap_or_default();
        let fields = Map::from_iter([("data".into(), data), ("fallback".into(), json!(custom.fallback()))]);
        Self::Unknown(UnknownComponent { name: T::TYPE.into(), fields })
    }
}

impl<T: CustomComponent> From<T> for Component {
    fn from(custom: T) -> Self {
        Self::new(custom)
    }
}

impl ComponentKind {
    /// The built-in component that a [`CustomComponent`] stands for.
    pub fn fallback(&self) -> Option<Self> {
        const BUILT_IN: [&str; 9] =
            ["text", "selection", "form", "confirmation", "card", "steps", "table", "action_buttons", "chart"];
        let Self::Unknown(UnknownComponent { name, fields }) = self else { return None };
        let fallback = fields.get("fallback").filter(|_| !BUILT_IN.contains(&name.as_str()))?;
        Some(Component::from(fallback.clone()).kind).filter(|kind| !matches!(kind, Self::Unknown(_)))
    }

    /// The content of a `T`, if it is one.
    pub fn custom<T: CustomComponent>(&self) -> Option<T> {
        match self {
            Self::Unknown(unknown) if unknown.name == T::TYPE => {
                Deserialize::deserialize(unknown.fields.get("data")?).ok()
            }
            _ => None,
        }
    }
}
