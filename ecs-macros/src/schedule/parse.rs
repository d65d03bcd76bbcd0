//! The grammar of schedules and sets. `if` binds tightest, then `->`, then `,`.

use crate::cfg::enabled;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, Path, Result, Token, Visibility, braced, parenthesized, token};

mod keyword {
    syn::custom_keyword!(set);
    syn::custom_keyword!(stage);
    syn::custom_keyword!(order);
}

pub enum Node {
    Named(Path),
    Chain(Vec<Node>),
    Unordered(Vec<Node>),
    If { body: Box<Node>, condition: Path, negated: bool },
}

pub struct Stage {
    pub name: Ident,
    pub in_order: bool,
    pub is_fused: bool,
    pub body: Node,
}

pub enum Body {
    Set(Node),
    Stages(Vec<Stage>),
}

pub struct Item {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub body: Body,
    /// A mistake inside the braces. The body is then empty, so that this is the only error.
    pub error: Option<Error>,
}

pub struct Items(pub Vec<Item>);

impl Parse for Items {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut items = Vec::new();
        while !input.is_empty() {
            let mut attributes = input.call(Attribute::parse_outer)?;
            let (enabled, visibility) = (crate::cfg::take(&mut attributes), input.parse()?);
            crate::lints::relax(&mut attributes);
            let is_set = input.peek2(Ident) && input.parse::<Option<keyword::set>>()?.is_some();
            if !input.peek2(token::Brace) {
                return Err(input.error("expected `Name { stage update { .. } }` or `set Name { .. }`"));
            }
            let (name, content): (Ident, _) = (input.parse()?, input.parse::<proc_macro2::Group>()?.stream());
            let parse = |input: ParseStream<'_>| {
                if is_set { set(&name, input).map(Body::Set) } else { stages(input).map(Body::Stages) }
            };
            let (body, error) = match syn::parse::Parser::parse2(parse, content) {
                Ok(body) => (body, None),
                Err(error) if is_set => (Body::Set(Node::Chain(Vec::new())), Some(error)),
                Err(error) => (Body::Stages(Vec::new()), Some(error)),
            };
            items.extend(enabled.then_some(Item { attributes, visibility, name, body, error }));
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(Self(items))
    }
}

fn set(name: &Ident, input: ParseStream<'_>) -> Result<Node> {
    let body = list(input)?;
    let mut open = vec![&body];
    while let Some(node) = open.pop() {
        match node {
            Node::Named(path) if crate::util::is(path, &name.unraw().to_string()) => {
                return Err(Error::new_spanned(path, format!("the set `{name}` contains itself; remove this")));
            }
            Node::Named(_) => {}
            Node::Chain(parts) | Node::Unordered(parts) => open.extend(parts),
            Node::If { body, .. } => open.push(body),
        }
    }
    Ok(body)
}

fn stages(input: ParseStream<'_>) -> Result<Vec<Stage>> {
    let mut stages: Vec<Stage> = Vec::new();
    while !input.is_empty() {
        let (enabled, is_fused) = stage_attributes(input)?;
        if input.parse::<Option<keyword::stage>>()?.is_none() {
            return Err(input.error("systems go inside a stage; write `stage update { .. }`"));
        }
        let name: Ident = input.parse()?;
        let in_order = input.parse::<Option<Token![in]>>()?.is_some();
        if in_order {
            input.parse::<keyword::order>()?;
        }
        let content;
        braced!(content in input);
        let body = list(&content)?;
        if enabled && stages.iter().any(|stage| stage.name.unraw() == name.unraw()) {
            return Err(Error::new_spanned(
                &name,
                format!("there are two stages named `{name}`; rename or merge them"),
            ));
        }
        stages.extend(enabled.then_some(Stage { name, in_order, is_fused, body }));
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(stages)
}

/// Whether the stage is there, and whether it is fused.
fn stage_attributes(input: ParseStream<'_>) -> Result<(bool, bool)> {
    let mut attributes = input.call(Attribute::parse_outer)?;
    let enabled = crate::cfg::take(&mut attributes);
    attributes.retain(|it| !crate::util::is(it.path(), "doc"));
    match attributes.iter().find(|it| !matches!(&it.meta, syn::Meta::Path(path) if crate::util::is(path, "fused"))) {
        Some(other) => Err(Error::new_spanned(other, "a stage takes only `#[fused]` and `#[cfg(..)]`")),
        None => Ok((enabled, !attributes.is_empty())),
    }
}

fn list(input: ParseStream<'_>) -> Result<Node> {
    let mut members = Vec::new();
    while !input.is_empty() {
        members.push(chain(input)?);
        if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
            return Err(input.error("expected `,`, `->` or `if`"));
        }
    }
    Ok(if members.len() == 1 { members.remove(0) } else { Node::Unordered(members) })
}

fn chain(input: ParseStream<'_>) -> Result<Node> {
    let mut links = Vec::new();
    loop {
        let (enabled, link) = (enabled(input)?, guarded(input)?);
        links.extend(enabled.then_some(link));
        if input.parse::<Option<Token![->]>>()?.is_none() {
            return Ok(if links.len() == 1 { links.remove(0) } else { Node::Chain(links) });
        }
    }
}

fn guarded(input: ParseStream<'_>) -> Result<Node> {
    let mut node = if input.peek(token::Paren) {
        let content;
        parenthesized!(content in input);
        list(&content)?
    } else {
        Node::Named(name(input)?)
    };
    while input.parse::<Option<Token![if]>>()?.is_some() {
        let negated = input.parse::<Option<Token![!]>>()?.is_some();
        node = Node::If { body: Box::new(node), condition: name(input)?, negated };
    }
    Ok(node)
}

fn name(input: ParseStream<'_>) -> Result<Path> {
    let path = input.parse().map_err(|error| Error::new(error.span(), "expected the name of a system or a set"))?;
    if input.peek(token::Paren) {
        return Err(input.error("a system is named, not called; arguments go in angle brackets, as in `every::<3>`"));
    }
    Ok(path)
}
