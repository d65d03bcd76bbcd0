//! Which layout each component has, worked out in constant evaluation.

#![forbid(unsafe_code)]

use crate::base::message::{Message, repeat};
use crate::component::{ComponentInfo, Place};
use core::alloc::Layout;

/// The columns of a world, and its groups and sectors.
#[derive(Clone, Copy)]
pub(crate) struct Layouts {
    pub(crate) components: &'static [ComponentInfo],
    pub(crate) groups: &'static [LayoutInfo],
    pub(crate) sectors: &'static [LayoutInfo],
}

/// A column and what moving its values involves. Where it is a constant, only the code for its layout remains, and
/// the loops over a group's members unroll into fixed-size copies.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(super) id: usize,
    pub(super) place: Place,
    /// The members of its group or sector, if it has one.
    pub(super) members: &'static [usize],
    pub(super) components: &'static [ComponentInfo],
}

impl Layouts {
    #[inline(always)]
    pub(crate) const fn site(self, id: usize) -> Site {
        let place = self.components[id].place;
        let members = match place {
            Place::Blocks => &[],
            Place::Group(id) => self.groups[id as usize].columns,
            Place::Sector { id, .. } => self.sectors[id as usize].columns,
        };
        Site { id, place, members, components: self.components }
    }

    /// How many words it takes to have a bit for each column.
    pub(crate) const fn stride(self) -> usize {
        self.components.len().div_ceil(64)
    }
}

/// A group or a sector.
pub struct LayoutInfo {
    /// How the list spells it.
    pub name: &'static str,
    /// The ids of its members.
    pub columns: &'static [usize],
}

impl LayoutInfo {
    /// The layout of a sector's record.
    pub(crate) const fn record(&self, components: &[ComponentInfo]) -> Layout {
        let (mut size, mut align) = (0, 1);
        repeat!(at in 0, self.columns.len() => {
            let member = components[self.columns[at]].value.layout();
            size += member.size();
            if member.align() > align {
                align = member.align();
            }
        });
        match Layout::from_size_align(size, align) {
            Ok(layout) if layout.pad_to_align().size() <= u32::MAX as usize => layout.pad_to_align(),
            _ => panic!("the record of a sector must be smaller than 4 GiB"),
        }
    }

    /// Members lie by falling alignment, which leaves no gaps between them.
    const fn offset(&self, components: &[ComponentInfo], position: usize) -> usize {
        let (mut offset, align) = (0, components[self.columns[position]].value.layout().align());
        repeat!(at in 0, self.columns.len() => {
            let other = components[self.columns[at]].value.layout();
            if other.align() > align || other.align() == align && at < position {
                offset += other.size();
            }
        });
        offset
    }
}

/// Puts the members of groups and sectors in their places.
#[allow(clippy::result_large_err, reason = "it runs at compile time")]
pub(crate) const fn place<const N: usize>(
    listed: [ComponentInfo; N],
    groups: &[LayoutInfo],
    sectors: &[LayoutInfo],
) -> Result<[ComponentInfo; N], Message> {
    let (mut components, mut owners) = (listed, [None; N]);
    repeat!(number in 0, groups.len() + sectors.len() => {
        let is_group = number < groups.len();
        let (kind, id) = if is_group { ("the group `", number) } else { ("the sector `", number - groups.len()) };
        let layout = if is_group { &groups[id] } else { &sectors[id] };
        repeat!(position in 0, layout.columns.len() => {
            let member = layout.columns[position];
            let name = components[member].name;
            let error = match owners[member] {
                _ if components[member].marks_edges => {
                    Message::of(&["`", name, "` is not a component; remove it from ", kind, layout.name, "`"])
                }
                _ if components[member].is_split => Message::of(&[
                    "`", name, "` is `#[component(split)]` and owned by ", kind, layout.name,
                    "`, but a component has one layout; remove one of the two hints",
                ]),
                Some((owner, _, _)) if owner == number => Message::of(&[kind, layout.name, "` names `", name, "` twice; remove one"]),
                Some((_, first_kind, first)) => Message::of(&[
                    "`", name, "` is owned by ", first_kind, first, "` and by ", kind, layout.name,
                    "`, but a component has one layout; remove it from one of them",
                ]),
                None => {
                    owners[member] = Some((number, kind, layout.name));
                    components[member].place = if is_group {
                        Place::Group(id as u32)
                    } else {
                        let (offset, stride) = (layout.offset(&listed, position) as u32, layout.record(&listed).size() as u32);
                        Place::Sector { id: id as u32, offset, stride }
                    };
                    continue;
                }
            };
            return Err(error);
        });
    });
    Ok(components)
}
