//! The grammar of `world!` and `module!`.

use super::lists::{LISTS, List};
use super::summary::Summary;
use crate::generics::Parameters;
use crate::util::{is, last_segment, short_spelling, spelling, unwrapped};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Result, Token, Type, Visibility};
use syn::{braced, bracketed, parenthesized};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    World,
    Module,
}

impl Form {
    fn keys(self) -> Vec<&'static str> {
        let layouts = ["groups", "sectors"].into_iter().filter(|_| self == Self::World);
        LISTS.map(List::key).into_iter().chain(["states", "views", "include"]).chain(layouts).collect()
    }
}

pub struct Entry {
    pub ty: Type,
    /// How the list spells it, without modules.
    pub label: String,
    pub initial: Option<Expr>,
    pub name: Option<LitStr>,
    pub limit: Option<Expr>,
    /// The relation that a triggered event climbs.
    pub climbs: Option<Type>,
    /// Whether it has its list's bare attribute, such as `#[external]`. For a schedule, whether it is a view, and for a
    /// resource, whether it is a state.
    pub flag: bool,
    /// `on_add`, `on_replace` and `on_remove`.
    pub hooks: [Option<Expr>; 3],
}

/// A group or a sector.
pub struct Layout {
    pub members: Vec<Type>,
    pub label: String,
}

pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub parameters: Parameters,
    /// By `List`.
    pub lists: [Vec<Entry>; LISTS.len()],
    /// The entries that have `#[overrides]`.
    pub overrides: Vec<(List, Entry)>,
    pub includes: Vec<Path>,
    /// For each include that has answered: its module, and all that this includes in turn.
    pub summaries: Vec<Vec<Summary>>,
    pub groups: Vec<Layout>,
    pub sectors: Vec<Layout>,
    /// Mistakes whose entry was left out, so that the rest can still be generated.
    pub errors: Vec<Error>,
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
        parameters: Parameters::parse(input)?,
        lists: Default::default(),
        overrides: Vec::new(),
        includes: Vec::new(),
        summaries,
        groups: Vec::new(),
        sectors: Vec::new(),
        errors: Vec::new(),
    };
    if form == Form::World && !declaration.parameters.is_empty() {
        let message = "a world takes no parameters; give them to a `module!`, and include that with arguments";
        return Err(Error::new_spanned(&declaration.parameters.0, message));
    }
    let body;
    braced!(body in input);
    let keys = form.keys();
    while !body.is_empty() {
        let enabled = crate::cfg::take(&mut body.call(Attribute::parse_outer)?);
        let key: Ident = body.parse()?;
        body.parse::<Token![:]>()?;
        let content;
        bracketed!(content in body);
        match keys.iter().find(|known| key.unraw() == known) {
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
    if form == Form::Module {
        let message = "only a world can override an entry; move this to the `world!`";
        declaration.errors.extend(declaration.overrides.drain(..).map(|(_, it)| Error::new_spanned(it.ty, message)));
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
    fn read_list(&mut self, key: &str, input: ParseStream<'_>) -> Result<()> {
        while !input.is_empty() {
            let mut attributes = input.call(Attribute::parse_outer)?;
            let enabled = crate::cfg::take(&mut attributes);
            attributes.retain(|attribute| !is(attribute.path(), "doc"));
            let is_layout = matches!(key, "groups" | "sectors") && input.peek(syn::token::Paren);
            let ty = if is_layout { members(input)? } else { input.parse()? };
            let initial = input.parse::<Option<Token![=]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
            if enabled && let Err(error) = self.add(key, attributes, ty, initial) {
                self.errors.push(error);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    fn add(&mut self, key: &str, mut attributes: Vec<Attribute>, ty: Type, initial: Option<Expr>) -> Result<()> {
        let (world, written) = (self.name.clone(), spelling(&ty));
        let twice = |ty| Err(Error::new_spanned(ty, format!("`{world}` lists `{written}` twice; remove one of them")));
        if let Some(initial) = initial.as_ref().filter(|_| !matches!(key, "resources" | "states")) {
            self.errors.push(Error::new_spanned(initial, "only a resource or a state has a first value; remove this"));
        }
        let flagged = match key {
            "views" => Some(List::Schedules),
            "states" => Some(List::Resources),
            _ => None,
        };
        if let Some(list) = LISTS.into_iter().find(|list| list.key() == key).or(flagged) {
            let mark = attributes.iter().position(|it| is(it.path(), "overrides")).map(|at| attributes.remove(at));
            let overrides = self.overrides.iter().filter(|it| it.0 == list).map(|it| &it.1);
            let entries = self.lists[list as usize].iter().chain(overrides);
            if entries.clone().any(|entry| spelling(&entry.ty) == written) {
                return twice(ty);
            }
            let mut entry = Entry { initial, flag: flagged.is_some(), ..Entry::new(ty) };
            // A short spelling takes the name in `greet::<Health>` for a module.
            if let (List::Observers, true, Some(last)) = (list, entry.label.starts_with('<'), last_segment(&entry.ty)) {
                entry.label = format!("{}::{}", last.ident, entry.label);
            }
            let read = attributes.iter().try_for_each(|attribute| entry.read_option(list, attribute));
            let namesake = entry.name.as_ref().and_then(|name| {
                let is_same = |other: &&Entry| other.name.as_ref().is_some_and(|other| other.value() == name.value());
                let other = spelling(&entries.clone().find(is_same)?.ty);
                let message = format!("`{other}` and `{written}` are both named {:?}; rename one", name.value());
                Some(Error::new_spanned(name, message))
            });
            match mark {
                Some(mark) if read.is_ok() => self.add_override(list, entry, &mark, &attributes)?,
                Some(_) => {}
                None => self.lists[list as usize].push(entry),
            }
            return namesake.map_or(read, Err);
        }
        match (key, unwrapped(&ty)) {
            ("include", Type::Path(path)) => self.includes.push(path.path.clone()),
            ("include", _) => {
                return Err(Error::new_spanned(ty, "expected the name of a trait that `module!` declared"));
            }
            (kind, members) => {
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
        }
        attributes
            .first()
            .map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, "only `#[cfg(..)]` can stand here")))
    }
}

impl Entry {
    /// An entry without attributes or a first value.
    pub fn new(ty: Type) -> Self {
        Self {
            label: short_spelling(&ty),
            ty,
            initial: None,
            name: None,
            limit: None,
            climbs: None,
            flag: false,
            hooks: Default::default(),
        }
    }

    pub fn stable_name(&self) -> String {
        self.name.as_ref().map_or_else(|| self.label.clone(), LitStr::value)
    }

    fn read_option(&mut self, list: List, attribute: &Attribute) -> Result<()> {
        let options = list.options();
        let repeated = match options.iter().copied().find(|option| is(attribute.path(), option)) {
            Some("name") => self.name.replace(attribute.parse_args()?).is_some(),
            Some("limit") => self.limit.replace(attribute.parse_args()?).is_some(),
            Some("climbs") => self.climbs.replace(attribute.parse_args()?).is_some(),
            Some("on_add") => self.hooks[0].replace(attribute.parse_args()?).is_some(),
            Some("on_replace") => self.hooks[1].replace(attribute.parse_args()?).is_some(),
            Some("on_remove") => self.hooks[2].replace(attribute.parse_args()?).is_some(),
            Some(_) => attribute.meta.require_path_only().map(|_| std::mem::replace(&mut self.flag, true))?,
            None if options.is_empty() => {
                return Err(Error::new_spanned(attribute, "only `#[cfg(..)]` can stand here"));
            }
            None => {
                let message = format!("unknown attribute; this list takes `cfg`, `{}`", options.join("`, `"));
                return Err(Error::new_spanned(attribute, message));
            }
        };
        if repeated { Err(Error::new_spanned(attribute, "this attribute is given twice; remove one")) } else { Ok(()) }
    }
}
