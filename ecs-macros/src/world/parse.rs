//! The grammar of `world!` and `module!`.

use crate::util::{is, short_spelling, spelling, unwrapped};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, Ident, LitInt, LitStr, Path, Result, Token, Type, Visibility};
use syn::{braced, bracketed, parenthesized};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    World,
    Module,
}

/// The four lists that hold data. The value is the list's number in a module's `Nth`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Components,
    Resources,
    Events,
    Relations,
}

pub const LISTS: [List; 4] = [List::Components, List::Resources, List::Events, List::Relations];
const KEYS: [&str; 9] =
    ["components", "resources", "events", "relations", "include", "groups", "sectors", "schedules", "views"];
/// How many of `KEYS` a module has.
const MODULE_KEYS: usize = 5;

impl List {
    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Components => &["name", "limit", "on_add", "on_replace", "on_remove"],
            Self::Resources => &["name"],
            Self::Events => &["name", "limit", "external"],
            Self::Relations => &["name", "limit"],
        }
    }
}

pub struct Entry {
    pub ty: Type,
    /// How the list spells it, without modules.
    pub label: String,
    pub initial: Option<Expr>,
    pub name: Option<LitStr>,
    pub limit: Option<Expr>,
    pub external: bool,
    /// `on_add`, `on_replace` and `on_remove`.
    pub hooks: [Option<Expr>; 3],
}

/// A group or a sector.
pub struct Layout {
    pub members: Vec<Type>,
    pub label: String,
}

pub struct Schedule {
    pub ty: Type,
    pub label: String,
    pub is_view: bool,
}

/// What a module's macro says about one module: itself, or one that it includes.
#[derive(Clone)]
pub struct Summary {
    pub key: u64,
    /// The length of each of `LISTS`.
    pub lengths: [usize; 4],
    pub external: Vec<usize>,
}

pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    /// By `List`.
    pub lists: [Vec<Entry>; 4],
    pub includes: Vec<Path>,
    /// For each include that has answered: its module, and all that this includes in turn.
    pub summaries: Vec<Vec<Summary>>,
    pub groups: Vec<Layout>,
    pub sectors: Vec<Layout>,
    pub schedules: Vec<Schedule>,
    /// Mistakes whose entry was left out, so that the rest can still be generated.
    pub errors: Vec<Error>,
}

impl Parse for Summary {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let content;
        parenthesized!(content in input);
        let key = content.parse::<LitInt>()?.base10_parse()?;
        let mut numbers = Vec::new();
        while !content.is_empty() {
            numbers.push(content.parse::<LitInt>()?.base10_parse()?);
        }
        let (&lengths, external) =
            numbers.split_first_chunk().ok_or_else(|| input.error("a malformed module summary"))?;
        Ok(Self { key, lengths, external: external.to_vec() })
    }
}

/// `None` if a `#[cfg]` turns the whole declaration off.
pub fn declaration(input: ParseStream<'_>, form: Form) -> Result<Option<Declaration>> {
    let mut summaries = Vec::new();
    while input.parse::<Option<Token![@]>>()?.is_some() {
        let content;
        bracketed!(content in input);
        summaries.insert(0, content.parse_terminated(Summary::parse, Token![,])?.into_iter().collect());
    }
    let mut attributes = input.call(Attribute::parse_outer)?;
    let (enabled, visibility) = (crate::cfg::take(&mut attributes), input.parse()?);
    crate::lints::relax(&mut attributes);
    match form {
        Form::World => _ = input.parse::<Token![struct]>()?,
        Form::Module => _ = input.parse::<Token![trait]>()?,
    }
    let mut declaration = Declaration {
        attributes,
        visibility,
        name: input.parse()?,
        lists: Default::default(),
        includes: Vec::new(),
        summaries,
        groups: Vec::new(),
        sectors: Vec::new(),
        schedules: Vec::new(),
        errors: Vec::new(),
    };
    let body;
    braced!(body in input);
    let keys = if form == Form::World { &KEYS[..] } else { &KEYS[..MODULE_KEYS] };
    while !body.is_empty() {
        let enabled = crate::cfg::take(&mut body.call(Attribute::parse_outer)?);
        let key: Ident = body.parse()?;
        body.parse::<Token![:]>()?;
        let content;
        bracketed!(content in body);
        match keys.iter().position(|known| key.unraw() == known) {
            Some(key) if enabled => declaration.read_list(key, &content)?,
            known => {
                content.parse::<proc_macro2::TokenStream>()?;
                let message = format!("unknown key `{key}`; the keys here are `{}`", keys.join("`, `"));
                declaration.errors.extend(known.is_none().then(|| Error::new_spanned(key, message)));
            }
        }
        if !body.is_empty() {
            body.parse::<Token![,]>()?;
        }
    }
    Ok(enabled.then_some(declaration))
}

