//! Taking a mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Users' code may panic, but never while it holds one of the harness's locks.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
