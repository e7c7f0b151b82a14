//! `#[eval_case]`.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, FnArg, Result, ReturnType, Signature, Type, Visibility};

use crate::fingerprint::fingerprint;
use crate::options::{Options, Separator, each_entry};
use crate::registration::{Registration, generated_at};

/// A function without its body, which is never parsed: that is rustc's work, and slow here.
struct Head {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
}

impl Parse for Head {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        Ok(Self { attributes, visibility: input.parse()?, signature: input.parse()? })
    }
}

/// The function, then its registration or one error.
pub(crate) fn expand(options: TokenStream, mut item: TokenStream) -> TokenStream {
    let (head, body) = match split(item.clone()) {
        Ok(parts) => parts,
        Err(error) => return [item, error.into_compile_error()].into_iter().collect(),
    };
    let registration = register(options, &head, &body);
    if head.attributes.iter().any(|attribute| TestAttribute::of(attribute).is_some()) {
        let Head { mut attributes, visibility, signature } = head;
        attributes.retain(|attribute| TestAttribute::of(attribute).is_none());
        item = quote!(#(#attributes)* #visibility #signature #body);
    }
    item.extend([registration.unwrap_or_else(Error::into_compile_error)]);
    item
}

fn split(item: TokenStream) -> Result<(Head, TokenTree)> {
    let misplaced = |at| Error::new(at, "`#[eval_case]` goes on a function with a body");
    let mut tokens: Vec<_> = item.into_iter().collect();
    let body = tokens.pop_if(|last| {
        // A `$body:block` of `macro_rules!` comes without delimiters.
        matches!(last, TokenTree::Group(group) if matches!(group.delimiter(), Delimiter::Brace | Delimiter::None))
    });
    let body = body.ok_or_else(|| misplaced(Span::call_site()))?;
    let head =
        syn::parse2(tokens.into_iter().collect()).map_err(|error| misplaced(error.span()))?;
    Ok((head, body))
}

/// The attributes that this macro answers for, and takes off the function.
enum TestAttribute {
    Ignore,
    ShouldPanic,
    Test,
    EvalCase,
}

impl TestAttribute {
    fn of(attribute: &Attribute) -> Option<Self> {
        match attribute.path().segments.last()?.ident.to_string().as_str() {
            "ignore" => Some(Self::Ignore),
            "should_panic" => Some(Self::ShouldPanic),
            "test" => Some(Self::Test),
            "eval_case" => Some(Self::EvalCase),
            _ => None,
        }
    }
}

fn register(arguments: TokenStream, head: &Head, body: &TokenTree) -> Result<TokenStream> {
    let options = read_options(arguments, &head.attributes)?;
    let signature = &head.signature;
    validate(signature)?;

    let name = &signature.ident;
    let attempt = quote!(__attempt);
    let argument = signature
        .inputs
        .first()
        .map(|input| quote_spanned!(generated_at(input.span())=> __attempt));
    let returned = generated_at(match &signature.output {
        ReturnType::Type(_, returned) => returned.span(),
        ReturnType::Default => name.span(),
    });
    let mut call = quote_spanned!(returned=> #name(#argument));
    if let Some(keyword) = signature.asyncness {
        call = quote_spanned! {generated_at(keyword.span)=>
            ::eval_harness::__private::block_on(__attempt, #call)
        };
    }
    let score = quote_spanned!(returned=> ::eval_harness::__private::case_score(#call));
    let is_opaque = matches!(&signature.output, ReturnType::Type(_, returned) if !matches!(**returned, Type::Path(_)));
    let function = if signature.inputs.is_empty() && signature.asyncness.is_none() && !is_opaque {
        quote_spanned!(returned=> &{ let function: fn() -> _ = #name; function })
    } else {
        // A named function is half the code of a closure, which needs a shim to become a pointer.
        quote_spanned! {name.span()=>
            &{
                fn __case(#attempt: &::eval_harness::Attempt) -> ::eval_harness::Score { #score }
                let function: fn(&::eval_harness::Attempt) -> ::eval_harness::Score = __case;
                function
            }
        }
    };
    let function =
        quote_spanned!(name.span()=> ::eval_harness::__private::Body::Function(#function));
    let registration = Registration {
        name,
        code: fingerprint(body.to_token_stream()),
        options: &options,
        is_async: signature.asyncness.is_some().to_token_stream(),
        body: function,
    };
    Ok(registration.expand())
}

fn read_options(arguments: TokenStream, attributes: &[Attribute]) -> Result<Options> {
    let mut options = Options::default();
    let read = |input: ParseStream<'_>| {
        each_entry(input, Separator::Equals, &mut |entry| match entry.name.as_str() {
            "ignore" => {
                Err(entry.error(r#"put `#[ignore = "why"]` on the function, as on a test"#))
            }
            _ => options.read(entry, &[]),
        })
    };
    read.parse2(arguments)?;
    for attribute in attributes {
        let problem = match TestAttribute::of(attribute) {
            None => continue,
            Some(TestAttribute::Ignore) => {
                options.read_ignore(attribute)?;
                continue;
            }
            Some(TestAttribute::ShouldPanic) => {
                "a panic always fails a case; remove this, and return whether the outcome is right"
            }
            Some(TestAttribute::Test) => "a case cannot also be a test; remove this attribute",
            Some(TestAttribute::EvalCase) => "`#[eval_case]` is given twice; merge the options",
        };
        return Err(Error::new_spanned(attribute, problem));
    }
    Ok(options)
}

fn validate(signature: &Signature) -> Result<()> {
    if let syn::Safety::Unsafe(keyword) = signature.safety {
        return Err(Error::new(keyword.span, "a case cannot be `unsafe`; use a block inside it"));
    }
    let mut generics = signature.generics.params.iter();
    if let Some(generic) = generics.find(|param| !matches!(param, syn::GenericParam::Lifetime(_))) {
        let problem = "a case cannot be generic; call the generic function from a plain one";
        return Err(Error::new_spanned(generic, problem));
    }
    for (index, input) in signature.inputs.iter().enumerate() {
        let problem = match input {
            FnArg::Receiver(_) => "a case cannot be a method; move it out of the `impl`",
            FnArg::Typed(typed) if index == 0 && is_shared_reference(&typed.ty) => continue,
            FnArg::Typed(_) => {
                "a case takes nothing or one `&Attempt`; for rows of data, use `golden_set!`"
            }
        };
        return Err(Error::new_spanned(input, problem));
    }
    Ok(())
}

fn is_shared_reference(parameter: &Type) -> bool {
    match parameter {
        Type::Group(group) => is_shared_reference(&group.elem),
        Type::Reference(reference) => reference.mutability.is_none(),
        _ => false,
    }
}
