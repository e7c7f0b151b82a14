//! The models or prompts that one suite can be run with.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text;

/// A model or prompt with a baseline of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant(Option<String>);

impl Variant {
    /// `None` for the default variant.
    pub fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn folder_name(&self) -> String {
        let name = self.to_string();
        // Windows keeps these names for devices.
        let is_device = ["con", "prn", "aux", "nul"].contains(&&*name)
            || name.len() == 4 && (name.starts_with("com") || name.starts_with("lpt"));
        let is_plain = name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
        if is_plain && !is_device { name } else { text::file_stem(&name) }
    }
}

impl FromStr for Variant {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name.is_empty() || name.len() > 100 || name.contains(char::is_control) {
            return Err("expected a name of 1 to 100 printable characters");
        }
        Ok(Self((name != "default").then(|| name.to_owned())))
    }
}

impl Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name().unwrap_or("default"))
    }
}
