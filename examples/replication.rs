//! A server and two clients on loopback sockets. Each client is sent only the sheep near its camera, and spawns
//! puffs of dust that the server never hears of.
//!
//! `cargo run --example replication`

use ecs::prelude::*;
use ecs::{Delta, DeltaReader};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SHEEP: i32 = 2000;
const ROAD: i32 = 10_000;
const SIGHT: i32 = 100;
const TICKS: i32 = 120;
/// The clients' own entities have lower indices than this, and the server's the rest.
const FIRST_SHARED: u32 = 1024;
const LONGEST_MESSAGE: u32 = 1 << 20;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Position(i32);

/// Where a sheep is going, which no client may know.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Goal(i32);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Dust {
    ticks_left: u32,
}

#[system]
fn walk(entity: Entity, #[write] position: &mut Position, #[read] goal: &Goal, mut commands: Commands<Server>) {
    position.0 += (goal.0 - position.0).signum();
    if position.0 == goal.0 {
        commands.remove::<Goal>(entity);
    }
}

#[system]
#[filter(Changed, Without<Dust>)]
fn raise_dust(#[read] position: &Position, mut commands: Commands<Client>) {
    commands.spawn((*position, Dust { ticks_left: 3 }));
}

#[system]
fn settle(entity: Entity, #[write] dust: &mut Dust, mut commands: Commands<Client>) {
    dust.ticks_left -= 1;
    if dust.ticks_left == 0 {
        commands.despawn(entity);
    }
}

schedule! { Simulate { stage update { walk } } }
schedule! { Animate { stage update { raise_dust -> settle } } }

world! { struct Server { components: [Position, Goal], schedules: [Simulate] } }
world! { struct Client { components: [Position, Dust], schedules: [Animate] } }

/// Writes a message after its length.
fn send(stream: &mut TcpStream, message: &impl Serialize) -> Result<()> {
    let bytes = postcard::to_allocvec(message)?;
    Ok(stream.write_all(&[&u32::try_from(bytes.len())?.to_le_bytes(), &bytes[..]].concat())?)
}

/// Reads a message, and gives its length too.
fn receive<T: DeserializeOwned>(stream: &mut TcpStream) -> Result<(T, usize)> {
    let mut len = [0; 4];
    stream.read_exact(&mut len)?;
    let len @ ..=LONGEST_MESSAGE = u32::from_le_bytes(len) else { return Err("a message is too long".into()) };
    let mut bytes = vec![0; len as usize];
    stream.read_exact(&mut bytes)?;
    Ok((postcard::from_bytes(&bytes)?, bytes.len()))
}

/// A game with many players would ask a grid or an index.
fn near(server: &Server, camera: i32) -> Vec<(Entity, Position)> {
    let sheep = server.query::<(Entity, &Position)>();
    sheep.iter().filter(|(_, at)| at.0.abs_diff(camera) <= SIGHT as u32).map(|(entity, at)| (entity, *at)).collect()
}

/// Each tick, every client says where its camera is, and gets a delta.
fn serve(listener: &TcpListener, clients: usize) -> Result<Server> {
    let mut server = Server::default();
    server.set_id_partition(FIRST_SHARED..)?;
    let start = |n| n * (ROAD / SHEEP);
    server.spawn_batch((0..SHEEP).map(|n| (Position(start(n)), Goal(start(n) + n * 37 % 301 - 150))));
    let mut players = Vec::new();
    for stream in listener.incoming().take(clients) {
        let mut reader = DeltaReader::default();
        reader.include_component::<Goal>(false);
        players.push((stream?, reader));
    }
    for _ in 0..TICKS {
        server.run::<Simulate>();
        for (stream, reader) in &mut players {
            let (camera, _) = receive(stream)?;
            reader.include_only(near(&server, camera).into_iter().map(|(entity, _)| entity));
            send(stream, &server.delta(reader))?;
        }
    }
    Ok(server)
}

/// How a client's game has ended.
struct Player {
    world: Client,
    camera: i32,
    entered: usize,
    left: usize,
    bytes: usize,
}

fn play(mut stream: TcpStream, camera: i32, speed: i32) -> Result<Player> {
    let mut player = Player { world: Client::default(), camera, entered: 0, left: 0, bytes: 0 };
    player.world.set_id_partition(..FIRST_SHARED)?;
    for _ in 0..TICKS {
        player.camera += speed;
        send(&mut stream, &player.camera)?;
        let (delta, bytes): (Delta<Client>, _) = receive(&mut stream)?;
        player.world.apply_delta(&delta)?;
        player.world.run::<Animate>();
        player.entered += delta.spawned().len();
        player.left += delta.despawned().len();
        player.bytes += bytes;
    }
    Ok(player)
}

/// Checks that a client has ended with exactly the sheep near it, and with dust of its own.
fn check(server: &Server, Player { world, camera, entered, left, .. }: &Player) {
    let sheep = world.query_filtered::<(Entity, &Position), Without<Dust>>();
    assert_eq!(sheep.iter().map(|(entity, at)| (entity, *at)).collect::<Vec<_>>(), near(server, *camera));
    assert!(*left > 100 && sheep.count() > 10 && entered - left == sheep.count());
    let dust = world.query_filtered::<Entity, With<Dust>>();
    assert!(dust.count() > 0 && dust.iter().all(|puff| puff.index() < FIRST_SHARED && !server.contains(puff)));
}

fn main() -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let mut clients = Vec::new();
    for (camera, speed) in [(1000, 10), (8000, -25)] {
        let stream = TcpStream::connect(listener.local_addr()?)?;
        clients.push(thread::spawn(move || play(stream, camera, speed)));
    }
    let server = serve(&listener, clients.len())?;
    println!("the server has {} sheep", server.len());
    for client in clients {
        let player = client.join().map_err(|_| "a client has panicked")??;
        check(&server, &player);
        let Player { world, camera, entered, left, bytes } = player;
        let dust = world.query::<&Dust>().count();
        println!(
            "the client at {camera} has {} sheep and {dust} puffs of dust; {entered} came into sight and {left} left, \
             at {} bytes a tick",
            world.len() - dust,
            bytes / TICKS as usize
        );
    }
    Ok(())
}

#[test]
fn each_client_has_what_is_near_it_and_its_own_dust() -> Result<()> {
    main()
}
