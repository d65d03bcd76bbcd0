//! Reads a query such as `Position !Frozen Health.current < 10`.

use crate::schema::{Schema, unlisted};
use crate::value::{Operator, Test};

const MOST_TERMS: usize = 64;

#[derive(Default)]
pub struct Query {
    /// Indices, each perhaps with its generation. If there are any, a match has one of them.
    pub ids: Vec<(u32, Option<u32>)>,
    pub with: Vec<usize>,
    pub without: Vec<usize>,
    /// Each with its column, which is in `with` too, and the words that name the part.
    pub tests: Vec<(usize, String, Test)>,
}

const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("=", Operator::Equal),
    ("<", Operator::Below),
    (">", Operator::Above),
    ("~", Operator::Contains),
];

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ','
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Takes characters off the front.
fn take<'t>(text: &mut &'t str, accept: impl Fn(char) -> bool) -> &'t str {
    let taken;
    (taken, *text) = text.split_at(text.find(|c| !accept(c)).unwrap_or(text.len()));
    taken
}

fn id(text: &mut &str) -> Result<(u32, Option<u32>), String> {
    let word = take(text, |c| !is_separator(c));
    let (index, generation) = word.split_once('v').map_or((word, None), |(index, rest)| (index, Some(rest)));
    let id = index.parse().and_then(|index| Ok((index, generation.map(str::parse).transpose()?)));
    id.map_err(|_| format!("`{word}` is not an id; write one as `12` or `12v1`"))
}

/// A name may hold brackets and spaces, so the longest that fits is taken. Case counts only between two that fit.
fn column(schema: &Schema, text: &mut &str) -> Result<usize, String> {
    let fits = |name: &str| {
        let split = text.split_at_checked(name.len());
        split.is_some_and(|(start, rest)| start.eq_ignore_ascii_case(name) && !rest.starts_with(is_in_word))
    };
    let names = schema.components.iter().map(|it| it.name).enumerate();
    let Some((id, name)) = names.filter(|it| fits(it.1)).max_by_key(|(_, it)| (it.len(), text.starts_with(it))) else {
        return Err(match take(text, is_in_word) {
            "" if text.is_empty() => "a component must follow `!`".into(),
            "" => format!("expected a component or an id at `{text}`"),
            word => unlisted(schema, "component", word),
        });
    };
    *text = &text[name.len()..];
    Ok(id)
}

fn operand(text: &mut &str, sign: &str) -> Result<String, String> {
    *text = text.trim_start();
    if !text.starts_with('"') {
        let word = take(text, |c| !is_separator(c));
        return if word.is_empty() { Err(format!("a value must follow `{sign}`")) } else { Ok(word.into()) };
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let string = strings.next().and_then(Result::ok).ok_or_else(|| format!("`{text}` is not a whole string"))?;
    *text = &text[strings.byte_offset()..];
    Ok(string)
}

impl Query {
    pub fn parse(schema: &Schema, mut text: &str) -> Result<Self, String> {
        let mut query = Self::default();
        for _ in 0..=MOST_TERMS {
            text = text.trim_start_matches(is_separator);
            match text.chars().next() {
                None => return Ok(query),
                Some('0'..='9') => query.ids.push(id(&mut text)?),
                Some('!') => {
                    text = text[1..].trim_start();
                    query.without.push(column(schema, &mut text)?);
                }
                Some(_) => query.term(schema, &mut text)?,
            }
        }
        Err(format!("a query can have at most {MOST_TERMS} terms"))
    }

    fn term(&mut self, schema: &Schema, text: &mut &str) -> Result<(), String> {
        let (start, column, mut path) = (*text, column(schema, text)?, Vec::new());
        if !self.with.contains(&column) {
            self.with.push(column);
        }
        while let Some(rest) = text.strip_prefix('.') {
            *text = rest;
            path.push(take(text, |c| is_in_word(c) || c == '-').to_owned());
        }
        let (part, it) = (&start[..start.len() - text.len()], &schema.components[column]);
        *text = text.trim_start();
        let Some((sign, operator)) = OPERATORS.into_iter().find(|(sign, _)| text.starts_with(sign)) else {
            let missing = || format!("compare `{part}` with a value, by one of = != < <= > >= ~");
            return if path.is_empty() { Ok(()) } else { Err(missing()) };
        };
        if it.codec.show.is_none() {
            return Err(format!("`{}` is not `Serialize`, so its values cannot be searched", it.name));
        }
        *text = &text[sign.len()..];
        self.tests.push((column, part.into(), Test::new(path, operator, operand(text, sign)?)));
        Ok(())
    }
}
