//! The grammar of conditions, and the order in which their systems are asked.

use crate::util::{any_token, is, spelling};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident, Pat, Path, Result, Token, parenthesized, token};

mod keyword {
    syn::custom_keyword!(discard);
}

/// What follows an `if`.
pub struct Condition {
    pub expression: Expression,
    /// Whether it ends in `else discard`.
    pub discards: bool,
}

pub enum Expression {
    Ask(Question),
    Not(Box<Expression>),
    And(Box<Expression>, Box<Expression>),
    Or(Box<Expression>, Box<Expression>),
}

pub enum Question {
    System(Path),
    InState { state: TokenStream, pattern: TokenStream },
}

/// A question, and for `false` and `true` the number of the next. One past the last is the body.
pub struct Test<'c> {
    pub question: &'c Question,
    pub negated: bool,
    pub next: [Option<usize>; 2],
}

impl Condition {
    /// `None` unless the input starts with `if`.
    pub fn parse(input: ParseStream<'_>) -> Result<Option<Self>> {
        if input.parse::<Option<Token![if]>>()?.is_none() {
            return Ok(None);
        }
        let (expression, discards) = (any(input)?, input.parse::<Option<Token![else]>>()?.is_some());
        if discards && input.parse::<Option<keyword::discard>>()?.is_none() {
            return Err(
                input.error("only `discard` can follow `else`; for another system, write `other if !condition`")
            );
        }
        Ok(Some(Self { expression, discards }))
    }

    /// Its questions from left to right, linked so that `&&` and `||` ask no more than they must.
    pub fn tests(&self) -> Vec<Test<'_>> {
        let mut tests = Vec::new();
        self.expression.link(false, [None, Some(self.expression.len())], &mut tests);
        tests
    }
}

impl Expression {
    fn len(&self) -> usize {
        match self {
            Self::Ask(_) => 1,
            Self::Not(inner) => inner.len(),
            Self::And(left, right) | Self::Or(left, right) => left.len() + right.len(),
        }
    }

    fn link<'c>(&'c self, negated: bool, [no, yes]: [Option<usize>; 2], tests: &mut Vec<Test<'c>>) {
        match self {
            Self::Ask(question) => tests.push(Test { question, negated, next: [no, yes] }),
            Self::Not(inner) => inner.link(!negated, [yes, no], tests),
            Self::And(left, right) | Self::Or(left, right) => {
                let second = Some(tests.len() + left.len());
                left.link(negated, if matches!(self, Self::And(..)) { [no, second] } else { [second, yes] }, tests);
                right.link(negated, [no, yes], tests);
            }
        }
    }

    /// Its spelling, in parentheses if it binds less tightly than `around`: 0 for `||`, 1 for `&&` and 2 for `!`.
    pub fn text(&self, around: u8) -> String {
        let (own, text) = match self {
            Self::Ask(question) => (2, question.text()),
            Self::Not(inner) => (2, format!("!{}", inner.text(2))),
            Self::And(left, right) => (1, format!("{} && {}", left.text(1), right.text(1))),
            Self::Or(left, right) => (0, format!("{} || {}", left.text(0), right.text(0))),
        };
        if own < around { format!("({text})") } else { text }
    }
}

impl Question {
    pub fn text(&self) -> String {
        match self {
            Self::System(path) => spelling(path),
            Self::InState { pattern, .. } => format!("in_state({})", spelling(pattern)),
        }
    }

    pub fn tokens(&self) -> TokenStream {
        match self {
            Self::System(path) => path.to_token_stream(),
            Self::InState { pattern, .. } => pattern.clone(),
        }
    }
}

fn any(input: ParseStream<'_>) -> Result<Expression> {
    let mut left = all(input)?;
    while input.parse::<Option<Token![||]>>()?.is_some() {
        left = Expression::Or(Box::new(left), Box::new(all(input)?));
    }
    Ok(left)
}

fn all(input: ParseStream<'_>) -> Result<Expression> {
    let mut left = operand(input)?;
    while input.parse::<Option<Token![&&]>>()?.is_some() {
        left = Expression::And(Box::new(left), Box::new(operand(input)?));
    }
    if !input.peek(Token![||]) && (input.peek(Token![&]) || input.peek(Token![|])) {
        return Err(input.error("conditions are joined with `&&` and `||`"));
    }
    Ok(left)
}

