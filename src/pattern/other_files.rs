//! Recognises files that are not patterns, so that the error can say what they are.

use super::ReadError;

/// A kind of file that is not a pattern.
#[derive(Clone, Copy)]
struct FileKind {
    description: &'static str,
    /// What the user can do with such a file.
    advice: &'static str,
}

impl FileKind {
    fn refusal(self) -> ReadError {
        ReadError::OtherKind { kind: self.description, advice: self.advice }
    }
}

const ARCHIVE: FileKind = FileKind { description: "an archive", advice: "unpack it and open the pattern inside" };
const IMAGE: FileKind =
    FileKind { description: "a picture of a kind that ashfield does not read", advice: "save it as PNG" };
const DOCUMENT: FileKind = FileKind { description: "a formatted document", advice: "save the pattern as plain text" };
const PAGE: FileKind = FileKind {
    description: "a web page (HTML)",
    advice: "download the raw file, or copy the pattern's text from the page",
};
const BINARY: FileKind = FileKind { description: "binary data", advice: "if it is text, save it as UTF-8" };

/// The bytes that each kind of file may start with. They are compared without regard to letter case.
const SIGNATURES: [(&[&[u8]], FileKind); 4] = [
    (&[b"<svg"], IMAGE),
    // These are gzip, bzip2, xz, Zstandard and 7-Zip.
    (&[b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"], ARCHIVE),
    (&[b"%PDF-", b"{\\rtf"], DOCUMENT),
    (&[b"<!doctype", b"<html", b"<head", b"<body", b"<?xml", b"<!--", b"<meta", b"<title"], PAGE),
];

/// A file counts as binary data if it has a zero byte among this many bytes at its start.
const BINARY_CHECK_BYTES: usize = 64;

pub fn archive_refusal() -> ReadError {
    ARCHIVE.refusal()
}

pub fn rule_table_refusal() -> ReadError {
    ReadError::OtherKind {
        kind: "a rule table",
        advice: "put it beside a pattern that uses it, or give it as the rule",
    }
}

/// Returns an error if `start`, the first bytes of a file, shows that the file is not a pattern.
pub fn refuse_other_files(start: &[u8]) -> Result<(), ReadError> {
    let start = start.trim_ascii_start();
    let starts_with =
        |signature: &&[u8]| start.get(..signature.len()).is_some_and(|start| start.eq_ignore_ascii_case(signature));
    for (signatures, kind) in SIGNATURES {
        if signatures.iter().any(starts_with) {
            return Err(kind.refusal());
        }
    }
    if start.iter().take(BINARY_CHECK_BYTES).any(|&byte| byte == 0) {
        return Err(BINARY.refusal());
    }
    Ok(())
}
