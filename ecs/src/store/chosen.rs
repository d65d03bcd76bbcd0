//! Spawning under an id that the user has chosen.

#![forbid(unsafe_code)]

use super::{Bundle, BundleInfo, Declared, Store};
use crate::base::bits::OneBit;
use crate::entity::{Entity, Error};

impl<W: Declared> Store<W> {
    pub(crate) fn spawn_as<B: Bundle<W>>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        let entities = &mut self.state_mut().entities;
        entities.check_choice(entity)?;
        let kind = BundleInfo::of::<W, B>().kind(&mut entities.allocator);
        entities.allocate_id(entity, kind);
        self.spawn_at(entity.slot() / 64, OneBit::of(entity.slot()), bundle);
        Ok(())
    }
}
