//! Config text that holds `${VARIABLES}`.

use serde::Deserialize;

use crate::outbound::VariableName;

/// Text with gaps for the environment to fill.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Template {
    /// Each variable, with the text before it.
    gaps: Vec<(String, VariableName)>,
    end: String,
}

impl Template {
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        const MEND: &str = "write a variable as ${NAME}, with only letters, digits and `_` in its name";
        let (mut gaps, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            let (name, after) = after.split_once('}').ok_or(MEND)?;
            gaps.push((before.into(), name.to_owned().try_into().map_err(|_| MEND)?));
            rest = after;
        }
        Ok(Self { gaps, end: rest.into() })
    }

    pub(crate) fn fill<E>(&self, look_up: &mut impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
        self.fill_with(|_, variable| look_up(variable))
    }

    /// Fills each gap from the text so far and the variable's name.
    pub(crate) fn fill_with<E>(&self, mut value: impl FnMut(&str, &str) -> Result<String, E>) -> Result<String, E> {
        let mut text = String::new();
        for (before, variable) in &self.gaps {
            text.push_str(before);
            let value = value(&text, &variable.0)?;
            text.push_str(&value);
        }
        Ok(text + &self.end)
    }
}

impl TryFrom<String> for Template {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.contains(char::is_control) {
            return Err("remove the line break or control character");
        }
        Self::parse(&text)
    }
}
