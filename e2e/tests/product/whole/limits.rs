//! Past each limit comes a refusal, and the daemon carries on, under a cap on its memory.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use huahua_e2e::harness::{
    Client, Computer, Daemon, Driver, Http, PATIENCE, Rig, http_client, wait_until,
};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit, setrlimit};
use serde_json::json;

const MEMORY_CAP: u64 = 400 * 1024 * 1024;
const MAX_CONNECTIONS: usize = 512;

fn cap_memory(daemon: &Daemon) {
    let cap = Rlimit { current: Some(MEMORY_CAP), maximum: Some(MEMORY_CAP) };
    prlimit(Some(Pid::from_child(&daemon.process.child)), Resource::Data, cap).unwrap();
}

fn capped() -> (Daemon, Http) {
    let daemon = Daemon::start();
    cap_memory(&daemon);
    let client = daemon.client("Agent", "memory");
    (daemon, client)
}

fn connect(port: u16) -> TcpStream {
    let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

/// What the daemon says before it closes the connection.
fn last_words(mut socket: TcpStream) -> String {
    let mut answer = Vec::new();
    match socket.read_to_end(&mut answer) {
        Err(error) if error.kind() != std::io::ErrorKind::ConnectionReset => {
            panic!("still open: {error}")
        }
        _ => String::from_utf8_lossy(&answer).into(),
    }
}

#[test]
fn an_endless_body_header_or_frame_is_cut_off() {
    let (daemon, client) = capped();
    let post = |path: &str| {
        format!(
            "POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: 4000000000\r\n\r\n",
            client.token
        )
    };
    let openings = [
        (daemon.port(), post("/mcp").into_bytes()),
        (daemon.port(), post("/api/call").into_bytes()),
        (daemon.port(), b"GET /health HTTP/1.1\r\nX-Long: ".to_vec()),
        (daemon.owner_port(), vec![0, 0x7f, 0xff, 0xff, 0, 0, 0, 0]),
    ];
    for (port, opening) in openings {
        let (mut socket, megabyte) = (connect(port), vec![b'a'; 1 << 20]);
        socket.write_all(&opening).unwrap();
        let accepted = (0..1000).take_while(|_| socket.write_all(&megabyte).is_ok()).count();
        assert!(
            accepted < 100,
            "{accepted} MB were taken after {}",
            String::from_utf8_lossy(&opening)
        );
    }
    client.call("memory_stats", json!({})).ok();
}

#[test]
fn deep_json_and_deep_xml_are_refused() {
    let (daemon, client) = capped();
    let deep =
        format!(r#"{{"tool":"open_nodes","arguments":{{"names":{}}}}}"#, "[".repeat(100_000));
    for path in ["/mcp", "/api/call"] {
        let request =
            http_client().post(format!("{}{path}", daemon.url())).bearer_auth(&client.token);
        let request = request
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream");
        assert!(request.body(deep.clone()).send().unwrap().status().is_client_error(), "{path}");
    }
    let in_a_string = client.call("open_nodes", json!({ "names": "[".repeat(100_000) }));
    assert_eq!(in_a_string.code(), "INVALID_ARGUMENTS");

    for nodes in ["<node>".repeat(100_000), "<node/>".repeat(100_000)] {
        let dump = daemon.root().join("dump.xml");
        std::fs::write(&dump, format!("<hierarchy>{nodes}</hierarchy>")).unwrap();
        let output = daemon.try_owner(&["inspect", dump.to_str().unwrap()]);
        assert!(String::from_utf8_lossy(&output.stderr).contains("over the limit"), "{output:?}");
    }
}

/// Two tests that each fill a port would pass the usual limit of 1,024.
fn allow_more_descriptors() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
}

/// A connection that has had one request answered, and stays open.
fn proven(daemon: &Daemon, client: &Http) -> TcpStream {
    let mut socket = connect(daemon.port());
    assert!(is_served(&mut socket, client));
    socket
}

fn ask(socket: &mut TcpStream, client: &Http) {
    let request =
        format!("HEAD /upload?token={} HTTP/1.1\r\nHost: localhost\r\n\r\n", client.token);
    let _ = socket.write_all(request.as_bytes());
}

#[track_caller]
fn assert_closed(mut socket: TcpStream, client: &Http) {
    ask(&mut socket, client);
    assert_eq!(last_words(socket), "");
}

fn is_served(socket: &mut TcpStream, client: &Http) -> bool {
    ask(socket, client);
    let mut lines = BufReader::new(socket).lines().map_while(Result::ok);
    lines.next().is_some_and(|line| line.contains("200 OK")) && lines.any(|line| line.is_empty())
}

#[test]
fn strangers_who_fill_a_port_keep_nobody_out() {
    allow_more_descriptors();
    let rig = Rig::start(Driver::Bridge);
    let (daemon, client) = (&rig.daemon, rig.daemon.client("Agent", "file.write"));
    cap_memory(daemon);
    let mut early = proven(daemon, &client);
    for port in [daemon.port(), daemon.owner_port()] {
        let mut strangers: Vec<_> = (0..MAX_CONNECTIONS + 8).map(|_| connect(port)).collect();
        let computer = Computer::default();
        let host = computer.pair(daemon, &daemon.card(&[]));
        host.call("device_observe", json!({})).ok();
        assert!(is_served(&mut early, &client));
        assert_closed(strangers.remove(0), &client);
    }
}

#[test]
fn a_port_that_is_full_of_clients_turns_the_next_away() {
    allow_more_descriptors();
    let (daemon, client) = capped();
    let mut all: Vec<_> = (0..MAX_CONNECTIONS).map(|_| proven(&daemon, &client)).collect();
    assert_closed(connect(daemon.port()), &client);
    assert!(is_served(&mut all[0], &client));
    all.pop();
    wait_until("a free connection", || is_served(&mut connect(daemon.port()), &client));
}

#[test]
fn a_sender_that_stalls_is_dropped() {
    let (daemon, client) = capped();
    let head = format!(
        "POST /api/call HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nContent-Type: application/json\r\nContent-Length: 99\r\n",
        client.token
    );
    let stalled = ["", &head, &format!("{head}\r\n{{")].map(|start| {
        let mut socket = connect(daemon.port());
        socket.write_all(start.as_bytes()).unwrap();
        socket
    });
    for socket in stalled {
        assert!(!last_words(socket).contains("200 OK"));
    }
}
