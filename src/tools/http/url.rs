//! A tool's URL, whose `{placeholders}` a model fills. No value can reach beyond its path segment or query value.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use crate::outbound::{RESERVED, WebUrl};
use crate::tools::template::Template;

const BRACES: &AsciiSet = &CONTROLS.add(b'{').add(b'}');

/// The `url` setting.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct UrlTemplate {
    template: Template,
    pub(super) placeholders: Vec<String>,
}

/// A URL with its variables filled in, and its placeholders still open.
pub(super) struct Address {
    /// All that comes before the first placeholder.
    pub(super) start: Url,
    path: Vec<Piece>,
    /// Each `name=value` of the query.
    query: Vec<Vec<Piece>>,
    query_names: Vec<String>,
}

enum Piece {
    Text(String),
    Placeholder(String),
}

impl UrlTemplate {
    /// A variable before the query may span several parts, such as a whole base URL. In the query it is one value.
    pub(super) fn fill<E>(&self, look_up: &mut impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
        self.template.fill_with(|before, variable| {
            Ok(utf8_percent_encode(&look_up(variable)?, if before.contains('?') { RESERVED } else { BRACES })
                .to_string())
        })
    }
}

impl TryFrom<String> for UrlTemplate {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let template = Template::try_from(text)?;
        let sample = template.fill_with(|before, _| Ok(if before.is_empty() { "http://host" } else { "1" }.into()));
        let placeholders = sample.and_then(Address::new)?.placeholders().map(Into::into).collect();
        Ok(Self { template, placeholders })
    }
}

impl Address {
    pub(super) fn new(text: String) -> Result<Self, &'static str> {
        if text.contains('#') {
            return Err("remove the # and what follows it, which is never sent, or write it as %23");
        }
        let (path, query) = text.split_once('?').unwrap_or((&text, ""));
        let fixed = path.split('{').next().unwrap_or_default();
        let path_has_begun =
            fixed.split_once("://").is_some_and(|(_, rest)| rest.trim_start_matches(['/', '\\']).contains('/'));
        if fixed != path && !path_has_begun {
            return Err("a {placeholder} can't choose the server: move it into the path or the query");
        }
        let WebUrl(start) = WebUrl::try_from(fixed.to_owned())?;
        let pairs = query.split('&').filter(|pair| !pair.is_empty());
        if pairs.clone().any(|pair| pair.split('=').next().is_some_and(|name| name.contains('{'))) {
            return Err("a {placeholder} can't name a query parameter: write name={placeholder}");
        }
        Ok(Self {
            start,
            path: pieces(path)?,
            query: pairs.map(pieces).collect::<Result<_, _>>()?,
            query_names: form_urlencoded::parse(query.as_bytes()).map(|(name, _)| plain_name(&name)).collect(),
        })
    }

    /// Fills the placeholders, and removes their arguments. A query parameter whose argument is absent is left out.
    pub(super) fn take_from(&self, arguments: &mut Map<String, Value>) -> Result<Url, String> {
        let value = |name: &str| arguments.get(name).and_then(spelled);
        for name in self.path.iter().filter_map(Piece::placeholder) {
            let value =
                value(name).filter(|value| !value.is_empty()).ok_or_else(|| format!("Give a value for `{name}`."))?;
            // URLs resolve dots even when they are escaped, and some servers unescape slashes first.
            if value.split(['/', '\\']).any(|step| matches!(step.split(';').next(), Some("." | ".."))) {
                return Err(format!("`{name}` can't be, or pass through, \".\" or \"..\"."));
            }
        }
        let join = |pieces: &Vec<Piece>| -> Option<String> {
            let text = |piece: &Piece| match piece {
                Piece::Text(text) => Some(text.clone()),
                Piece::Placeholder(name) => Some(utf8_percent_encode(&value(name)?, RESERVED).to_string()),
            };
            pieces.iter().map(text).collect()
        };
        let mut url =
            join(&self.path).and_then(|path| Url::parse(&path).ok()).ok_or("The arguments don't make a valid URL.")?;
        let query = self.query.iter().filter_map(join).collect::<Vec<_>>().join("&");
        url.set_query((!query.is_empty()).then_some(&query));
        arguments.retain(|name, _| self.placeholders().all(|placeholder| placeholder != name));
        Ok(url)
    }

    /// Adds arguments to the query. A list repeats its name.
    pub(super) fn add_query(&self, url: &mut Url, arguments: &Map<String, Value>) -> Result<(), String> {
        for (name, value) in arguments {
            let plain = plain_name(name);
            let covers = |outer: &str, inner: &str| {
                inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
            };
            if self.query_names.iter().any(|fixed| covers(fixed, &plain) || covers(&plain, fixed)) {
                return Err(format!("`{name}` is fixed for this tool. Leave it out."));
            }
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            for item in items.iter().filter_map(spelled) {
                url.query_pairs_mut().append_pair(name, &item);
            }
        }
        Ok(())
    }

    fn placeholders(&self) -> impl Iterator<Item = &str> {
        self.path.iter().chain(self.query.iter().flatten()).filter_map(Piece::placeholder)
    }
}

impl Piece {
    fn placeholder(&self) -> Option<&str> {
        if let Self::Placeholder(name) = self { Some(name) } else { None }
    }
}

fn pieces(mut text: &str) -> Result<Vec<Piece>, &'static str> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once('{') {
        let (name, after) = after.split_once('}').ok_or("close the placeholder with }, or write a plain { as %7B")?;
        pieces.extend([Piece::Text(before.into()), Piece::Placeholder(name.into())]);
        text = after;
    }
    pieces.push(Piece::Text(text.into()));
    Ok(pieces)
}

fn spelled(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.into()),
        other => Some(other.to_string().into()),
    }
}

/// A parameter's name as lenient servers read it, for whom `User.Id` is `user_id`.
fn plain_name(name: &str) -> String {
    name.trim().to_lowercase().replace(['.', ' '], "_")
}
