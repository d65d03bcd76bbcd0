//! The grammar of schedules and sets. `if` binds tightest, then `->`, then `,`.

use super::condition::{Condition, is_in_state};
use super::stages::{Stage, stages};
use crate::cfg::enabled;
use crate::generics::Parameters;
use crate::util::is;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, Path, Result, Token, Visibility, parenthesized, token};

mod keyword {
    syn::custom_keyword!(set);
}

pub enum Node {
    Named(Path),
    Chain(Vec<Node>),
    Unordered(Vec<Node>),
    If { body: Box<Node>, condition: Condition },
}

impl Node {
    pub fn under(self, condition: Option<Condition>) -> Self {
        match condition {
            Some(condition) => Self::If { body: Box::new(self), condition },
            None => self,
        }
    }
}

pub enum Body {
    Set(Node),
    Stages(Vec<Stage>),
}

pub struct Item {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub parameters: Parameters,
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
            if !input.peek2(token::Brace) && !input.peek2(Token![<]) {
                return Err(input.error("expected `Name { stage update { .. } }` or `set Name { .. }`"));
            }
            let (name, parameters): (Ident, _) = (input.parse()?, Parameters::parse(input)?);
            let content = input.parse::<proc_macro2::Group>()?.stream();
            let parse = |input: ParseStream<'_>| {
                if is_set { set(&name, input).map(Body::Set) } else { stages(&name, input).map(Body::Stages) }
            };
            let (body, error) = match syn::parse::Parser::parse2(parse, content) {
                Ok(body) => (body, None),
                Err(error) if is_set => (Body::Set(Node::Chain(Vec::new())), Some(error)),
                Err(error) => (Body::Stages(Vec::new()), Some(error)),
            };
            items.extend(enabled.then_some(Item { attributes, visibility, name, parameters, body, error }));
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
            Node::Named(path) if is(path, &name.unraw().to_string()) => {
                return Err(Error::new_spanned(path, format!("the set `{name}` contains itself; remove this")));
            }
            Node::Named(_) => {}
            Node::Chain(parts) | Node::Unordered(parts) => open.extend(parts),
            Node::If { body, .. } => open.push(body),
        }
    }
    Ok(body)
}

pub fn list(input: ParseStream<'_>) -> Result<Node> {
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
        let path = name(input)?;
        if let Some(word) = ["transition", "include"].iter().find(|word| is(&path, word) && input.peek(Ident)) {
            return Err(Error::new_spanned(
                path,
                format!("`{word}` stands beside the stages; move it out of these braces"),
            ));
        }
        Node::Named(path)
    };
    while let condition @ Some(_) = Condition::parse(input)? {
        node = node.under(condition);
    }
    Ok(node)
}

pub fn name(input: ParseStream<'_>) -> Result<Path> {
    let path = input.parse().map_err(|error| Error::new(error.span(), "expected the name of a system or a set"))?;
    if input.peek(token::Paren) && is_in_state(&path) {
        return Err(Error::new_spanned(path, "`in_state` is a condition; write `some_system if in_state(..)`"));
    } else if input.peek(token::Paren) {
        return Err(input.error("a system is named, not called; arguments go in angle brackets, as in `every::<3>`"));
    }
    Ok(path)
}
