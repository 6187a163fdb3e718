//! A file that appears whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::interruption::finish_uninterrupted;

/// Readable by its owner alone. Its draft has no name, so the system removes that however the
/// process ends.
pub struct WholeFile {
    draft: File,
    folder: PathBuf,
    path: PathBuf,
}

impl WholeFile {
    pub fn begin(path: &Path) -> Result<Self> {
        let cannot_write = || format!("cannot write {}", path.display());
        // Through a link, it is the target that is replaced.
        let real = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let real = real.with_context(cannot_write)?;
        ensure!(real.is_file() || !real.exists(), "{}: it is not a plain file", cannot_write());
        let folder = real.parent().filter(|folder| folder.is_dir());
        let folder =
            folder.with_context(|| format!("{}: there is no such folder", cannot_write()))?;
        let draft = tempfile::tempfile_in(folder).with_context(cannot_write)?;
        Ok(Self { draft, folder: folder.to_owned(), path: real })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn writer(&self) -> &File {
        &self.draft
    }

    /// Only a file with a name can take another's place at a stroke, so the draft is copied to one.
    pub fn finish(mut self) -> Result<()> {
        let outcome = finish_uninterrupted(|| -> io::Result<()> {
            let mut named =
                tempfile::Builder::new().suffix(".partial").tempfile_in(&self.folder)?;
            self.draft.rewind()?;
            io::copy(&mut self.draft, named.as_file_mut())?;
            named.as_file().sync_all()?;
            named.persist(&self.path)?;
            Ok(())
        });
        outcome.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
