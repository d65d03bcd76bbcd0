// error: requires an `unsafe impl`
use ecs::__private::{ComponentEntry, EventInfo, Module, RelationInfo, ResourceInfo};

struct List;

impl<W> Module<W> for List {
    const COMPONENTS: &'static [ComponentEntry] = &[];
    const RESOURCES: &'static [ResourceInfo] = &[];
    const EVENTS: &'static [EventInfo] = &[];
    const RELATIONS: &'static [RelationInfo] = &[];
}

fn main() {}
