//! What a module's macro tells the `world!` or `module!` that includes it.

use super::lists::LISTS;
use super::parse::{Declaration, Entry};
use crate::util::{short_spelling, spelling, unique_key};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, GenericArgument, LitBool, LitInt, LitStr, Path, PathArguments, Result, bracketed, parenthesized};

/// An entry, without its type.
#[derive(Clone)]
pub struct Outline {
    pub label: String,
    pub stable_name: String,
    /// As [`Entry::flag`].
    pub flag: bool,
}

/// One module: that of the macro, or one that it includes.
#[derive(Clone)]
pub struct Summary {
    pub key: u64,
    pub name: String,
    /// Its generic arguments, as the including declaration would spell them. For a module itself, its parameters.
    pub arguments: Vec<String>,
    /// By `List`.
    pub lists: [Vec<Outline>; LISTS.len()],
}

impl Summary {
    pub fn of(module: &Declaration) -> Self {
        let outline = |it: &Entry| Outline { label: it.label.clone(), stable_name: it.stable_name(), flag: it.flag };
        Self {
            key: unique_key(&module.name),
            name: module.name.unraw().to_string(),
            arguments: module.parameters.names().iter().map(spelling).collect(),
            lists: module.lists.each_ref().map(|list| list.iter().map(outline).collect()),
        }
    }

    /// Whether both are one module with arguments of the same spelling.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.key, &self.arguments) == (other.key, &other.arguments)
    }

    /// The same with the arguments of `include` in place of the parameters of the module that it names.
    pub fn instance(&self, parameters: &[String], include: &Path) -> Self {
        let mut instance = self.clone();
        if self.is_generic() {
            let (full, short): (Vec<_>, Vec<_>) =
                arguments(include).iter().map(|it| (spelling(it), short_spelling(it))).unzip();
            instance.arguments.iter_mut().for_each(|text| substitute(text, parameters, &full));
            let names = instance.lists.iter_mut().flatten().flat_map(|it| [&mut it.label, &mut it.stable_name]);
            names.for_each(|text| substitute(text, parameters, &short));
        }
        instance
    }

    pub fn is_generic(&self) -> bool {
        !self.arguments.is_empty()
    }
}

impl Declaration {
    /// Leaves out each `include` that has more or fewer arguments than its module has parameters.
    pub fn check_arguments(&mut self) {
        for at in (0..self.includes.len()).rev() {
            let (include, Some(module)) = (&self.includes[at], self.summaries[at].last()) else { continue };
            if arguments(include).len() != module.arguments.len() {
                let (name, parameters) = (&module.name, module.arguments.join(", "));
                let message = if module.is_generic() {
                    format!("`{name}` has the parameters `<{parameters}>`; give it an argument for each")
                } else {
                    format!("`{name}` has no parameters; remove its arguments")
                };
                self.errors.push(Error::new_spanned(self.includes.remove(at), message));
                self.summaries.remove(at);
            }
        }
    }
}

fn arguments(include: &Path) -> Vec<&GenericArgument> {
    match include.segments.last().map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(given)) => given.args.iter().collect(),
        _ => Vec::new(),
    }
}

/// Replaces each word of the text that is a parameter with its argument.
fn substitute(text: &mut String, parameters: &[String], arguments: &[String]) {
    let is_separator = |c: char| !(c.is_alphanumeric() || c == '_' || c == '#');
    let replace = |piece: &str| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(is_separator).len());
        let argument = parameters.iter().zip(arguments).find(|(parameter, _)| *parameter == word);
        [argument.map_or(word, |(_, argument)| argument), rest].concat()
    };
    *text = text.split_inclusive(is_separator).map(replace).collect();
}

fn text(input: ParseStream<'_>) -> Result<String> {
    Ok(input.parse::<LitStr>()?.value())
}

fn all<T>(input: ParseStream<'_>, item: fn(ParseStream<'_>) -> Result<T>) -> Result<Vec<T>> {
    let content;
    bracketed!(content in input);
    std::iter::from_fn(|| (!content.is_empty()).then(|| item(&content))).collect()
}

impl Parse for Summary {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let content;
        parenthesized!(content in input);
        let (key, name) = (content.parse::<LitInt>()?.base10_parse()?, text(&content)?);
        let mut summary = Self { key, name, arguments: all(&content, text)?, lists: Default::default() };
        for list in &mut summary.lists {
            *list = all(&content, |input| {
                Ok(Outline { label: text(input)?, stable_name: text(input)?, flag: input.parse::<LitBool>()?.value })
            })?;
        }
        Ok(summary)
    }
}

impl ToTokens for Summary {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { key, name, arguments, lists } = self;
        let lists = lists.iter().map(|list| {
            let entries = list.iter().map(|Outline { label, stable_name, flag }| quote!(#label #stable_name #flag));
            quote!([#(#entries)*])
        });
        tokens.extend(quote!((#key #name [#(#arguments)*] #(#lists)*)));
    }
}
