//! Writes the data of a section, and finds its shapes on the way.

use super::text::SPECIAL;
use super::{TOKENS_PER_BYTE, token, weight};
use crate::state::serial::digest::Stop;
use crate::state::serial::value::{Out, Value};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

/// How values are asked to present themselves.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::state::serial) enum Style {
    /// As to a binary format.
    Compact,
    /// As to a human-readable format.
    Readable,
    /// As to a binary format, and structs lose the names of their fields.
    Positional,
}

/// Stands for no token, in the node where a shape starts.
const START: u8 = u8::MAX;

/// The last token of a shape so far. Shapes that start alike share nodes, so following a known one
/// takes a comparison per token.
struct Node {
    token: u8,
    name: &'static str,
    parent: usize,
    /// Zero for none, as is `sibling`.
    child: usize,
    sibling: usize,
    /// The number of the shape that ends here.
    shape: Option<usize>,
}

pub(in crate::state::serial) struct Writer<'a> {
    /// What fills the holes.
    pub(super) record: Option<&'a dyn Value>,
    pub(super) style: Style,
    /// Whether the section is a struct of the library, whose outermost lists may have any length.
    pub(super) is_record: bool,
    pub(super) data: Vec<u8>,
    pub(super) depth: usize,
    deepest: usize,
    open_lists: usize,
    nodes: Vec<Node>,
    at: usize,
    tokens: usize,
    names: BTreeMap<&'static str, usize>,
    shapes: BTreeMap<Vec<u8>, usize>,
    /// How many nodes end a shape.
    ends: usize,
    /// The runs of a record's outermost lists in which no shape was new.
    repeats: Vec<Range<usize>>,
}

/// A list or a map that is being written.
pub(in crate::state::serial) struct Runs {
    outer: usize,
    start: usize,
    /// Where the entry starts in the data, and `Writer::ends` at that time.
    entry: (usize, usize),
    /// The same for the run, which starts with its count.
    run: (usize, usize),
    /// The node in which the run's entries end, or zero before the first.
    end: usize,
    has_other_keys: bool,
}

/// A finished section.
pub(in crate::state::serial) struct Written {
    pub(in crate::state::serial) bytes: Vec<u8>,
    /// The section without the runs that only repeat earlier shapes, if it has any.
    pub(in crate::state::serial) sample: Option<Vec<u8>>,
    /// How deeply its values nest.
    pub(super) depth: usize,
}

fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn push_bytes(bytes: &mut Vec<u8>, string: &[u8]) {
    push_number(bytes, string.len() as u64);
    bytes.extend_from_slice(string);
}

fn push_table<K: AsRef<[u8]>>(bytes: &mut Vec<u8>, table: &BTreeMap<K, usize>) {
    let mut entries = alloc::vec![[].as_slice(); table.len()];
    table.iter().for_each(|(entry, &number)| entries[number] = entry.as_ref());
    push_number(bytes, entries.len() as u64);
    entries.into_iter().for_each(|entry| push_bytes(bytes, entry));
}

fn intern<K: Ord>(table: &mut BTreeMap<K, usize>, key: K) -> usize {
    let next = table.len();
    *table.entry(key).or_insert(next)
}

/// Packs a section. `is_record` says that it is a struct of the library.
pub(in crate::state::serial) fn pack(value: &dyn Value, style: Style, is_record: bool) -> Result<Written, Stop> {
    let mut writer = Writer { record: Some(value), ..Writer::new(style, is_record) };
    value.write(&mut Out::Packed(&mut writer))?;
    Ok(writer.finish())
}

