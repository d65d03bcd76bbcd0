//! Compares a part of a value with a constant while the value is walked, without a copy of it.

use super::walk::{DEEPEST, Event, Flow, Leaf, Sink, Stop};
use std::any::Any;
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    Contains,
}

/// A constant, as each type that it can be.
struct Operand {
    text: String,
    int: Option<i128>,
    single: Option<f32>,
    double: Option<f64>,
}

impl Operand {
    fn new(text: String) -> Self {
        Self { int: text.parse().ok(), single: text.parse().ok(), double: text.parse().ok(), text }
    }

    /// How a leaf stands to it. A NaN equals a NaN, so that one can search for them.
    fn order(&self, leaf: Leaf<'_>) -> Option<Ordering> {
        let floats = |a: f64, b: f64| if a.is_nan() && b.is_nan() { Some(Ordering::Equal) } else { a.partial_cmp(&b) };
        match leaf {
            Leaf::Null => (self.text == "null").then_some(Ordering::Equal),
            Leaf::Bool(value) => Some(value.cmp(&self.text.parse().ok()?)),
            Leaf::Int(value) => self.int.map(|int| value.cmp(&int)).or_else(|| floats(value as f64, self.double?)),
            Leaf::Huge(value) => Some(self.text.parse().map_or(Ordering::Greater, |it| value.cmp(&it))),
            Leaf::F32(value) => floats(value.into(), self.single?.into()),
            Leaf::F64(value) => floats(value, self.double?),
            Leaf::Text(text) => Some(text.cmp(&self.text)),
            Leaf::Bytes(_) => None,
        }
    }

    fn is_within(&self, text: &str) -> bool {
        let part = self.text.as_bytes();
        if !part.is_ascii() {
            return text.to_lowercase().contains(&self.text.to_lowercase());
        }
        part.is_empty() || text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part))
    }
}

/// A list or a map that is open.
struct Frame {
    /// How many steps of the path lead here, if it is on the path.
    steps: Option<usize>,
    is_map: bool,
    /// How many values it has had, keys included.
    count: usize,
    /// Whether its last key was the next step.
    key_fits: bool,
}

/// Holds if any leaf at the end of a path, or below it, stands to the operand as the operator says. `Unequal` holds if
/// the path exists and `Equal` does not hold.
pub struct Test {
    path: Vec<Operand>,
    operator: Operator,
    operand: Operand,
    open: Vec<Frame>,
    is_reached: bool,
    is_met: bool,
    /// Whether any value so far had the path.
    pub was_reached: bool,
}

impl Test {
    pub fn new(path: Vec<String>, operator: Operator, operand: String) -> Self {
        let (path, operand) = (path.into_iter().map(Operand::new).collect(), Operand::new(operand));
        Self { path, operator, operand, open: Vec::new(), is_reached: false, is_met: false, was_reached: false }
    }

    pub fn holds(&mut self, show: fn(&dyn Any, &mut (dyn Sink + 'static)), value: &dyn Any) -> bool {
        self.open.clear();
        (self.is_reached, self.is_met) = (false, false);
        show(value, self);
        self.was_reached |= self.is_reached;
        self.is_reached && self.is_met != (self.operator == Operator::Unequal)
    }

    fn test(&mut self, leaf: Leaf<'_>) -> Flow {
        self.is_reached = true;
        let order = || self.operand.order(leaf);
        self.is_met |= match self.operator {
            Operator::Equal | Operator::Unequal => order().is_some_and(Ordering::is_eq),
            Operator::Below => order().is_some_and(Ordering::is_lt),
            Operator::AtMost => order().is_some_and(Ordering::is_le),
            Operator::Above => order().is_some_and(Ordering::is_gt),
            Operator::AtLeast => order().is_some_and(Ordering::is_ge),
            Operator::Contains => matches!(leaf, Leaf::Text(text) if self.operand.is_within(text)),
        };
        if self.is_met { Err(Stop::Enough) } else { Ok(()) }
    }

    /// Counts the value that starts with `event`, and gives the steps that lead to it. A key is on no path.
    fn place(&mut self, event: Event<'_>) -> Option<usize> {
        let Some(frame) = self.open.last_mut() else { return Some(0) };
        let (position, steps) = (frame.count, frame.steps?);
        frame.count += 1;
        let next = self.path.get(steps);
        if frame.is_map && position % 2 == 0 {
            frame.key_fits =
                matches!((next, event), (Some(next), Event::Leaf(key)) if next.order(key) == Some(Ordering::Equal));
            return None;
        }
        let Some(next) = next else { return Some(steps) };
        (if frame.is_map { frame.key_fits } else { next.int == Some(position as i128) }).then_some(steps + 1)
    }
}

impl Sink for Test {
    fn take(&mut self, event: Event<'_>) -> Flow {
        let steps = match event {
            Event::Some => return Ok(()),
            Event::End => {
                self.open.pop();
                return Ok(());
            }
            _ => self.place(event),
        };
        let rest = steps.map(|steps| &self.path[steps..]);
        if let Event::Leaf(leaf) = event {
            // Serde does not show a newtype, so its `.0` may be left over.
            let is_there = rest.is_some_and(|rest| rest.iter().all(|step| step.int == Some(0)));
            return if is_there { self.test(leaf) } else { Ok(()) };
        }
        let mut frame = Frame { steps, is_map: !matches!(event, Event::List), count: 0, key_fits: false };
        let is_there = rest.is_some_and(<[_]>::is_empty);
        self.is_reached |= is_there;
        if let Event::Variant(name) = event {
            (frame.count, frame.key_fits) = (1, rest.and_then(<[_]>::first).is_some_and(|step| step.text == name));
            if is_there && matches!(self.operator, Operator::Equal | Operator::Unequal | Operator::Contains) {
                self.test(Leaf::Text(name))?;
            }
        }
        self.open.push(frame);
        if self.open.len() > DEEPEST { Err(Stop::Enough) } else { Ok(()) }
    }
}
