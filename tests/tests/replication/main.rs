//! Chosen ids, id partitions, and replicas that are told a part of a world.

mod game;
mod ids;
mod model;
mod views;
