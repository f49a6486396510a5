//! Recognises files that are not patterns, so that the error can say what they are.

use super::ReadError;

/// What a file is, and advice on what to do with it.
type KindAndAdvice = (&'static str, &'static str);

const ARCHIVE: KindAndAdvice = ("an archive", "unpack it and open the pattern inside");

pub fn archive_refusal() -> ReadError {
    let (kind, advice) = ARCHIVE;
    ReadError::OtherKind { kind, advice }
}

pub fn rule_table_refusal() -> ReadError {
    ReadError::OtherKind {
        kind: "a rule table",
        advice: "put it beside a pattern that uses it, or give it as the rule",
    }
}

pub fn refuse_other_files(start: &[u8]) -> Result<(), ReadError> {
    const IMAGE: KindAndAdvice = ("a picture of a kind that ashfield does not read", "save it as PNG");
    const DOCUMENT: KindAndAdvice = ("a formatted document", "save the pattern as plain text");
    const PAGE: KindAndAdvice =
        ("a web page (HTML)", "download the raw file, or copy the pattern's text from the page");
    const BINARY: KindAndAdvice = ("binary data", "if it is text, save it as UTF-8");
    const KINDS: [(&[&[u8]], KindAndAdvice); 4] = [
        (&[b"<svg"], IMAGE),
        (&[b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"], ARCHIVE),
        (&[b"%PDF-", b"{\\rtf"], DOCUMENT),
        (&[b"<!doctype", b"<html", b"<head", b"<body", b"<?xml", b"<!--", b"<meta", b"<title"], PAGE),
    ];
    let start = start.trim_ascii_start();
    let starts_with =
        |signature: &&[u8]| start.get(..signature.len()).is_some_and(|start| start.eq_ignore_ascii_case(signature));
    let known = KINDS.iter().find(|(signatures, _)| signatures.iter().any(starts_with)).map(|&(_, kind)| kind);
    match known.or_else(|| start.iter().take(64).any(|&byte| byte == 0).then_some(BINARY)) {
        Some((kind, advice)) => Err(ReadError::OtherKind { kind, advice }),
        None => Ok(()),
    }
}
