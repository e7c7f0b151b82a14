//! `golden_set!`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, LitStr, Result, Type};

use crate::fingerprint::fingerprint;
use crate::options::{Entry, Options, Separator, each_entry, optional};
use crate::registration::{Registration, generated_at};
use crate::rows;
use crate::stage::{Role, Stage};

const OWN_OPTIONS: [&str; 12] = [
    "name", "row", "file", "folder", "rows", "system", "scorer", "id", "slice_by", "group_by",
    "expected", "ignore",
];

#[derive(Default)]
struct Set {
    name: Option<Ident>,
    row: Option<Type>,
    /// An expression of the run time's `Rows`.
    rows: Option<TokenStream>,
    system: Option<Stage>,
    scorer: Option<Stage>,
    id: Option<LitStr>,
    slice_by: Vec<LitStr>,
    group_by: Option<LitStr>,
    expected: Vec<LitStr>,
    options: Options,
}

impl Parse for Set {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut set = Self::default();
        for attribute in input.call(Attribute::parse_outer)? {
            if attribute.path().is_ident("ignore") {
                set.options.read_ignore(&attribute)?;
            } else if !attribute.path().is_ident("doc") {
                let problem = "only `#[ignore]` goes here; put `#[cfg]` above `golden_set!`";
                return Err(Error::new_spanned(attribute, problem));
            }
        }
        each_entry(input, Separator::Colon, &mut |entry| set.read(entry))?;
        Ok(set)
    }
}

impl Set {
    fn read(&mut self, entry: &Entry<'_>) -> Result<()> {
        match entry.name.as_str() {
            "name" => self.name = Some(entry.parse("tickets")?),
            "row" => self.row = Some(entry.parse("Ticket")?),
            "file" | "folder" | "rows" if self.rows.is_some() => {
                return Err(
                    entry.error("a set has one of `file`, `folder` and `rows`; make two sets")
                );
            }
            "file" => self.rows = Some(file(&entry.parse(r#""golden/tickets.jsonl""#)?)),
            "folder" => {
                let path: Expr = entry.parse(r#""golden/tasks""#)?;
                self.rows = Some(quote!(::eval_harness::__private::Rows::Folder(#path)));
            }
            "rows" => self.rows = Some(rows::parse(entry.value(rows::EXAMPLE)?)?),
            "system" => self.system = Some(Stage::parse(entry, Role::System)?),
            "scorer" => self.scorer = Some(Stage::parse(entry, Role::Scorer)?),
            "id" => self.id = Some(entry.text(r#""column""#)?),
            "slice_by" => self.slice_by = entry.texts(r#"["column"]"#)?,
            "group_by" => self.group_by = Some(entry.text(r#""column""#)?),
            "expected" => self.expected = entry.texts(r#"["column"]"#)?,
            "ignore" if entry.is_bare() => self.options.ignore = Some(String::new()),
            "ignore" => self.options.ignore = Some(entry.text(r#""why""#)?.value()),
            _ => self.options.read(entry, &OWN_OPTIONS)?,
        }
        Ok(())
    }
}

/// The rows of a file. The expression is in a static, so a format that is off fails the build.
fn file(path: &Expr) -> TokenStream {
    quote_spanned! {generated_at(path.span())=>
        {
            let __path: &::core::primitive::str = #path;
            if let ::core::option::Option::Some(__cause) = ::eval_harness::__private::missing_feature(__path) {
                ::core::panic!("{}", __cause);
            }
            ::eval_harness::__private::Rows::File(__path)
        }
    }
}

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let Set { name, row, rows, system, scorer, id, slice_by, group_by, expected, options } =
        syn::parse2(input)?;
    let name = name.ok_or_else(|| {
        Error::new(Span::call_site(), "this set has no name; add one, as in `name: tickets`")
    })?;
    let lacks = |what: &str| Error::new(name.span(), format_args!("this set has no {what}"));
    let rows = rows
        .ok_or_else(|| lacks(r#"data; add `file: "path"`, `folder: "path"` or `rows: [...]`"#))?;
    let system = system.ok_or_else(|| lacks("system; add `system: |row| ...`"))?;

    let code = fingerprint(scorer.as_ref().map(Stage::tokens).unwrap_or_default());
    let at_row = generated_at(row.as_ref().map_or(name.span(), Spanned::span));
    let row = row.map_or_else(|| quote!(::eval_harness::Row), |row| quote!(#row));
    let system = system.expand();
    let scorer = scorer.map_or_else(|| quote_spanned!(at_row=> .scored_by_row()), Stage::expand);
    let (id, group_by) = (optional(&id, name.span()), optional(&group_by, name.span()));
    let registration = Registration {
        name: &name,
        code,
        options: &options,
        is_async: quote!(__STAGES.is_async),
        body: quote!(::eval_harness::__private::Body::Set(&__SET)),
    }
    .expand();
    Ok(quote! {
        const _: () = {
            const __STAGES: ::eval_harness::__private::Erased = ::eval_harness::__private::erase(
                &const { ::eval_harness::__private::rows_of::<#row>() #system #scorer }
            );
            static __SET: ::eval_harness::__private::SetSpec = ::eval_harness::__private::SetSpec {
                rows: #rows,
                columns: ::eval_harness::__private::Columns {
                    id: #id,
                    slice_by: &[#(#slice_by),*],
                    group_by: #group_by,
                    expected: &[#(#expected),*],
                },
                load: |__request| __STAGES.load(__request),
            };
            #registration
        };
    })
}
