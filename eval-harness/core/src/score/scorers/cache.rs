//! Compiling each pattern or schema once.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use crate::lock::locked;

/// Bounds memory where every row has a source of its own.
const CAPACITY: usize = 1024;

pub(super) struct Cache<T>(LazyLock<Mutex<HashMap<String, Arc<T>>>>);

impl<T> Cache<T> {
    pub(super) const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    pub(super) fn get(
        &self,
        source: &str,
        compile: impl FnOnce() -> Result<T, String>,
    ) -> Result<Arc<T>, String> {
        let entries = || locked(&self.0);
        if let Some(known) = entries().get(source) {
            return Ok(Arc::clone(known));
        }
        let compiled = Arc::new(compile()?);
        let mut entries = entries();
        if entries.len() >= CAPACITY {
            entries.clear();
        }
        entries.insert(source.to_owned(), Arc::clone(&compiled));
        Ok(compiled)
    }
}
