//! A file that appears whole or not at all.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Written beside its place under a hidden name, readable by its owner alone, and removed if
/// dropped unfinished.
pub struct WholeFile {
    draft: NamedTempFile,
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
        let draft = tempfile::Builder::new().suffix(".partial").tempfile_in(folder);
        Ok(Self { draft: draft.with_context(cannot_write)?, path: real })
    }

    pub fn writer(&self) -> Result<File> {
        Ok(self.draft.as_file().try_clone()?)
    }

    pub fn finish(self) -> Result<()> {
        let cannot_write = || format!("cannot write {}", self.path.display());
        self.draft.as_file().sync_all().with_context(cannot_write)?;
        self.draft.persist(&self.path).with_context(cannot_write)?;
        Ok(())
    }
}
