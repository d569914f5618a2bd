//! Where a server is, once the environment has filled in its settings.

use std::collections::HashMap;
use std::path::Path;

use percent_encoding::{percent_decode_str, utf8_percent_encode};
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use super::config::{Target, Text};
use crate::child::{self, Launch};
use crate::outbound::{Environment, RESERVED, Secrets, WebUrl};
use crate::saved::expand_home;

/// A value that is written in place counts as a secret if its name ends in one of these.
const SECRET_NAMES: [&str; 6] = ["key", "token", "secret", "password", "authorization", "cookie"];

pub(super) struct Endpoint {
    pub(super) place: Place,
    pub(super) secrets: Secrets,
}

pub(super) enum Place {
    Child(Launch),
    Remote { url: Url, headers: HashMap<HeaderName, HeaderValue> },
}

struct Filler<'a> {
    environment: Environment<'a>,
    secrets: Secrets,
}

impl Endpoint {
    pub(super) fn new(target: Target, folder: &Path, environment: Environment<'_>) -> Result<Self, String> {
        let mut filler = Filler { environment, secrets: Secrets::default() };
        let place = match target {
            Target::Command { program, args, env: own, cwd } => {
                let mut env = child::inherited(environment);
                for (name, text) in own {
                    let value = filler.named(&name, &text)?;
                    env.insert(name, value);
                }
                let start = std::path::absolute(Path::new(".").join(folder)).map_err(|error| error.to_string())?;
                let folder = cwd
                    .map(|cwd| filler.text(&cwd))
                    .transpose()?
                    .map_or(start.clone(), |cwd| start.join(expand_home(cwd)));
                // Systems differ on whether a relative program starts from the parent's folder or the child's.
                let program = expand_home(filler.text(&program)?);
                let program = if program.components().count() > 1 { folder.join(program) } else { program };
                let args = args.iter().map(|text| filler.text(text)).collect::<Result<_, _>>()?;
                Place::Child(Launch { program, args, env, folder })
            }
            Target::Url { url, headers } => {
                let url = filler.url(&url)?;
                let headers = headers.iter().map(|(name, text)| filler.header(name, text));
                Place::Remote { url, headers: headers.collect::<Result<_, _>>()? }
            }
        };
        Ok(Self { place, secrets: filler.secrets })
    }
}

impl Filler<'_> {
    fn text(&mut self, text: &Text) -> Result<String, String> {
        text.0.fill(&mut |name| self.variable(name))
    }

    fn named(&mut self, name: &str, text: &Text) -> Result<String, String> {
        self.text(text).inspect(|value| self.note(name, value))
    }

    fn header(&mut self, name: &str, text: &Text) -> Result<(HeaderName, HeaderValue), String> {
        let value = HeaderValue::try_from(self.named(name, text)?);
        let mut value = value.map_err(|_| format!("remove the line break from the header `{name}`"))?;
        value.set_sensitive(true);
        let name = name.parse().map_err(|_| format!("write the header name `{name}` with letters, digits and `-`"))?;
        Ok((name, value))
    }

    fn url(&mut self, text: &Text) -> Result<Url, String> {
        let url = text.0.fill_with(|before, name| {
            let escaped = |value: String| utf8_percent_encode(&value, RESERVED).to_string();
            self.variable(name).map(|value| if before.contains('?') { escaped(value) } else { value })
        })?;
        let WebUrl(url) = url.try_into().map_err(|mend| format!("for its `url`, {mend}"))?;
        url.query_pairs().for_each(|(name, value)| self.note(&name, &value));
        self.secrets.add(&percent_decode_str(url.password().unwrap_or_default()).decode_utf8_lossy());
        Ok(url)
    }

    fn variable(&mut self, name: &str) -> Result<String, String> {
        let value = (self.environment)(name).ok_or_else(|| format!("set the environment variable {name}"))?;
        if !child::INHERITED.split_whitespace().any(|inherited| inherited == name) {
            self.hide(&value);
        }
        Ok(value)
    }

    fn note(&mut self, name: &str, value: &str) {
        if SECRET_NAMES.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending)) {
            self.hide(value);
        }
    }

    /// Masking the folder that a server works in would garble every path that it reports.
    fn hide(&mut self, value: &str) {
        let path = Path::new(value);
        if !(path.is_absolute() && path.exists()) {
            self.secrets.add(value);
        }
    }
}
