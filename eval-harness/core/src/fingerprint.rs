//! Short digests that tell whether content changed.

use std::fmt::{self, Display, Write};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::str::FromStr;

use hmac_sha256::Hash;
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::xxh64::xxh64;

use crate::sort::in_key_order;

/// An XXH64 digest, stored as 16 hexadecimal digits. It detects edits, not forgery.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::default().then(bytes)
    }

    /// The fingerprint of everything so far, followed by `bytes` as a part of their own.
    pub fn then(self, bytes: impl AsRef<[u8]>) -> Self {
        Self(xxh64(bytes.as_ref(), self.0))
    }

    pub fn then_fingerprint(self, other: Self) -> Self {
        self.then(other.0.to_le_bytes())
    }
}

impl Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Fingerprint {
    type Err = ();

    fn from_str(digits: &str) -> Result<Self, ()> {
        match u64::from_str_radix(digits, 16) {
            Ok(number) if digits.len() == 16 => Ok(Self(number)),
            _ => Err(()),
        }
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Digits;
        impl de::Visitor<'_> for Digits {
            type Value = Fingerprint;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a fingerprint of 16 hexadecimal digits")
            }

            fn visit_str<E: de::Error>(self, digits: &str) -> Result<Fingerprint, E> {
                digits.parse().map_err(|()| E::invalid_value(de::Unexpected::Str(digits), &self))
            }
        }
        deserializer.deserialize_str(Digits)
    }
}

/// Sorts the keys of every object in `value`, in case another crate has turned on `preserve_order`.
/// serde_json's own `sort_all_objects` is newer than the versions that we allow.
pub fn sort_keys(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Array(items) => items.iter_mut().for_each(sort_keys),
        serde_json::Value::Object(fields) => {
            fields.values_mut().for_each(sort_keys);
            if !fields.keys().is_sorted() {
                let sorted = in_key_order(std::mem::take(fields));
                fields.extend(sorted);
            }
        }
        _ => {}
    }
}

/// SHA-256 as `sha256sum` prints it, for evidence that others can check.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hexadecimal(Hash::hash(bytes.as_ref()))
}

/// The same of a file, which may be too large to hold beside its rows.
pub(crate) fn sha256_of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) = (BufReader::with_capacity(1 << 16, File::open(path)?), Hash::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        let length = chunk.len();
        hash.update(chunk);
        file.consume(length);
    }
    Ok(hexadecimal(hash.finalize()))
}

fn hexadecimal(digest: [u8; 32]) -> String {
    digest.iter().fold(String::new(), |mut digits, byte| {
        let _ = write!(digits, "{byte:02x}");
        digits
    })
}
