//! What the crate `ecs-inspect` needs of a world. None of it is part of the public API, and that crate depends on
//! exactly this version.

mod codec;
mod look;
mod types;

pub use crate::base::probe::{Counts, Log, Probe, Span, Total};
pub use crate::component::Storable;
pub use crate::schedule::print::outline::{Outline, SystemOutline};
pub use crate::state::serial::loose::Encoded;
pub use codec::{Codec, Impls, Lacks, Viewer};
pub use look::Look;
pub use types::{ComponentType, Editor, EventType, Listed, RelationType, ResourceType, Schema, Tap, Types};

use crate::schedule::{SchedulePlan, Scheduled};
use crate::store::{Declared, WorldState};
use alloc::sync::Arc;
use alloc::vec::Vec;

/// The schedules and views of a `W`, by position.
#[must_use]
pub fn outlines<W: Scheduled>() -> Vec<Outline> {
    W::PLANS.iter().map(|&plan| SchedulePlan { plan, catalog: W::CATALOG }.outline()).collect()
}

/// Has the world log its systems while the probe lives, or no longer. A copy of the world does not.
pub fn set_probe<W: Declared>(world: &mut W, probe: Option<&Arc<Probe>>) {
    WorldState::of_mut(world).probe = probe.map(Arc::downgrade);
}
