//! Inline rows: JSON with bare or quoted keys, and Rust expressions as values.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::token::{Brace, Bracket};
use syn::{Error, Expr, LitStr, Result, Token};

use crate::registration::generated_at;

pub(crate) const EXAMPLE: &str = r#"[{ input: "2 + 2", expected: "4" }]"#;

syn::custom_keyword!(null);

/// Reads `[row, ...]` as an expression of the run time's `Rows`.
pub(crate) fn parse(input: ParseStream<'_>) -> Result<TokenStream> {
    if !input.peek(Bracket) {
        return Err(input.error(format_args!("write this option as `rows: {EXAMPLE}`")));
    }
    let list;
    let brackets = syn::bracketed!(list in input);
    let rows = list.parse_terminated(row, Token![,])?;
    if rows.is_empty() {
        return Err(Error::new(brackets.span.join(), "a set needs at least one row"));
    }
    Ok(quote!(::eval_harness::__private::Rows::Inline(&[#rows])))
}

fn row(input: ParseStream<'_>) -> Result<TokenStream> {
    let line = quote_spanned!(input.span()=> line!());
    let value = value(input)?;
    Ok(quote!(::eval_harness::__private::InlineRow { line: #line, value: || #value }))
}

/// An expression of type `serde_json::Result<Value>`.
fn value(input: ParseStream<'_>) -> Result<TokenStream> {
    let stands_alone = input.peek2(Token![,]) || input.peek2(syn::parse::End);
    if input.peek(Brace) {
        object(input)
    } else if stands_alone && input.peek(Bracket) {
        let list;
        syn::bracketed!(list in input);
        let items = list.parse_terminated(value, Token![,])?;
        Ok(quote!(::eval_harness::__private::array(::std::vec![#items])))
    } else if stands_alone && input.peek(null) {
        input.parse::<null>()?;
        Ok(quote!(::eval_harness::__private::value(&())))
    } else {
        let at = generated_at(input.span());
        let expression: Expr = input.parse()?;
        Ok(quote_spanned!(at=> ::eval_harness::__private::value(&(#expression))))
    }
}

fn object(input: ParseStream<'_>) -> Result<TokenStream> {
    let content;
    syn::braced!(content in input);
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    while !content.is_empty() {
        let at = content.span();
        let key = if content.peek(LitStr) {
            content.parse::<LitStr>()?.value()
        } else {
            let expected = |_| Error::new(at, r#"expected a key, as in `input: "text"`"#);
            Ident::parse_any(&content).map_err(expected)?.unraw().to_string()
        };
        if keys.contains(&key) {
            return Err(Error::new(at, format_args!("`{key}` is given twice; remove one")));
        }
        keys.push(key);
        content.parse::<Token![:]>()?;
        values.push(value(&content)?);
        if !content.is_empty() {
            content.parse::<Token![,]>()?;
        }
    }
    Ok(quote!(::eval_harness::__private::object(::std::vec![#((#keys, #values)),*])))
}
