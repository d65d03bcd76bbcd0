//! Reads `#[component(..)]`.

use crate::util::is;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Field, Member, Result, Token, Type};

#[derive(Default)]
pub struct Options {
    pub compare: bool,
    pub versioned: bool,
    pub stamped: bool,
    pub split: bool,
    /// Each with its value, if that is not the default.
    pub requires: Vec<(Type, Option<Expr>)>,
    pub tracked: Vec<(Member, Field)>,
}

fn ours(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| is(attribute.path(), "component"))
}

fn requirement(input: ParseStream<'_>) -> Result<(Type, Option<Expr>)> {
    let advice = "expected a type; for another value than the default, write `requires(Health = Health(10))`";
    let mistake = input.error(advice);
    let ty = input.parse().ok().filter(|_| input.is_empty() || input.peek(Token![,]) || input.peek(Token![=]));
    Ok((ty.ok_or(mistake)?, input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?))
}

pub fn options(input: &DeriveInput) -> Result<Options> {
    let mut options = Options::default();
    for attribute in ours(&input.attrs) {
        attribute.parse_nested_meta(|meta| {
            match meta.path.get_ident().map(|name| name.unraw().to_string()).as_deref() {
                Some("compare") => options.compare = true,
                Some("versioned") => options.versioned = true,
                Some("stamped") => options.stamped = true,
                Some("split") if matches!(input.data, Data::Struct(_)) => options.split = true,
                Some("split") => return Err(meta.error("only a struct has fields to split; remove this")),
                Some("requires") => {
                    let list;
                    syn::parenthesized!(list in meta.input);
                    options.requires.extend(list.parse_terminated(requirement, Token![,])?);
                }
                _ => {
                    return Err(meta.error(
                        "unknown option; a component takes `compare`, `versioned`, `stamped`, `split` and `requires(..)`, \
                         and its hooks, name and limit go on its entry in `world!`",
                    ));
                }
            }
            Ok(())
        })?;
    }
    match &input.data {
        Data::Struct(data) => {
            for (field, member) in data.fields.iter().zip(data.fields.members()) {
                for attribute in ours(&field.attrs) {
                    let unknown = "unknown option; a field takes `#[component(track)]`";
                    attribute
                        .parse_nested_meta(|meta| is(&meta.path, "track").then_some(()).ok_or(meta.error(unknown)))?;
                }
                if ours(&field.attrs).next().is_some() {
                    options.tracked.push((member, field.clone()));
                }
            }
        }
        Data::Enum(data) => {
            let fields = data.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.attrs);
            let mut misplaced =
                fields.chain(data.variants.iter().map(|variant| &variant.attrs)).flat_map(|list| ours(list));
            if let Some(attribute) = misplaced.next() {
                return Err(Error::new_spanned(
                    attribute,
                    "only the fields of a struct can be tracked apart; remove this",
                ));
            }
        }
        Data::Union(_) => {}
    }
    Ok(options)
}
