// error: an event can only climb a relation with one way up
use ecs::prelude::*;

struct Hit;

#[derive(Relation)]
struct Likes;

world! { struct Game { events: [#[climbs(Likes)] Hit], relations: [Likes] } }

fn main() {}
