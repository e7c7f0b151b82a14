//! A set's `system` and `scorer`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Result, ReturnType, Stmt};

use crate::options::Entry;
use crate::registration::generated_at;

#[derive(Clone, Copy)]
pub(crate) enum Role {
    System,
    Scorer,
}

impl Role {
    /// What the stage is given. It may leave out the last.
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::System => &["__row", "__attempt"],
            Self::Scorer => &["__output", "__row", "__attempt"],
        }
    }

    fn usage(self) -> &'static str {
        match self {
            Self::System => "`system` takes `|row|` or `|row, attempt|`",
            Self::Scorer => "`scorer` takes `|output, row|` or `|output, row, attempt|`",
        }
    }
}

/// A closure, or an expression that gives a function, such as its path.
pub(crate) struct Stage {
    role: Role,
    key: Span,
    code: Expr,
}

impl Stage {
    pub(crate) fn parse(entry: &Entry<'_>, role: Role) -> Result<Self> {
        let example = match role {
            Role::System => "|row| ...",
            Role::Scorer => "|output, row| ...",
        };
        let mut code = entry.value(example)?.parse()?;
        while let Expr::Group(syn::ExprGroup { expr, .. }) = code {
            code = *expr;
        }
        if let Expr::Closure(closure) = &code {
            let most = role.arguments().len();
            if !(most - 1..=most).contains(&closure.inputs.len()) {
                let (open, inputs, close) =
                    (&closure.inputs_begin, &closure.inputs, &closure.inputs_end);
                return Err(Error::new_spanned(quote!(#open #inputs #close), role.usage()));
            }
        }
        Ok(Self { role, key: entry.key.span(), code })
    }

    pub(crate) fn tokens(&self) -> TokenStream {
        self.code.to_token_stream()
    }

    /// The call that adds this stage to the run time's builder.
    pub(crate) fn expand(self) -> TokenStream {
        let at = generated_at(self.key);
        let arguments: Vec<_> =
            self.role.arguments().iter().map(|name| Ident::new(name, at)).collect();
        let (bindings, thunk) = match &self.code {
            Expr::Closure(closure) => inline(closure, &arguments, at),
            function => (TokenStream::new(), call(function, &arguments)),
        };
        let (method, finish) = match self.role {
            Role::System => (Ident::new("system", at), quote_spanned!(at=> .split().owned())),
            Role::Scorer => (Ident::new("scorer", at), TokenStream::new()),
        };
        // The fallbacks are imported in a block of their own, where users' code cannot see them.
        quote_spanned! {at=>
            .#method(|#(#arguments),*| {
                #bindings
                let __stage = ::eval_harness::__private::stage(#thunk);
                {
                    use ::eval_harness::__private::fallbacks::*;
                    __stage.run(__attempt) #finish
                }
            })
        }
    }
}

/// A closure without parameters that calls `function` with as many of `arguments` as it takes.
fn call(function: &Expr, arguments: &[Ident]) -> TokenStream {
    let at = generated_at(function.span());
    let required = &arguments[..arguments.len() - 1];
    let types = required.iter().map(|_| quote!(_));
    quote_spanned! {at=>
        || ::eval_harness::__private::function::<(#(#types,)*), _, _, _>(#function)
            .call((#(#required,)*), __attempt)
    }
}

/// The closure's parameters as `let` statements, and the rest as a closure without parameters.
/// So they need no annotations, an annotation such as `&str` coerces, and the result may borrow.
fn inline(closure: &ExprClosure, arguments: &[Ident], at: Span) -> (TokenStream, TokenStream) {
    let ExprClosure { inputs, output, body, asyncness, .. } = closure;
    let bindings = inputs
        .iter()
        .zip(arguments)
        .map(|(pattern, argument)| quote_spanned!(at=> let #pattern = #argument;))
        .collect();
    let rest = if matches!(output, ReturnType::Default) && leaves_error_type_open(body) {
        quote_spanned!(at=> -> ::eval_harness::__private::AnyResult<_> { #body })
    } else {
        quote!(#output #body)
    };
    let thunk = match asyncness {
        Some(_) => quote_spanned!(at=> || ::eval_harness::__private::call_async(async || #rest)),
        None => quote_spanned!(at=> || #rest),
    };
    (bindings, thunk)
}

/// Whether `body` ends in `Ok(..)` and has no other way out than `?`, so that nothing names its
/// error type and rustc would ask for an annotation.
fn leaves_error_type_open(body: &Expr) -> bool {
    fn ends_in_ok(expression: &Expr) -> bool {
        match expression {
            Expr::Block(block) => {
                matches!(block.block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_ok(last))
            }
            Expr::Call(call) => matches!(&*call.func, Expr::Path(path) if path.path.is_ident("Ok")),
            _ => false,
        }
    }
    fn may_return(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => may_return(group.stream()),
            TokenTree::Ident(word) => word == "return" || word == "bail" || word == "ensure",
            _ => false,
        })
    }
    ends_in_ok(body) && !may_return(body.to_token_stream())
}
