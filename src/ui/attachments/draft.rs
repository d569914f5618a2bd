//! The files of a message that hasn't been sent.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::upload::{Picked, upload};
use crate::protocol::{Attachment, MAX_ATTACHMENTS, MAX_UPLOAD, Problem};
use crate::ui::browser::{recall, remember};
use crate::ui::live::Live;
use crate::ui::transport;

#[derive(Clone, Copy)]
pub(in crate::ui) struct Draft {
    live: Live,
    /// Where the draft's text is kept across reloads.
    key: Callback<(), String>,
    pub(super) files: RwSignal<Vec<Attachment>>,
    pub(super) uploads: RwSignal<Vec<Upload>>,
    started: StoredValue<u32>,
}

#[derive(Clone)]
pub(super) struct Upload {
    pub(super) number: u32,
    pub(super) name: String,
    pub(super) percent: u8,
}

impl Draft {
    pub(in crate::ui) fn new(live: Live, key: Callback<(), String>) -> Self {
        let draft =
            Self { live, key, files: RwSignal::default(), uploads: RwSignal::default(), started: StoredValue::new(0) };
        Effect::new(move |_| {
            let kept = recall(&format!("{}:files", key.run(())))?;
            draft.files.try_set(transport::read(kept.as_bytes()).ok()?)
        });
        draft
    }

    /// The files to send now, unless some are still on their way.
    pub(in crate::ui) fn ready(self) -> Result<Vec<Attachment>, Problem> {
        match self.uploads.read_untracked().first() {
            Some(upload) => {
                Err(Problem::conflict(format!("{} is still uploading. Send once it is there.", upload.name)))
            }
            None => Ok(self.files.get_untracked()),
        }
    }

    pub(in crate::ui) fn clear(self) {
        self.files.set(Vec::new());
    }

    /// Takes back the files of a message that was refused, and keeps what there is now under the text's `key`.
    pub(in crate::ui) fn settle(self, key: &str, refused: Vec<Attachment>) {
        let mut files = refused;
        files.extend(self.files.try_get_untracked().unwrap_or_default());
        let json = if files.is_empty() { String::new() } else { serde_json::to_string(&files).unwrap_or_default() };
        remember(&format!("{key}:files"), &json);
        self.files.try_set(files);
    }

    pub(super) fn remove(self, file: &Attachment) {
        self.files.write().retain(|it| it.url != file.url);
        self.save();
    }

    pub(super) fn add(self, picked: Vec<Picked>) {
        self.live.refusal.set(None);
        for file in picked {
            if self.files.read_untracked().len() + self.uploads.read_untracked().len() >= MAX_ATTACHMENTS {
                return self.refuse(format!("A message takes {MAX_ATTACHMENTS} files, so the rest were left out."));
            }
            if file.size() > MAX_UPLOAD as f64 {
                self.refuse(format!("{} is over the limit of {} MB.", file.name(), MAX_UPLOAD >> 20));
            } else {
                self.start(file);
            }
        }
    }

    /// Gives whether that upload was still under way.
    pub(super) fn end(self, number: u32) -> bool {
        let remove = |uploads: &mut Vec<Upload>| uploads.extract_if(.., |it| it.number == number).count() > 0;
        self.uploads.try_update(remove).unwrap_or(false)
    }

    fn start(self, file: Picked) {
        let (number, id) = (self.started.get_value(), self.live.id.get_value());
        self.started.set_value(number + 1);
        self.uploads.write().push(Upload { number, name: file.name(), percent: 0 });
        let progress = move |share: f64| {
            let set = |uploads: &mut Vec<Upload>| {
                uploads.iter_mut().find(|it| it.number == number).map(|upload| upload.percent = (share * 100.0) as u8)
            };
            self.uploads.try_update(set).flatten().is_some()
        };
        spawn_local(async move {
            let outcome = upload(&id, &file, progress).await;
            match self.end(number).then_some(outcome) {
                Some(Ok(attachment)) => {
                    self.files.update(|files| {
                        files.retain(|it| it.url != attachment.url);
                        files.push(attachment);
                    });
                    self.save();
                }
                Some(Err(cause)) => self.refuse(cause),
                None => {}
            }
        });
    }

    fn save(self) {
        self.settle(&self.key.run(()), Vec::new());
    }

    /// Several files of one drop may be refused, each for its own reason.
    fn refuse(self, cause: String) {
        let earlier = self.live.refusal.get_untracked().map(|problem| problem.detail + " ").unwrap_or_default();
        self.live.refusal.set(Some(Problem::new(422, earlier + &cause)));
    }
}
