//! Splits bytes into lines, copying only a line that spans two reads.

use super::fault::Fault;

/// The most that one line, or one JSON document over several lines, may hold.
pub(super) const MAX_FRAME_BYTES: usize = 4 << 20;

/// Lines end in LF, CRLF or CR, as in server-sent events.
#[derive(Default)]
pub(crate) struct Lines<const MAX_BYTES: usize = MAX_FRAME_BYTES> {
    unfinished: Vec<u8>,
    after_cr: bool,
}

impl<const MAX_BYTES: usize> Lines<MAX_BYTES> {
    pub(crate) fn feed(
        &mut self,
        mut bytes: &[u8],
        mut each: impl FnMut(&[u8]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        while let Some(&first) = bytes.first() {
            if std::mem::take(&mut self.after_cr) && first == b'\n' {
                bytes = &bytes[1..];
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            if self.unfinished.len() + end.unwrap_or(bytes.len()) > MAX_BYTES {
                return Err(Fault::TooLarge);
            }
            let Some(end) = end else {
                self.unfinished.extend_from_slice(bytes);
                break;
            };
            if self.unfinished.is_empty() {
                each(&bytes[..end])?;
            } else {
                self.unfinished.extend_from_slice(&bytes[..end]);
                each(&self.rest())?;
            }
            self.after_cr = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
        }
        Ok(())
    }

    /// Takes the line that has not ended, and its memory with it.
    pub(crate) fn rest(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.unfinished)
    }
}
