//! The grammar of a schedule's body: stages, transitions and included schedules.

use super::condition::{Condition, Expression, Question};
use super::parse::{Node, list};
use crate::util::{is, spelling};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Ident, Path, Result, Token, Type, braced, token};

mod keyword {
    syn::custom_keyword!(stage);
    syn::custom_keyword!(transition);
    syn::custom_keyword!(include);
    syn::custom_keyword!(enter);
    syn::custom_keyword!(exit);
    syn::custom_keyword!(order);
}

pub enum Kind {
    Plain,
    Include(Path),
    /// The state, and the blocks with those of `exit` first.
    Transition(Box<Type>, Vec<Stage>),
    Exit,
    Enter,
}

pub struct Stage {
    pub name: String,
    pub kind: Kind,
    pub in_order: bool,
    pub is_fused: bool,
    /// With the stage's own condition around it.
    pub body: Node,
}

impl Stage {
    fn empty(name: String, kind: Kind) -> Self {
        Self { name, kind, in_order: false, is_fused: false, body: Node::Unordered(Vec::new()) }
    }

    /// Reads what follows the name: `in order` and a condition, in either order, and the systems.
    fn fill(self, is_fused: bool, input: ParseStream<'_>) -> Result<Self> {
        let (first, in_order) = (Condition::parse(input)?, input.parse::<Option<Token![in]>>()?.is_some());
        if in_order {
            input.parse::<keyword::order>()?;
        }
        let condition = if first.is_some() { first } else { Condition::parse(input)? };
        let content;
        braced!(content in input);
        Ok(Self { in_order, is_fused, body: list(&content)?.under(condition), ..self })
    }
}

pub fn stages(schedule: &Ident, input: ParseStream<'_>) -> Result<Vec<Stage>> {
    let mut stages: Vec<Stage> = Vec::new();
    while !input.is_empty() {
        let (enabled, fused) = attributes(input)?;
        let stage = if input.parse::<Option<keyword::stage>>()?.is_some() {
            let name: Ident = input.parse()?;
            let stage = Stage::empty(name.unraw().to_string(), Kind::Plain).fill(fused.is_some(), input)?;
            if enabled && stages.iter().any(|other| other.name == stage.name) {
                return Err(Error::new_spanned(
                    &name,
                    format!("there are two stages named `{name}`; rename or merge them"),
                ));
            }
            stage
        } else if let Some(fused) = fused.filter(|_| input.peek(keyword::transition) || input.peek(keyword::include)) {
            return Err(Error::new_spanned(fused, "`#[fused]` goes on a `stage`, an `enter` or an `exit`"));
        } else if input.parse::<Option<keyword::transition>>()?.is_some() {
            transition(input)?
        } else if input.parse::<Option<keyword::include>>()?.is_some() {
            include(schedule, input)?
        } else if starts_block(input) && input.peek2(Ident) {
            return Err(input.error("`enter` and `exit` go inside a transition; write `transition Phase { .. }`"));
        } else {
            return Err(input.error("systems go inside a stage; write `stage update { .. }`"));
        };
        stages.extend(enabled.then_some(stage));
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(stages)
}

fn include(schedule: &Ident, input: ParseStream<'_>) -> Result<Stage> {
    let path: Path = input.parse().map_err(|error| Error::new(error.span(), "expected the name of a schedule"))?;
    if is(&path, &schedule.unraw().to_string()) {
        return Err(Error::new_spanned(path, format!("the schedule `{schedule}` includes itself; remove this")));
    }
    let head = Stage::empty(format!("include {}", spelling(&path)), Kind::Include(path));
    Ok(Stage { body: head.body.under(Condition::parse(input)?), ..head })
}

fn transition(input: ParseStream<'_>) -> Result<Stage> {
    let (state, content, mut blocks): (Type, _, _);
    (state, blocks) = (input.parse()?, Vec::new());
    braced!(content in input);
    while !content.is_empty() {
        let (enabled, fused) = attributes(&content)?;
        let block = block(&state, fused.is_some(), &content)?;
        blocks.extend(enabled.then_some(block));
        content.parse::<Option<Token![,]>>()?;
    }
    blocks.sort_by_key(|block| matches!(block.kind, Kind::Enter));
    Ok(Stage::empty(format!("transition {}", spelling(&state)), Kind::Transition(Box::new(state), blocks)))
}

fn starts_block(input: ParseStream<'_>) -> bool {
    input.peek(keyword::enter) || input.peek(keyword::exit)
}

fn block(state: &Type, is_fused: bool, input: ParseStream<'_>) -> Result<Stage> {
    if !starts_block(input) {
        return Err(
            input.error("a transition holds blocks; write `enter Phase::Menu { .. }` or `exit Phase::Menu { .. }`")
        );
    }
    let (word, mut pattern): (Ident, _) = (input.parse()?, TokenStream::new());
    while !(input.is_empty() || input.peek(Token![in]) || input.peek(Token![if]) || is_at_body(input)) {
        pattern.extend([input.parse::<TokenTree>()?]);
    }
    if pattern.is_empty() {
        return Err(
            input.error(format!("expected a pattern, as in `{word} Phase::Menu`; `{word} _` matches every value"))
        );
    }
    syn::Pat::parse_multi_with_leading_vert.parse2(pattern.clone())?;
    let kind = if word == "enter" { Kind::Enter } else { Kind::Exit };
    let stage = Stage::empty(format!("{word} {}", spelling(&pattern)), kind).fill(is_fused, input)?;
    let expression = Expression::Ask(Question::InState { state: state.to_token_stream(), pattern });
    Ok(Stage { body: stage.body.under(Some(Condition { expression, discards: false })), ..stage })
}

/// Whether these braces hold a block's systems. Those of a pattern have more of the block after them.
fn is_at_body(input: ParseStream<'_>) -> bool {
    let rest = input.fork();
    input.peek(token::Brace)
        && rest.parse::<TokenTree>().is_ok()
        && !(rest.peek(token::Brace) || rest.peek(Token![|]) || rest.peek(Token![in]) || rest.peek(Token![if]))
}

/// Whether the stage is there, and its `#[fused]`.
fn attributes(input: ParseStream<'_>) -> Result<(bool, Option<Attribute>)> {
    let mut attributes = input.call(Attribute::parse_outer)?;
    let enabled = crate::cfg::take(&mut attributes);
    attributes.retain(|it| !is(it.path(), "doc"));
    match attributes.iter().find(|it| !matches!(&it.meta, syn::Meta::Path(path) if is(path, "fused"))) {
        Some(other) => Err(Error::new_spanned(other, "a stage takes only `#[fused]` and `#[cfg(..)]`")),
        None => Ok((enabled, attributes.pop())),
    }
}
