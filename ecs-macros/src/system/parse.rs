//! Reads a system's options, parameters and filters, and takes their attributes off the function.

use crate::util::{is, last_segment};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, FnArg, GenericParam, ItemFn, LitStr, Pat, Result, Token, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Entity,
    /// The payload of an edge.
    Edge,
    /// Of the entity that an edge points to.
    Target,
    /// Anything that does not belong to the current entity.
    Other,
}

const ROLES: [(&str, Role); 4] =
    [("read", Role::Read), ("write", Role::Write), ("edge", Role::Edge), ("target", Role::Target)];

/// The parameters whose type arguments are all listed in the world, and so have ids.
pub const NAMING_LISTED: [&str; 12] = [
    "Query",
    "Single",
    "Res",
    "ResMut",
    "EventReader",
    "EventWriter",
    "Removed",
    "History",
    "Relations",
    "RelationsMut",
    "AddedEdges",
    "RemovedEdges",
];

pub struct Param {
    pub role: Role,
    /// The names that its pattern binds.
    pub names: String,
    pub ty: Type,
    pub filters: Vec<Type>,
}

#[derive(Default)]
pub struct System {
    /// For a parallel system, the most entities in one piece.
    pub grain: Option<TokenStream>,
    pub name: Option<LitStr>,
    pub params: Vec<Param>,
    pub filters: Vec<Type>,
    /// For each filter, the name of the parameter that it stands on, if any.
    pub filter_names: Vec<String>,
}

impl System {
    pub fn has(&self, roles: &[Role]) -> bool {
        self.params.iter().any(|param| roles.contains(&param.role))
    }

    /// Whether it runs once per entity or edge.
    pub fn repeats(&self) -> bool {
        self.params.iter().any(|param| param.role != Role::Other)
    }

    /// The type of the world, if the parameters are a `&mut` of it and at most a `Params`.
    pub fn exclusive(&self) -> Option<&Type> {
        let mut others = self.params.iter().filter(|param| !param.is_beside());
        let (Some(Param { role: Role::Other, ty, .. }), None) = (others.next(), others.next()) else { return None };
        let Type::Reference(reference) = crate::util::unwrapped(ty) else { return None };
        reference.mutability.filter(|_| self.params.len() <= 2).map(|_| &*reference.elem)
    }
}

impl Param {
    /// Whether it is spelled as the `Params` of an exclusive system.
    pub fn is_beside(&self) -> bool {
        self.role == Role::Other && crate::util::argument_of(&self.ty, "Params").is_some()
    }
}

pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident.unraw() == name)
}

fn take(attributes: &mut Vec<Attribute>, wanted: impl Fn(&Attribute) -> bool) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| wanted(attribute)).collect()
}

fn filters(attributes: &[Attribute]) -> Result<Vec<Type>> {
    let lists =
        attributes.iter().map(|attribute| attribute.parse_args_with(Punctuated::<Type, Token![,]>::parse_terminated));
    Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A pattern as the library reads it: `(mut a, _b, _)` gives `(a,b,)`.
fn names(pattern: &Pat) -> String {
    match pattern {
        Pat::Ident(binding) => binding.ident.unraw().to_string().trim_start_matches('_').to_owned(),
        Pat::Paren(paren) => names(&paren.pat),
        Pat::Rest(_) => "..".to_owned(),
        Pat::Tuple(tuple) => format!("({})", tuple.elems.iter().map(names).collect::<Vec<_>>().join(",")),
        _ => String::new(),
    }
}

/// The path of `ecs`, which stands in brackets before the options if the macro called itself, and the options.
pub fn root(options: TokenStream) -> (TokenStream, TokenStream) {
    let mut tokens = options.clone().into_iter();
    match tokens.next() {
        Some(TokenTree::Group(path)) if path.delimiter() == Delimiter::Bracket => (path.stream(), tokens.collect()),
        _ => (crate::root::ecs(), options),
    }
}

pub fn system(options: TokenStream, function: &mut ItemFn) -> Result<System> {
    // Every attribute comes off before the first error, so that the compiler adds none of its own.
    let own_filters = take(&mut function.attrs, |attribute| is_named(attribute, "filter"));
    for mut param in std::mem::take(&mut function.sig.generics.params) {
        let attributes = match &mut param {
            GenericParam::Lifetime(param) => &mut param.attrs,
            GenericParam::Type(param) => &mut param.attrs,
            GenericParam::Const(param) => &mut param.attrs,
        };
        if crate::cfg::take(attributes) {
            function.sig.generics.params.push(param);
        }
    }
    let mut params = Vec::new();
    for mut input in std::mem::take(&mut function.sig.inputs) {
        if let FnArg::Typed(typed) = &mut input {
            if !crate::cfg::take(&mut typed.attrs) {
                continue;
            }
            let roles = take(&mut typed.attrs, |attribute| ROLES.iter().any(|(name, _)| is(attribute.path(), name)));
            params.push((
                roles,
                take(&mut typed.attrs, |attribute| is_named(attribute, "filter")),
                (*typed.ty).clone(),
                names(&typed.pat),
            ));
        }
        function.sig.inputs.push(input);
    }

    let mut system = System { filters: filters(&own_filters)?, ..System::default() };
    for (roles, own_filters, ty, names) in params {
        let role = match &roles[..] {
            [] if last_segment(&ty).is_some_and(|segment| segment.ident.unraw() == "Entity") => Role::Entity,
            [] => Role::Other,
            [attribute] => {
                attribute.meta.require_path_only()?;
                ROLES.iter().find(|(name, _)| is(attribute.path(), name)).map_or(Role::Other, |&(_, role)| role)
            }
            [_, second, ..] => {
                return Err(Error::new_spanned(second, "a parameter takes one attribute; `#[write]` can also read"));
            }
        };
        system.params.push(Param { role, names, ty, filters: filters(&own_filters)? });
    }
    syn::meta::parser(|meta| {
        if is(&meta.path, "parallel") {
            system.grain = Some(quote!(64));
            if meta.input.peek(syn::token::Paren) {
                meta.parse_nested_meta(|inner| {
                    if !is(&inner.path, "grain") {
                        return Err(inner.error("unknown option; write `parallel(grain = 16)`"));
                    }
                    let grain: Expr = inner.value()?.parse()?;
                    system.grain = Some(quote!(#grain));
                    Ok(())
                })?;
            }
        } else if is(&meta.path, "name") {
            system.name = Some(meta.value()?.parse()?);
        } else {
            return Err(
                meta.error("unknown option; a system takes `parallel`, `parallel(grain = n)` and `name = \"..\"`")
            );
        }
        Ok(())
    })
    .parse2(options)?;
    Ok(system)
}
