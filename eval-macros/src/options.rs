//! Lists of options, and the options that both macros take.

use std::time::Duration;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitBool, LitInt, LitStr, Meta, Result, Token};

const MOST_ATTEMPTS: u32 = 10_000;
const SHARED: [&str; 9] = [
    "tags",
    "critical",
    "source",
    "attempts",
    "baseline_attempts",
    "timeout",
    "uses_model",
    "isolated",
    "serial",
];

/// What stands between an option's name and its value.
#[derive(Clone, Copy)]
pub(crate) enum Separator {
    Equals,
    Colon,
}

/// An option whose name has been read, and whose value comes next.
pub(crate) struct Entry<'a> {
    pub(crate) key: Ident,
    pub(crate) name: String,
    separator: Separator,
    input: ParseStream<'a>,
}

/// Hands each option of a comma-separated list to `read`.
pub(crate) fn each_entry(
    input: ParseStream<'_>,
    separator: Separator,
    read: &mut dyn FnMut(&Entry<'_>) -> Result<()>,
) -> Result<()> {
    let mut seen = Vec::new();
    while !input.is_empty() {
        let key = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), "expected the name of an option"))?;
        let entry = Entry { name: key.to_string(), key, separator, input };
        if seen.contains(&entry.name) {
            return Err(entry.error(&format!("`{}` is given twice; remove one", entry.name)));
        }
        read(&entry)?;
        seen.push(entry.name);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

impl<'a> Entry<'a> {
    pub(crate) fn error(&self, message: &str) -> Error {
        Error::new(self.key.span(), message)
    }

    /// The error for a name that is neither shared nor one of `others`.
    pub(crate) fn unknown(&self, others: &[&str]) -> Error {
        let known = [others, &SHARED].concat().join(", ");
        self.error(&format!("unknown option `{}`; the options are {known}", self.name))
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.input.is_empty() || self.input.peek(Token![,])
    }

    /// Says how the option is written, at the token that departs from it.
    fn expected(&self, at: Span, example: &str) -> Error {
        let separator = match self.separator {
            Separator::Equals => " =",
            Separator::Colon => ":",
        };
        Error::new(at, format_args!("write this option as `{}{separator} {example}`", self.name))
    }

    /// Steps over the separator, to a value that looks like `example`.
    pub(crate) fn value(&self, example: &str) -> Result<ParseStream<'a>> {
        let at = if self.is_bare() { self.key.span() } else { self.input.span() };
        let separated = match self.separator {
            Separator::Equals => self.input.parse::<Token![=]>().is_ok(),
            Separator::Colon => self.input.parse::<Token![:]>().is_ok(),
        };
        if separated && !self.is_bare() { Ok(self.input) } else { Err(self.expected(at, example)) }
    }

    pub(crate) fn parse<T: syn::parse::Parse>(&self, example: &str) -> Result<T> {
        self.value(example)?.parse().map_err(|error| self.expected(error.span(), example))
    }

    fn flag(&self) -> Result<bool> {
        Ok(self.is_bare() || self.parse::<LitBool>("true")?.value)
    }

    pub(crate) fn text(&self, example: &str) -> Result<LitStr> {
        self.filled(self.parse(example)?)
    }

    pub(crate) fn texts(&self, example: &str) -> Result<Vec<LitStr>> {
        let input = self.value(example)?;
        if !input.peek(syn::token::Bracket) {
            return Err(self.expected(input.span(), example));
        }
        let list;
        syn::bracketed!(list in input);
        let mut texts: Vec<LitStr> = Vec::new();
        while !list.is_empty() {
            let text = list.parse().map_err(|error| self.expected(error.span(), example))?;
            let text = self.filled(text)?;
            if texts.iter().any(|earlier| earlier.value() == text.value()) {
                return Err(Error::new(text.span(), "this is listed twice; remove one"));
            }
            texts.push(text);
            if !list.is_empty() {
                list.parse::<Token![,]>()?;
            }
        }
        Ok(texts)
    }

    fn filled(&self, text: LitStr) -> Result<LitStr> {
        if text.value().trim().is_empty() {
            return Err(Error::new(text.span(), format_args!("`{}` cannot be blank", self.name)));
        }
        Ok(text)
    }
}

/// The options that both macros take.
#[derive(Default)]
pub(crate) struct Options {
    tags: Vec<LitStr>,
    critical: bool,
    source: Option<LitStr>,
    attempts: Option<u32>,
    baseline_attempts: Option<u32>,
    timeout: Option<Duration>,
    uses_model: bool,
    isolated: bool,
    serial: bool,
    /// Why it is ignored; empty if it does not say.
    pub(crate) ignore: Option<String>,
}

