//! The parts of a request that may change without making it another request.

use serde_json::Value;

use super::paths::ATTEMPT_FOLDER;
use super::secrets::{REDACTED, name_ends_in};
use crate::error::{Error, Result};

const MASKED: &str = "<masked>";

/// A mask as the suite states it.
#[derive(Debug, Clone)]
pub(crate) enum Mask {
    /// Into a JSON body or a closure's key. A step `*` stands for every item or field.
    Pointer(String),
    Regex(String),
    Header(String),
}

#[derive(Default)]
pub(crate) struct Masks {
    pointers: Vec<Vec<String>>,
    #[cfg(feature = "regex")]
    patterns: Vec<regex::Regex>,
    headers: Vec<String>,
    any: bool,
}

impl Masks {
    pub(crate) fn compile(masks: &[Mask]) -> Result<Self> {
        let mut this = Self { any: !masks.is_empty(), ..Self::default() };
        for mask in masks {
            match mask {
                Mask::Pointer(pointer) => this.pointers.push(steps(pointer)?),
                Mask::Header(name) => this.headers.push(name.to_ascii_lowercase()),
                #[cfg(feature = "regex")]
                Mask::Regex(pattern) => this.patterns.push(compile(pattern)?),
                #[cfg(not(feature = "regex"))]
                Mask::Regex(_) => return Err(Error::feature_off("`mask_regex`", "regex")),
            }
        }
        Ok(this)
    }

    /// Whether `request` may have been recorded with something that is masked today.
    pub(crate) fn may_bear_on(&self, request: &Value) -> bool {
        let mut names = request["headers"].as_object().into_iter().flat_map(|all| all.keys());
        self.any || names.any(|name| names_a_session(name))
    }

    pub(crate) fn apply(&self, request: &mut Value) {
        if let Some(Value::Object(headers)) = request.get_mut("headers") {
            headers.retain(|name, _| !self.headers.contains(name));
            let sessions = headers.iter_mut().filter(|(name, _)| names_a_session(name));
            sessions.for_each(|(_, value)| *value = MASKED.into());
        }
        for steps in &self.pointers {
            for root in ["body", "key"] {
                request.get_mut(root).into_iter().for_each(|root| mask_at(root, steps));
            }
        }
        #[cfg(feature = "regex")]
        for pattern in &self.patterns {
            edit_strings(request, &mut |text| {
                if let std::borrow::Cow::Owned(masked) = pattern.replace_all(text, MASKED) {
                    *text = masked;
                }
            });
        }
    }
}

/// Whether `text`, from a recorded request, has a stand-in for something that was sent.
pub(crate) fn has_placeholder(text: &str) -> bool {
    [MASKED, REDACTED, ATTEMPT_FOLDER].iter().any(|placeholder| text.contains(placeholder))
}

/// Clients choose such a header at random, so it is masked in every suite.
fn names_a_session(header: &str) -> bool {
    name_ends_in(header, &["sessionid", "sessionaffinity"])
}

fn steps(pointer: &str) -> Result<Vec<String>> {
    let path = pointer.strip_prefix('/').ok_or_else(|| {
        Error::new(format_args!("the mask `{pointer}` is not a JSON pointer"))
            .help("start it with a slash, as in `/metadata/request_id`")
    })?;
    Ok(path.split('/').map(|step| step.replace("~1", "/").replace("~0", "~")).collect())
}

#[cfg(feature = "regex")]
fn compile(pattern: &str) -> Result<regex::Regex> {
    regex::Regex::new(pattern).map_err(|cause| {
        let error = Error::new(format_args!("the mask `{pattern}` is not a regular expression"));
        cause.to_string().lines().skip(1).fold(error, Error::help)
    })
}

fn mask_at(value: &mut Value, steps: &[String]) {
    let Some((step, rest)) = steps.split_first() else {
        *value = MASKED.into();
        return;
    };
    let inner = match value {
        Value::Array(items) if step == "*" => {
            return items.iter_mut().for_each(|item| mask_at(item, rest));
        }
        Value::Object(fields) if step == "*" => {
            return fields.values_mut().for_each(|field| mask_at(field, rest));
        }
        Value::Array(items) => step.parse().ok().and_then(|index: usize| items.get_mut(index)),
        other => other.get_mut(step),
    };
    if let Some(inner) = inner {
        mask_at(inner, rest);
    }
}

#[cfg(feature = "regex")]
fn edit_strings(value: &mut Value, edit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_strings(item, edit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| edit_strings(field, edit)),
        _ => {}
    }
}
