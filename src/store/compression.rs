//! zstd, with a dictionary of the JSON that surrounds people's text. Most rows are too short to teach it that.

use std::io::Result;
use std::sync::LazyLock;

use zstd::bulk::{Compressor, Decompressor};
use zstd::dict::DecoderDictionary;

/// Stored rows point into these bytes, so they never change. Rows that were written without them read all the same.
const DICTIONARY: &str = concat!(
    r#"{"component":{"id":"","type":"","title":"","description":"","label":"","value":"","options":[{"fields":[{"#,
    r#""state":"open","origin":"model"}},{"attachments":[{"url":"/api/files/","media_type":"","flow":{"name":""#,
    r#"{"reasoning":{"text":"{"call":{"id":"","name":"","tool":"","title":"","card":null,"draft":"","arguments":{""#,
    r#"},"status":"success","progress":null,"message":null,"outcome_unknown":false,"partials":[],"result":{""#,
    r#"},"running_since":null,"ran_ms":,"preview":null,"in_browser":false,"background":false,"edited":false,"#,
    r#""set_aside":false,"recoveries":0,"marks":{"arguments":,"question":null,"answer":null,"result":}}},"#,
    r#"{"id":2,"parent":null,"input":{"message":""},"parts":[{"step":{"end":,"answered":true}},{"text":{"text":""#,
    r#"","open":false,"abandoned":false,"started_at":1,"ended_at":1"#,
    r#"}}],"ending":{"status":"completed","error":null,"resumable":null}}"#,
    r#"","type":"ui","components":[{"","type":"action","component_id":"","payload":{"","summary":""#,
    r#"","type":"call_started","call_id":"","type":"arguments_delta","call_id":"","content":"{\""#,
    r#"","type":"function_call","call_id":"","type":"tool_result","call_id":"","type":"tool_status","call_id":""#,
    r#"","status":"pending"}","status":"running"}","status":"success"}","type":"reasoning","content":""#,
    r#"","type":"filed","change":{"title":"","type":"run_started"}"#,
    "\n",
    r#","run_id":"","type":"user_message","content":"","parent":null}"#,
    r#"","type":"step_started","model":"","prompt":"","tools":"","fullness":{"estimate":"#,
    r#"","type":"text_delta","content":"","type":"step_finished","answered":true,"usage":{"input_tokens":"#,
    r#","output_tokens":,"cached_tokens":0}}","type":"done","status":"completed"}"#,
    "\n",
);

/// Keep it: one costs more to set up than a small row does to compress.
pub(super) fn compressor() -> Result<Compressor<'static>> {
    Compressor::with_dictionary(3, DICTIONARY.as_bytes())
}

pub(super) fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    static PREPARED: LazyLock<DecoderDictionary> = LazyLock::new(|| DecoderDictionary::copy(DICTIONARY.as_bytes()));
    let size = zstd::zstd_safe::get_frame_content_size(bytes).ok().flatten().unwrap_or(0);
    Decompressor::with_prepared_dictionary(&PREPARED)?.decompress(bytes, size as usize)
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    #[test]
    fn the_dictionary_is_the_one_that_databases_were_written_with() {
        assert_eq!(hex::encode(&Sha256::digest(super::DICTIONARY)[..8]), "0914d4fbf958b154");
    }
}
