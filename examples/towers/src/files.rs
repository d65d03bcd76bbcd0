//! Reading and replacing whole files.

use std::io::{self, Write};
use std::path::Path;

/// The text of a file in UTF-8 or, after a byte order mark, in UTF-16.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned())
}

/// Writes a new file beside `path` and then renames it, so that a failure leaves the old one whole.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