/// The tuple of a group or a sector, without the members that a `#[cfg]` turns off.
fn members(input: ParseStream<'_>) -> Result<Type> {
    let content;
    let paren_token = parenthesized!(content in input);
    let member = |input: ParseStream<'_>| Ok(crate::cfg::enabled(input)?.then_some(input.parse::<Type>()?));
    let elems = content.parse_terminated(member, Token![,])?.into_iter().flatten().collect();
    Ok(Type::Tuple(syn::TypeTuple { attrs: Vec::new(), paren_token, elems }))
}

impl Declaration {
    fn read_list(&mut self, key: usize, input: ParseStream<'_>) -> Result<()> {
        while !input.is_empty() {
            let mut attributes = input.call(Attribute::parse_outer)?;
            let enabled = crate::cfg::take(&mut attributes);
            attributes.retain(|attribute| !is(attribute.path(), "doc"));
            let is_layout = matches!(KEYS[key], "groups" | "sectors") && input.peek(syn::token::Paren);
            let ty = if is_layout { members(input)? } else { input.parse()? };
            let initial = input.parse::<Option<Token![=]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
            if enabled && let Err(error) = self.add(key, &attributes, ty, initial) {
                self.errors.push(error);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    fn add(&mut self, key: usize, attributes: &[Attribute], ty: Type, initial: Option<Expr>) -> Result<()> {
        let (world, written) = (self.name.clone(), spelling(&ty));
        let twice = |ty| Err(Error::new_spanned(ty, format!("`{world}` lists `{written}` twice; remove one of them")));
        if let Some(initial) = initial.as_ref().filter(|_| KEYS[key] != "resources") {
            self.errors.push(Error::new_spanned(initial, "only a resource has a first value; remove this"));
        }
        if let Some(&list) = LISTS.get(key) {
            if self.lists[key].iter().any(|entry| spelling(&entry.ty) == written) {
                return twice(ty);
            }
            let mut entry = Entry {
                label: short_spelling(&ty),
                ty,
                initial,
                name: None,
                limit: None,
                external: false,
                hooks: Default::default(),
            };
            let read = attributes.iter().try_for_each(|attribute| entry.read_option(list, attribute));
            let namesake = entry.name.as_ref().and_then(|name| {
                let is_same = |other: &&Entry| other.name.as_ref().is_some_and(|other| other.value() == name.value());
                let other = spelling(&self.lists[key].iter().find(is_same)?.ty);
                let message = format!("`{other}` and `{written}` are both named {:?}; rename one", name.value());
                Some(Error::new_spanned(name, message))
            });
            self.lists[key].push(entry);
            return namesake.map_or(read, Err);
        }
        match (KEYS[key], unwrapped(&ty)) {
            ("include", Type::Path(path)) => self.includes.push(path.path.clone()),
            ("include", _) => {
                return Err(Error::new_spanned(ty, "expected the name of a trait that `module!` declared"));
            }
            (kind @ ("groups" | "sectors"), members) => {
                let members: Vec<_> = if let Type::Tuple(tuple) = members {
                    tuple.elems.iter().cloned().collect()
                } else {
                    vec![members.clone()]
                };
                if !(1..=12).contains(&members.len()) {
                    return Err(Error::new_spanned(ty, format!("each of the {kind} has from 1 to 12 members")));
                }
                let label = short_spelling(&quote::quote!((#(#members),*)));
                if kind == "groups" { &mut self.groups } else { &mut self.sectors }.push(Layout { members, label });
            }
            _ if self.schedules.iter().any(|other| spelling(&other.ty) == written) => return twice(ty),
            (kind, _) => self.schedules.push(Schedule { label: short_spelling(&ty), ty, is_view: kind == "views" }),
        }
        attributes
            .first()
            .map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, "only `#[cfg(..)]` can stand here")))
    }
}

impl Entry {
    fn read_option(&mut self, list: List, attribute: &Attribute) -> Result<()> {
        let options = list.options();
        let repeated = match options.iter().copied().find(|option| is(attribute.path(), option)) {
            Some("name") => self.name.replace(attribute.parse_args()?).is_some(),
            Some("limit") => self.limit.replace(attribute.parse_args()?).is_some(),
            Some("on_add") => self.hooks[0].replace(attribute.parse_args()?).is_some(),
            Some("on_replace") => self.hooks[1].replace(attribute.parse_args()?).is_some(),
            Some("on_remove") => self.hooks[2].replace(attribute.parse_args()?).is_some(),
            Some(_) => attribute.meta.require_path_only().map(|_| std::mem::replace(&mut self.external, true))?,
            None => {
                let message = format!("unknown attribute; this list takes `cfg`, `{}`", options.join("`, `"));
                return Err(Error::new_spanned(attribute, message));
            }
        };
        if repeated { Err(Error::new_spanned(attribute, "this attribute is given twice; remove one")) } else { Ok(()) }
    }
}