impl Writer<'_> {
    pub(super) fn new(style: Style, is_record: bool) -> Self {
        Self {
            record: None,
            style,
            is_record,
            data: Vec::new(),
            depth: 0,
            deepest: 0,
            open_lists: 0,
            nodes: alloc::vec![Node { token: START, name: "", parent: 0, child: 0, sibling: 0, shape: None }],
            at: 0,
            tokens: 0,
            names: BTreeMap::new(),
            shapes: BTreeMap::new(),
            ends: 0,
            repeats: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn token(&mut self, token: u8) {
        let child = self.nodes[self.at].child;
        self.at = if self.nodes[child].token == token { child } else { self.branch(token, "") };
        self.tokens += 1;
    }

    pub(super) fn name(&mut self, name: &'static str) {
        let child = self.nodes[self.at].child;
        let is_next = self.nodes[child].token == token::NAME && core::ptr::eq(self.nodes[child].name, name);
        self.at = if is_next { child } else { self.branch(token::NAME, name) };
        self.tokens += 1 + weight(name);
    }

    #[inline(never)]
    fn branch(&mut self, token: u8, name: &'static str) -> usize {
        let (parent, first) = (self.at, self.nodes[self.at].child);
        let mut child = first;
        while child != 0 {
            let node = &self.nodes[child];
            if node.token == token && (token != token::NAME || node.name == name) {
                return child;
            }
            child = node.sibling;
        }
        self.nodes[parent].child = self.nodes.len();
        self.nodes.push(Node { token, name, parent, child: 0, sibling: first, shape: None });
        self.nodes.len() - 1
    }

    pub(super) fn number(&mut self, token: u8, number: u64) {
        self.token(token);
        push_number(&mut self.data, number);
    }

    pub(super) fn fixed<const N: usize>(&mut self, token: u8, bytes: [u8; N]) {
        self.token(token);
        self.data.extend_from_slice(&bytes);
    }

    pub(super) fn string(&mut self, token: u8, bytes: &[u8]) {
        self.token(token);
        push_bytes(&mut self.data, bytes);
    }

    fn descend(&mut self) {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
    }

    /// Starts a tuple or a struct.
    pub(super) fn open(&mut self, token: u8) {
        self.descend();
        self.token(token);
    }

    pub(super) fn close(&mut self) {
        self.depth -= 1;
        self.token(token::END);
    }

    pub(super) fn open_list(&mut self) -> Runs {
        self.descend();
        self.open_lists += 1;
        let (outer, start, entry) = (self.at, self.branch(START, ""), (self.data.len(), self.ends));
        self.at = start;
        Runs { outer, start, entry, run: entry, end: 0, has_other_keys: false }
    }

    pub(super) fn end_key(&self, runs: &mut Runs) {
        let node = &self.nodes[self.at];
        runs.has_other_keys |= node.parent != runs.start || !matches!(node.token, token::STRING | token::NAME);
        // Text must escape a special key wherever it stands, since sorting the keys would put it first.
        let key =
            if node.token == token::NAME { Some(node.name.as_bytes()) } else { self.data.get(runs.entry.0 + 1..) };
        runs.has_other_keys |= SPECIAL.iter().any(|special| key == Some(special.as_bytes()));
    }

    pub(super) fn end_entry(&mut self, runs: &mut Runs) {
        if self.at == runs.end && self.data[runs.run.0] < u8::MAX {
            self.data[runs.run.0] += 1;
        } else {
            self.start_run(runs);
        }
        (self.at, runs.entry) = (runs.start, (self.data.len(), self.ends));
    }

    /// Puts a count of one and a shape before the entry that was just written.
    #[inline(never)]
    fn start_run(&mut self, runs: &mut Runs) {
        self.end_run(runs);
        let (shape, len) = (self.shape(), self.data.len());
        self.data.push(1);
        push_number(&mut self.data, shape as u64);
        let header = self.data.len() - len;
        self.data[runs.entry.0..].rotate_right(header);
        (runs.run, runs.end) = (runs.entry, self.at);
    }

    fn end_run(&mut self, runs: &Runs) {
        if self.is_record && self.open_lists == 1 && runs.end != 0 && runs.run.1 == runs.entry.1 {
            self.repeats.push(runs.run.0..runs.entry.0);
        }
    }

    /// Leaves a list to which nothing was written, as if it had not been opened.
    pub(super) fn leave_list(&mut self, runs: &Runs) {
        (self.at, self.depth, self.open_lists) = (runs.outer, self.depth - 1, self.open_lists - 1);
    }

    pub(super) fn close_list(&mut self, runs: &Runs, token: u8) {
        self.end_run(runs);
        self.leave_list(runs);
        self.fixed(if runs.has_other_keys { token::PAIRS } else { token }, [0]);
    }

    /// The number of the shape that ends in the current node.
    fn shape(&mut self) -> usize {
        if let Some(shape) = self.nodes[self.at].shape {
            return shape;
        }
        let path = core::iter::successors(Some(&self.nodes[self.at]), |node| Some(&self.nodes[node.parent]));
        let (path, mut bytes): (Vec<_>, _) = (path.take_while(|node| node.token != START).collect(), Vec::new());
        for node in path.into_iter().rev() {
            let name = if node.token == token::NAME { intern(&mut self.names, node.name) } else { 0 };
            push_number(&mut bytes, u64::from(node.token) + name as u64);
        }
        self.ends += 1;
        *self.nodes[self.at].shape.insert(intern(&mut self.shapes, bytes))
    }

    pub(super) fn finish(mut self) -> Written {
        let (root, mut head) = (self.shape(), alloc::vec![u8::from(self.style == Style::Readable)]);
        push_table(&mut head, &self.names);
        push_table(&mut head, &self.shapes);
        push_number(&mut head, root as u64);
        let least = self.tokens.div_ceil(TOKENS_PER_BYTE);
        let sample = (!self.repeats.is_empty()).then(|| {
            let (mut sample, mut from) = (head.clone(), 0);
            for repeat in &self.repeats {
                sample.extend_from_slice(&self.data[core::mem::replace(&mut from, repeat.end)..repeat.start]);
            }
            sample.extend_from_slice(&self.data[from..]);
            sample
        });
        let mut bytes = self.data;
        bytes.splice(..0, head);
        bytes.resize(bytes.len().max(least), 0);
        Written { bytes, sample, depth: self.deepest }
    }
}
