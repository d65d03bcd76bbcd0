use crate::lab::{self, Lab};
use ecs::prelude::*;
use ecs_inspect::Inspector;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

struct Game {
    lab: Lab,
    inspector: Inspector<Lab>,
    address: SocketAddr,
}

const DESPAWN: &str = r#"{"despawn": {"entity": "0v1"}}"#;
const HOST: &str = "Host: localhost:1\r\n";

fn post(headers: &str, body: &str) -> String {
    format!("POST /api HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

fn send(address: SocketAddr, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

fn fetch(address: SocketAddr, request: &str) -> String {
    let mut response = String::new();
    send(address, request).read_to_string(&mut response).unwrap();
    response
}

impl Game {
    fn new() -> Self {
        let inspector = Inspector::new().with_control().serve(0).unwrap();
        Self { lab: lab::lab().0, address: inspector.address().unwrap(), inspector }
    }

    /// Updates until the response has come.
    #[track_caller]
    fn expect(&mut self, request: &str, status: u16, phrase: &str) {
        let response = std::thread::scope(|scope| {
            let client = scope.spawn(|| fetch(self.address, request));
            while !client.is_finished() {
                self.inspector.update(&mut self.lab);
                std::thread::yield_now();
            }
            client.join().unwrap()
        });
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")) && response.contains(phrase), "{response}");
    }
}

#[test]
fn another_site_can_neither_read_nor_change() {
    let mut game = Game::new();
    assert!(game.address.ip().is_loopback());
    for (headers, phrase) in [
        ("Host: example.test:7878\r\n", "`Host`"),
        ("Host: localhost.example.test\r\nOrigin: http://localhost.example.test\r\n", "`Host`"),
        ("Host: 127.0.0.1:1@example.test\r\n", "`Host`"),
        ("", "`Host`"),
        ("Host: localhost:1\r\nOrigin: http://example.test\r\n", "`Origin`"),
        ("Host: localhost:1\r\nOrigin: http://localhost:2\r\n", "`Origin`"),
        ("Host: localhost:1\r\nOrigin: null\r\n", "`Origin`"),
    ] {
        game.expect(&post(headers, DESPAWN), 403, phrase);
    }
    game.expect(&post(HOST, DESPAWN).replace("POST", "GET"), 405, "with POST");
    assert_eq!(game.lab.len(), 1028);
    game.expect(&post("Host: localhost:1\r\nOrigin: http://localhost:1\r\n", DESPAWN), 200, r#""entities":1025"#);
}

#[test]
fn only_the_files_of_the_page_are_served() {
    let mut game = Game::new();
    let get = |path| format!("GET {path} HTTP/1.1\r\n{HOST}Connection: close\r\n\r\n");
    game.expect(&get("/"), 200, "frame-ancestors 'none'");
    game.expect(&get("/vendor/uPlot.LICENSE"), 200, "MIT");
    game.expect(&get("/../Cargo.toml"), 404, "no such file");
}

#[test]
fn a_request_that_is_too_long_or_wrong_changes_nothing() {
    let mut game = Game::new();
    game.expect(&post(HOST, &(DESPAWN.to_owned() + &" ".repeat(3 << 20))), 413, "longer than 1 MiB");
    game.expect(&post(HOST, &DESPAWN[..DESPAWN.len() - 1]), 400, "bad request");
    assert_eq!(game.lab.len(), 1028);
}

#[test]
fn clients_that_stall_or_vanish_hold_nobody_up() {
    let mut game = Game::new();
    let large = post(HOST, r#"{"find": {"query": "Position", "limit": 1000}}"#);
    let never_reads = large.replace("Connection: close\r\n", "").repeat(100);
    let _stalled = ["", "POST /api HT", &large[..large.len() - 3], &never_reads].map(|it| send(game.address, it));
    drop(send(game.address, &large));
    (0..50).for_each(|_| game.expect(&post(HOST, r#"{"status": {}}"#), 200, r#""paused":false"#));
}

#[test]
fn a_request_that_the_game_missed_is_not_run_later() {
    let mut game = Game::new();
    let response = fetch(game.address, &post(HOST, DESPAWN));
    assert!(response.starts_with("HTTP/1.1 503") && response.contains("not calling `Inspector::update`"), "{response}");
    game.expect(&post(HOST, r#"{"status": {}}"#), 200, r#""entities":1028"#);
}

#[test]
fn a_port_is_taken_until_the_inspector_is_dropped() {
    let game = Game::new();
    let port = game.address.port();
    let error = Inspector::<Lab>::new().serve(port).unwrap_err();
    assert!(error.to_string().contains(&format!("cannot listen on port {port}")), "{error}");
    drop(game);
    Inspector::<Lab>::new().serve(port).unwrap();
}