impl Options {
    /// Reads `entry`, which the macro has found not to be one of its `own` options.
    pub(crate) fn read(&mut self, entry: &Entry<'_>, own: &[&str]) -> Result<()> {
        match entry.name.as_str() {
            "tags" => self.tags = entry.texts(r#"["refusal", "billing"]"#)?,
            "critical" => self.critical = entry.flag()?,
            "source" => self.source = Some(entry.text(r#""ticket 4812""#)?),
            "attempts" => self.attempts = Some(attempts(entry, "5")?),
            "baseline_attempts" => self.baseline_attempts = Some(attempts(entry, "20")?),
            "timeout" => self.timeout = Some(timeout(&entry.parse(r#""30s""#)?)?),
            "uses_model" => self.uses_model = entry.flag()?,
            "isolated" => self.isolated = entry.flag()?,
            "serial" => self.serial = entry.flag()?,
            _ => return Err(entry.unknown(own)),
        }
        Ok(())
    }

    /// Reads `#[ignore]` or `#[ignore = "why"]`.
    pub(crate) fn read_ignore(&mut self, attribute: &Attribute) -> Result<()> {
        self.ignore = Some(match &attribute.meta {
            Meta::Path(_) => String::new(),
            Meta::NameValue(syn::MetaNameValue {
                value: Expr::Lit(ExprLit { lit: Lit::Str(reason), .. }),
                ..
            }) => reason.value(),
            other => {
                return Err(Error::new_spanned(
                    other,
                    r#"write `#[ignore]` or `#[ignore = "why"]`"#,
                ));
            }
        });
        Ok(())
    }

    /// A `&'static Options`.
    pub(crate) fn expand(&self, at: Span) -> TokenStream {
        let Self { tags, critical, source, timeout, uses_model, isolated, serial, .. } = self;
        let Self { attempts, baseline_attempts, ignore, .. } = self;
        let has_flag = *critical || *uses_model || *isolated || *serial;
        let has_text = !tags.is_empty() || source.is_some() || ignore.is_some();
        let has_number = attempts.is_some() || baseline_attempts.is_some() || timeout.is_some();
        if !(has_flag || has_text || has_number) {
            return quote_spanned!(at=> ::eval_harness::__private::NO_OPTIONS);
        }
        let baseline_attempts = optional(baseline_attempts, at);
        let timeout = timeout.map(|limit| {
            let (seconds, nanos) = (limit.as_secs(), limit.subsec_nanos());
            quote!(const { ::core::time::Duration::new(#seconds, #nanos) })
        });
        let (source, attempts) = (optional(source, at), optional(attempts, at));
        let (timeout, ignore) = (optional(&timeout, at), optional(ignore, at));
        quote_spanned! {at=>
            &::eval_harness::__private::Options {
                tags: &[#(#tags),*],
                critical: #critical,
                source: #source,
                attempts: #attempts,
                timeout: #timeout,
                ignore: #ignore,
                uses_model: #uses_model,
                baseline_attempts: #baseline_attempts,
                isolated: #isolated,
                serial: #serial,
            }
        }
    }
}

/// `value` as an expression of its type.
pub(crate) fn optional(value: &Option<impl ToTokens>, at: Span) -> TokenStream {
    match value {
        Some(value) => quote_spanned!(at=> ::core::option::Option::Some(#value)),
        None => quote_spanned!(at=> ::core::option::Option::None),
    }
}

fn attempts(entry: &Entry<'_>, example: &str) -> Result<u32> {
    let count: LitInt = entry.parse(example)?;
    match count.base10_parse() {
        Ok(count @ 1..=MOST_ATTEMPTS) => Ok(count),
        _ => {
            Err(Error::new(count.span(), format_args!("`{}` must be from 1 to 10,000", entry.name)))
        }
    }
}

fn timeout(text: &LitStr) -> Result<Duration> {
    let problem = match humantime::parse_duration(&text.value()) {
        Ok(Duration::ZERO) => "a timeout of zero lets nothing pass",
        Ok(limit) => return Ok(limit),
        Err(_) => "this is not a duration",
    };
    Err(Error::new(
        text.span(),
        format_args!(r#"{problem}; write one like "500ms", "30s" or "2m""#),
    ))
}
