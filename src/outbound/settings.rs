//! Config values that are checked as they are read, so that an error names its line.

use std::fmt::Display;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use url::Url;

/// Looks up an environment variable.
pub(crate) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A variable of this process, without the line break or byte order mark that a file leaves on it. Blank is unset.
pub(crate) fn process_environment(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim_start_matches('\u{feff}').trim().to_owned()).filter(|value| !value.is_empty())
}

/// Reads a table as `Written` and converts it. In an array, `#[serde(try_from)]` would name the first table's line.
pub(crate) fn checked_table<'de, Written, T, D>(table: D) -> Result<T, D::Error>
where
    Written: Deserialize<'de>,
    T: TryFrom<Written, Error: Display>,
    D: Deserializer<'de>,
{
    struct Checked<Written, T>(PhantomData<(Written, T)>);

    impl<'de, Written: Deserialize<'de>, T: TryFrom<Written, Error: Display>> Visitor<'de> for Checked<Written, T> {
        type Value = T;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a table")
        }

        fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<T, A::Error> {
            T::try_from(Written::deserialize(MapAccessDeserializer::new(keys))?).map_err(Error::custom)
        }
    }

    table.deserialize_map(Checked(PhantomData))
}

/// An `http` or `https` address.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct WebUrl(pub(crate) Url);

/// The name of an environment variable.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct VariableName(pub(crate) String);

/// A time limit of at most a day.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Seconds(pub(crate) Duration);

impl TryFrom<String> for WebUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or("write a whole address that starts with http:// or https://")
    }
}

/// Shows the origin alone, since the rest may hold a secret.
impl std::fmt::Debug for WebUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

impl TryFrom<String> for VariableName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let valid = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        valid.then_some(Self(name)).ok_or("write the name of an environment variable, such as API_KEY, not its value")
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let valid = seconds > 0.0 && seconds <= 86_400.0;
        valid.then(|| Self(Duration::from_secs_f64(seconds))).ok_or("write a number of seconds above 0, up to 86400")
    }
}
