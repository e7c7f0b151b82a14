//! The entry that both macros add to the registry.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::ext::IdentExt;

use crate::options::Options;

/// A span that errors show at `span`, and that lints know as generated code.
pub(crate) fn generated_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

pub(crate) struct Registration<'a> {
    pub(crate) name: &'a Ident,
    pub(crate) code: u64,
    pub(crate) options: &'a Options,
    pub(crate) is_async: TokenStream,
    pub(crate) body: TokenStream,
}

impl Registration<'_> {
    pub(crate) fn expand(self) -> TokenStream {
        let Self { name, code, options, is_async, body } = self;
        // `line!` then gives the name's line. And rustc stores users' spans more cheaply than
        // generated ones, which shows when there are thousands of cases.
        let at = name.span();
        let name = name.unraw().to_string();
        let options = options.expand(at);
        quote_spanned! {at=>
            ::eval_harness::__private::submit! {
                ::eval_harness::__private::Registration {
                    package: env!("CARGO_PKG_NAME"),
                    manifest_dir: env!("CARGO_MANIFEST_DIR"),
                    module: module_path!(),
                    name: #name,
                    file: file!(),
                    line: line!(),
                    code: #code,
                    is_async: #is_async,
                    options: #options,
                    body: #body,
                }
            }
        }
    }
}