fn operand(input: ParseStream<'_>) -> Result<Expression> {
    // An `$expr` of a `macro_rules!` keeps its precedence.
    let is_operator = &mut |token: &TokenTree| matches!(token, TokenTree::Punct(p) if "&|".contains(p.as_char()));
    if input.cursor().group(Delimiter::None).is_some_and(|(inside, ..)| any_token(inside.token_stream(), is_operator)) {
        return any.parse2(input.parse::<proc_macro2::Group>()?.stream());
    }
    if input.parse::<Option<Token![!]>>()?.is_some() {
        return Ok(Expression::Not(Box::new(operand(input)?)));
    }
    let content;
    if input.peek(token::Paren) {
        parenthesized!(content in input);
        let inner = any(&content)?;
        return if content.is_empty() { Ok(inner) } else { Err(content.error("expected `&&`, `||` or `)`")) };
    }
    let called = input.fork();
    let Some(path) = called.parse::<Path>().ok().filter(|path| is_in_state(path) && called.peek(token::Paren)) else {
        return super::parse::name(input).map(|path| Expression::Ask(Question::System(path)));
    };
    input.parse::<Path>()?;
    parenthesized!(content in input);
    let state = match &path.segments[0].arguments {
        syn::PathArguments::AngleBracketed(given) => given.args.to_token_stream(),
        _ => state_of(&content.fork())?,
    };
    Ok(Expression::Ask(Question::InState { state, pattern: content.parse()? }))
}

pub fn is_in_state(path: &Path) -> bool {
    path.segments.len() == 1 && is(&path.segments[0].ident.clone().into(), "in_state")
}

/// The type that a pattern starts with: `Phase` for `Phase::Menu`, and `Level` for `Level(1..=3)`.
fn state_of(pattern: ParseStream<'_>) -> Result<TokenStream> {
    let advice = "this pattern does not show the type of its state; start it with that, as in `in_state(Phase::Menu)`, \
                  or write `in_state::<Phase>(..)`";
    let unclear = Error::new(pattern.span(), advice);
    pattern.parse::<Option<Token![|]>>()?;
    if pattern.peek(Ident) && pattern.peek2(Token![@]) {
        pattern.parse::<Ident>()?;
        pattern.parse::<Token![@]>()?;
    }
    let Ok(syn::ExprPath { qself, path, .. }) = pattern.parse() else { return Err(unclear) };
    let (root, segments) = (path.leading_colon, path.segments.iter().collect::<Vec<_>>());
    let is_type = |name: &Ident| !name.to_string().starts_with(char::is_lowercase);
    let has_fields = pattern.peek(token::Paren) || pattern.peek(token::Brace);
    match (qself, &segments[..]) {
        (Some(qself), _) => Ok(qself.ty.to_token_stream()),
        (None, [outer @ .., owner, _]) if is_type(&owner.ident) => Ok(quote!(#root #(#outer::)* #owner)),
        _ if has_fields => Ok(quote!(#path)),
        _ => Err(unclear),
    }
}

/// The lone names with a capital in a pattern. They are meant as variants or constants, but one that is not in scope
/// would become a variable and match every value.
pub fn constants_of(pattern: &TokenStream) -> Vec<Ident> {
    fn within(pattern: &Pat) -> Vec<Ident> {
        match pattern {
            Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => within(inner),
            Pat::Ident(name) if name.ident.to_string().starts_with(char::is_uppercase) => vec![name.ident.clone()],
            Pat::Or(either) => either.cases.iter().flat_map(within).collect(),
            Pat::Slice(syn::PatSlice { elems: all, .. })
            | Pat::Tuple(syn::PatTuple { elems: all, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems: all, .. }) => all.iter().flat_map(within).collect(),
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => within(pat),
            Pat::Struct(outer) => outer.fields.iter().flat_map(|field| within(&field.pat)).collect(),
            _ => Vec::new(),
        }
    }
    let before_guard = pattern
        .clone()
        .into_iter()
        .take_while(|token| !matches!(token, TokenTree::Ident(word) if word == "if"))
        .collect();
    // The compiler reports a pattern that does not parse.
    Pat::parse_multi_with_leading_vert.parse2(before_guard).map(|pattern| within(&pattern)).unwrap_or_default()
}
