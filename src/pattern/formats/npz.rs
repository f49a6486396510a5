//! NumPy's .npz, which is a zip archive of arrays.

use std::io::Read;

use zip::read::read_zipfile_from_stream;
use zip::result::ZipError;

use crate::pattern::ReadError;
use crate::pattern::other_files::archive_refusal;

pub const MAGIC: &[u8] = b"PK\x03\x04";

/// Calls `read_array` with the archive's first .npy file. Returns its result, and a notice if the archive holds more.
pub fn read_first<T, E: From<ReadError>>(
    mut input: impl Read,
    read_array: impl FnOnce(&mut dyn Read) -> Result<T, E>,
) -> Result<(T, Option<String>), E> {
    // An archive that gives the sizes of its files only at its end cannot be streamed. NumPy's give them first.
    let Ok(Some(mut first)) = read_zipfile_from_stream(&mut input) else { return Err(archive_refusal().into()) };
    let name = first.name().map_err(damage)?.into_owned();
    let name = name.strip_suffix(".npy").ok_or_else(archive_refusal)?;
    let array = read_array(&mut first)?;
    drop(first);
    let has_more = read_zipfile_from_stream(&mut input).map_err(damage)?.is_some();
    Ok((array, has_more.then(|| format!("it holds several arrays; only the first, {name:?}, is read"))))
}

fn damage(error: ZipError) -> ReadError {
    ReadError::Binary {
        format: "archive",
        cause: format!("it is cut short or damaged ({error}); save or copy it again"),
    }
}
