//! The one validator of answers, which the page and the server both run.

use super::{Button, Choice, ComponentKind, Faults, Payload, Selected, Selection, plain_text};

impl ComponentKind {
    /// Checks a payload against what was offered, and gives its normal form: trimmed text without control
    /// characters, numbers as JSON numbers and dates as `YYYY-MM-DD`. A normal form is accepted unchanged.
    pub fn accept(&self, payload: Payload) -> Result<Payload, Faults> {
        if let Some(fallback) = self.fallback() {
            return fallback.accept(payload);
        }
        match (self, &payload) {
            (Self::Selection(selection), Payload::Select { selected_id }) => selection
                .accept(selected_id)
                .map(|selected_id| Payload::Select { selected_id })
                .map_err(|message| Faults::one("selectedId", message)),
            (Self::Form(form), Payload::Submit { form_data }) => {
                Ok(Payload::Submit { form_data: form.accept(form_data)? })
            }
            (Self::Form(_), Payload::Cancel) | (Self::Confirmation(_), Payload::Confirm { .. }) => Ok(payload),
            (Self::Card(_) | Self::ActionButtons(_), Payload::Click { action_id }) => match self.button(action_id) {
                Some(_) => Ok(payload),
                None => Err(Faults::one("actionId", "Press one of the buttons offered.")),
            },
            (Self::Table(table), Payload::RowSelect { row_index }) if table.selectable => {
                if *row_index < table.rows.len() { Ok(payload) } else { Err(no_such_row()) }
            }
            _ => Err(self.wrong_payload()),
        }
    }

    /// The accepted payload for an HTML form post from this component's view. Other names in the post are ignored.
    pub fn payload_from_form(&self, fields: &[(String, String)]) -> Result<Payload, Faults> {
        if let Some(fallback) = self.fallback() {
            return fallback.payload_from_form(fields);
        }
        let all =
            |name: &'static str| fields.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.clone());
        let first = |name| all(name).next().unwrap_or_default();
        self.accept(match self {
            Self::Selection(_) => Payload::Select { selected_id: Selected::Many(all("selectedId").collect()) },
            Self::Form(_) if all("cancel").next().is_some() => Payload::Cancel,
            Self::Form(form) => Payload::Submit {
                form_data: form.fields.iter().map(|field| (field.name.clone(), field.posted(fields))).collect(),
            },
            Self::Confirmation(_) => {
                Payload::Confirm { confirmed: first("confirmed").parse().map_err(|_| self.wrong_payload())? }
            }
            Self::Table(_) => Payload::RowSelect { row_index: first("rowIndex").parse().map_err(|_| no_such_row())? },
            _ => Payload::click(first("actionId")),
        })
    }

    /// A short line for what the person did, such as "Functional", "Confirmed" or "Submitted New requirement".
    pub fn describe(&self, payload: &Payload) -> String {
        if let Some(fallback) = self.fallback() {
            return fallback.describe(payload);
        }
        let named = |label: &Option<String>, usual: &str| label.as_deref().unwrap_or(usual).to_owned();
        match (self, payload) {
            (Self::Selection(selection), Payload::Select { selected_id }) => {
                let chosen = selection.options.iter().filter(|option| selected_id.ids().contains(&option.id));
                chosen.map(|option| option.label.as_str()).collect::<Vec<_>>().join(", ")
            }
            (Self::Form(form), Payload::Submit { .. }) => format!("Submitted {}", form.title),
            (Self::Form(form), Payload::Cancel) => named(&form.cancel_label, "Cancelled"),
            (Self::Confirmation(it), Payload::Confirm { confirmed: true }) => named(&it.confirm_label, "Confirmed"),
            (Self::Confirmation(it), Payload::Confirm { confirmed: false }) => named(&it.cancel_label, "Cancelled"),
            (_, Payload::Click { action_id }) => self.button(action_id).map_or(action_id, |it| &it.label).clone(),
            (Self::Table(table), Payload::RowSelect { row_index }) => {
                let mut cells = table.rows.get(*row_index).into_iter().flatten().map(plain_text);
                match cells.find(|cell| !cell.is_empty()) {
                    Some(cell) => cell.chars().take(80).collect(),
                    None => format!("Row {}", row_index.saturating_add(1)),
                }
            }
            _ => "Answered".into(),
        }
    }

    fn button(&self, id: &str) -> Option<&Button> {
        let buttons = match self {
            Self::Card(card) => &card.actions,
            Self::ActionButtons(group) => &group.buttons,
            _ => return None,
        };
        buttons.iter().find(|button| button.id == id)
    }

    fn wrong_payload(&self) -> Faults {
        let takes = match self {
            _ if !self.is_interactive() => "no answer",
            Self::Selection(_) => "a `select` payload",
            Self::Form(_) => "a `submit` or `cancel` payload",
            Self::Confirmation(_) => "a `confirm` payload",
            Self::Table(_) => "a `row_select` payload",
            _ => "a `click` payload",
        };
        Faults::one("payload", format!("This {} takes {takes}.", self.type_name()))
    }
}

impl Selection {
    fn accept(&self, selected: &Selected) -> Result<Selected, String> {
        let ids = chosen(&self.options, selected.ids())?;
        match (&ids[..], self.allow_multiple) {
            ([], true) => Err("Choose at least one option.".into()),
            (_, true) => Ok(Selected::Many(ids)),
            ([id], false) => Ok(Selected::One(id.clone())),
            (_, false) => Err("Choose one option.".into()),
        }
    }
}

/// `ids` once each and in the order offered, if all of them can be chosen.
pub(super) fn chosen(options: &[Choice], ids: &[String]) -> Result<Vec<String>, String> {
    for id in ids {
        match options.iter().find(|option| option.id == *id) {
            None => return Err("Choose from the options offered.".into()),
            Some(option) if option.disabled => return Err(format!("{} is not available.", option.label)),
            Some(_) => {}
        }
    }
    Ok(options.iter().map(|option| &option.id).filter(|id| ids.contains(id)).cloned().collect())
}

fn no_such_row() -> Faults {
    Faults::one("rowIndex", "Choose one of the table's rows.")
}
