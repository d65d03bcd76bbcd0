//! What a program that uses `ecs` can observe at run time, by topic.

mod allocation;
mod bundles;
mod by_hand;
mod changes;
mod commands;
mod conditions;
mod exclusive;
mod first_program;
mod fusion;
mod ordering;
mod own_despawns;
mod panics;
mod parameters;
mod printing;
mod queries;
mod spans;
mod stack;
mod streams;
mod support;
mod threads;
mod vectors;
mod world_calls;
