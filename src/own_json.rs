//! Reads JSON that Glassbox wrote.

use serde::de::DeserializeOwned;
use serde_json::Deserializer;
use serde_json::de::SliceRead;

/// With no limit on nesting. A value that was just within it on its way in is past it inside an event or a turn.
pub(crate) fn reader(json: &[u8]) -> Deserializer<SliceRead<'_>> {
    let mut reader = Deserializer::from_slice(json);
    reader.disable_recursion_limit();
    reader
}

pub(crate) fn read<T: DeserializeOwned>(json: impl AsRef<[u8]>) -> serde_json::Result<T> {
    let mut reader = reader(json.as_ref());
    let value = T::deserialize(&mut reader)?;
    reader.end().map(|()| value)
}
