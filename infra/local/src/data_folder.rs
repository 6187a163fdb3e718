//! The folder that holds a local stack's tables and secrets, and tells commands where it runs.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

const LOCK: &str = "lock";
const DESCRIPTION: &str = "stack.json";
const SECRETS: &str = "secrets.json";
const PORTS: &str = "ports.json";

/// The contents of `stack.json`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    pub outputs: BTreeMap<String, String>,
    /// All that a function's own binary needs to run against the stack.
    pub environment: BTreeMap<String, String>,
}

/// Held for as long as the stack runs. The system drops the lock however the process ends.
pub struct DataFolder {
    path: PathBuf,
    _lock: File,
}

impl DataFolder {
    pub fn claim(path: &Path) -> Result<Self> {
        let cannot_use = || format!("cannot use {} as the data folder", path.display());
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(path).with_context(cannot_use)?;
        let lock = File::create(path.join(LOCK)).with_context(cannot_use)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(
                "the data folder {} is in use by another `flashsale dev`; stop that one, or choose another folder with --data",
                path.display()
            ),
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot_use),
        }
        // One left by an earlier run names ports that anything may have taken since.
        let _ = fs::remove_file(path.join(DESCRIPTION));
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn database(&self) -> PathBuf {
        self.path.join("tables.sqlite")
    }

    /// The secrets kept here, which `make` supplies the first time.
    pub fn secrets(
        &self,
        make: impl FnOnce() -> BTreeMap<String, String>,
    ) -> Result<BTreeMap<String, String>> {
        if !self.path.join(SECRETS).exists() {
            self.save(SECRETS, &make())?;
        }
        load(&self.path.join(SECRETS))
    }

    /// The port that each engine last had. Any port will do, so an unreadable file counts as none.
    pub fn ports(&self) -> BTreeMap<String, u16> {
        load(&self.path.join(PORTS)).unwrap_or_default()
    }

    pub fn keep_ports(&self, ports: &BTreeMap<String, u16>) -> Result<()> {
        self.save(PORTS, ports)
    }

    pub fn publish(&self, description: &Description) -> Result<()> {
        self.save(DESCRIPTION, description)
    }

    /// The file appears whole or not at all, and only its owner can read it.
    fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        writeln!(file, "{}", serde_json::to_string_pretty(value)?)?;
        file.persist(self.path.join(name))?;
        Ok(())
    }
}

/// Describes the stack that is running in this folder.
pub fn describe(path: &Path) -> Result<Description> {
    let locked = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
    if !File::open(path.join(LOCK)).is_ok_and(locked) || !path.join(DESCRIPTION).exists() {
        bail!(
            "no stack is running in {}; start `flashsale dev`, or name a stack with --local DIR or --stack NAME",
            path.display()
        );
    }
    load(&path.join(DESCRIPTION))
}

fn load<T: serde::de::DeserializeOwned>(file: &Path) -> Result<T> {
    let cannot_read = || format!("cannot read {}", file.display());
    serde_json::from_slice(&fs::read(file).with_context(cannot_read)?).with_context(cannot_read)
}
