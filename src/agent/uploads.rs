//! Takes in files, and finds them again for the message that names them.

use bytes::Bytes;
use tokio::sync::Semaphore;

use super::Agent;
use crate::file::{File, image_type};
use crate::protocol::{Attachment, AttachmentKind, FileReference, MAX_ATTACHMENTS, Problem};
use crate::store::{Key, Log, Write};
use crate::tools::Reading;

const MAX_IMAGE: usize = 5 << 20;
/// What a request can hold of images, which Base64 makes a third larger.
pub(super) const MAX_IMAGES: usize = 14 << 20;
const MAX_CHARS: usize = 400_000;
const MAX_NAME: usize = 200;
const TEXT: &str = "text/plain";
const PDF: &str = "application/pdf";

/// Reading a PDF takes a core and much memory.
static READERS: Semaphore = Semaphore::const_new(2);

impl Agent {
    /// Stores a file for a message to carry. Its kind is read from its content, whatever its name says.
    pub async fn upload(&self, key: &Key, name: &str, content: Bytes) -> Result<Attachment, Problem> {
        let name = clean_name(name);
        if content.len() > self.0.limits.upload_bytes {
            return Err(over(&name, self.0.limits.upload_bytes));
        }
        let _turn = self.0.limits.heavy_work(&key.owner).await;
        let (file, reading) = read(&name, content).await?;
        let mut attachment = describe(&file, &name)?;
        let mut writes = vec![Write::Unsent { hash: None }];
        if let Some(Reading { text, note }) = reading {
            attachment.note = note.map(|note| format!("{name}: {note}."));
            if attachment.kind == AttachmentKind::Pdf {
                writes.push(Write::File(File { hash: text_id(&file.hash), ..File::new(TEXT, text) }));
            }
        }
        writes.push(Write::File(file));
        self.0.store.log(key).await?.commit(Vec::new(), writes).await?;
        Ok(attachment)
    }

    /// The files that a message names, and the writes that make them its conversation's.
    pub(super) async fn attach(
        &self,
        log: &Log,
        named: &[FileReference],
    ) -> Result<(Vec<Attachment>, Vec<Write>), Problem> {
        if named.len() > MAX_ATTACHMENTS {
            return Err(Problem::too_large(format!("A message takes at most {MAX_ATTACHMENTS} files.")));
        }
        let (mut attachments, mut writes) = (Vec::new(), Vec::new());
        for FileReference { id, name } in named {
            let name = clean_name(name);
            let file = self.uploaded(log, id, &name).await?;
            let attachment = describe(&file, &name)?;
            let text = if attachment.kind == AttachmentKind::Pdf {
                Some(self.uploaded(log, &text_id(id), &name).await?)
            } else {
                None
            };
            for file in text.into_iter().chain([file]) {
                writes.extend([Write::Unsent { hash: Some(file.hash.clone()) }, Write::File(file)]);
            }
            attachments.push(attachment);
        }
        if attachments.iter().filter(|it| it.is_image()).map(|it| it.size).sum::<usize>() > MAX_IMAGES {
            let limit = MAX_IMAGES >> 20;
            return Err(Problem::too_large(format!("A message's images come to at most {limit} MB. Remove some.")));
        }
        if !attachments.is_empty() {
            let model = log.read(|state| self.model_of(&state.head));
            let no_model = || Problem::invalid("attachments", "Only a model reads files. Set one up, or remove them.");
            let model = model.ok_or_else(no_model)?;
            if !model.takes_images() && attachments.iter().any(Attachment::is_image) {
                return Err(Problem::takes_no_images(model.name()));
            }
        }
        Ok((attachments, writes))
    }

    async fn uploaded(&self, log: &Log, id: &str, name: &str) -> Result<File, Problem> {
        let gone = || Problem::invalid("attachments", format!("{name} is no longer stored. Attach it again."));
        self.0.store.database().file(&log.key.owner, id).await?.ok_or_else(gone)
    }
}

/// Where the text of a PDF is stored.
pub(super) fn text_id(id: &str) -> String {
    format!("{id}-text")
}

async fn read(name: &str, content: Bytes) -> Result<(File, Option<Reading>), Problem> {
    let refuse = |cause: &str| Problem::invalid("file", format!("{name} can't be attached: {cause}."));
    let too_long = || {
        Problem::too_large(format!("{name} has over {MAX_CHARS} characters, which is the limit. Attach a part of it."))
    };
    if let Some(media_type) = image_type(&content) {
        return Ok((File::new(media_type, content), None));
    }
    let is_pdf = content.starts_with(b"%PDF-");
    let reading = if is_pdf {
        let _turn = READERS.acquire().await;
        Reading::of_pdf(content.clone()).await.map_err(|cause| refuse(&cause.to_string()))?
    } else {
        let unknown = || refuse("it isn't text in UTF-8, a PDF, or a PNG, JPEG or WebP image. Save it as one of those");
        // No character is longer than four bytes.
        if content.len() > MAX_CHARS * 4 {
            return Err(if content[..1024].contains(&0) { unknown() } else { too_long() });
        }
        Reading::of_text(&content).map_err(|_| unknown())?
    };
    if reading.text.trim().is_empty() {
        return Err(refuse("it is empty"));
    }
    if reading.text.chars().count() > MAX_CHARS {
        return Err(too_long());
    }
    Ok((if is_pdf { File::new(PDF, content) } else { File::new(TEXT, reading.text.clone()) }, Some(reading)))
}

fn describe(file: &File, name: &str) -> Result<Attachment, Problem> {
    let kind = match file.media_type.as_str() {
        _ if image_type(&file.content).is_some() => AttachmentKind::Image,
        PDF => AttachmentKind::Pdf,
        other if other.starts_with(TEXT) => AttachmentKind::Text,
        _ => return Err(Problem::invalid("attachments", format!("{name} is no uploaded file."))),
    };
    if kind == AttachmentKind::Image && file.content.len() > MAX_IMAGE {
        return Err(over(name, MAX_IMAGE));
    }
    let (id, size, url) = (file.hash.clone(), file.content.len(), file.url(name));
    Ok(Attachment { id, name: name.into(), kind, size, url, note: None, content: None })
}

fn over(name: &str, limit: usize) -> Problem {
    Problem::too_large(format!("{name} is over the limit of {} MB. Attach a smaller version.", limit >> 20))
}

/// The last part of a path, without the characters that hide or reorder others.
fn clean_name(name: &str) -> String {
    let is_shown = |c: &char| !c.is_control() && !matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let name: String = last.trim().chars().filter(is_shown).take(MAX_NAME).collect();
    if name.is_empty() { "file".into() } else { name }
}
