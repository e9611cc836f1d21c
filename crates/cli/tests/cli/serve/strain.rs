//! Clients that hold on to the server and give it no work. Each would be waited for 30 s or more.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;
use snarkjet_testkit::Folder;

use super::client::{Answer, JSON, Server, until};
use super::{INPUT, serve, with_count};
use crate::support::{BINARY, good_run};

/// A server under a shell's `ulimit` with these arguments.
fn limited(folder: &Folder, limit: &str) -> Server {
    let mut shell = folder.command("sh", "-c");
    shell.arg(format!(r#"ulimit {limit} && exec "$0" "$@""#)).arg(BINARY);
    shell.args(["serve", ".", "--backend=cpu", "--threads=2"]);
    shell.env("SNARKJET_CACHE", folder.path("cache"));
    Server::start(shell)
}

fn without_body(server: &Server) -> TcpStream {
    server.send("POST /v1/circuits/invoice/prove", &format!("{JSON}\r\nContent-Length: 99"), b"{")
}

/// Whether the server has neither answered nor closed the connection.
fn is_waited_for(client: &TcpStream) -> bool {
    client.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
    client.peek(&mut [0]).is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)
}

#[test]
fn a_body_that_does_not_come_gives_its_place_to_one_that_does() {
    let folder = good_run();
    let server = serve(&folder, "");
    let first = without_body(&server);
    until(|| server.metric("queued") == 1);
    let rest = Vec::from_iter((1..128).map(|_| without_body(&server)));
    until(|| server.metric("queued") == 128);
    server.post("invoice/prove", JSON, INPUT).json();
    Answer::of(first).refuses(408, "too_slow", "too slowly");
    assert!(rest.iter().all(is_waited_for));
}

#[test]
fn a_slow_but_steady_upload_keeps_its_place() {
    let folder = good_run();
    let (server, body) = (serve(&folder, "--queue 1"), INPUT.to_owned() + &" ".repeat(300_000));
    let headers = format!("{JSON}\r\nContent-Length: {}", body.len());
    let (first, rest) = body.as_bytes().split_at(20_000);
    let mut steady = server.send("POST /v1/circuits/invoice/prove", &headers, first);
    until(|| server.metric("queued") == 1);
    // Each refusal takes 0.3 s, so this is far below a megabyte a second.
    for piece in rest.chunks(40_000) {
        server.post("invoice/prove", JSON, INPUT).refuses(429, "queue_full", "1 requests");
        steady.write_all(piece).unwrap();
    }
    Answer::of(steady).json();
}

#[test]
fn a_witness_stops_even_if_its_client_sent_more_before_it_left() {
    let folder = with_count(Folder::new());
    let server = serve(&folder, "--witness-time 600");
    let headers = format!("{JSON}\r\nContent-Length: 9");
    let client = server.send("POST /v1/circuits/count/prove", &headers, b"{\"n\": -1}\r\n");
    until(|| server.metric("queued") == 1);
    drop(client);
    until(|| server.metric("queued") == 0);
}

#[test]
fn more_silent_clients_than_descriptors_keep_no_other_waiting() {
    let folder = good_run();
    let server = limited(&folder, "-n 256");
    let idle = |server: &Server| TcpStream::connect(&server.address).unwrap();
    for open in [idle, without_body] {
        let silent = Vec::from_iter((0..300).map(|_| open(&server)));
        assert_eq!(server.get("/healthz").status, 200);
        server.post("invoice/prove", JSON, INPUT).json();
        // So it was not their time running out that made room.
        assert!(silent.iter().filter(|client| is_waited_for(client)).count() > 100);
    }
}

#[test]
fn half_a_request_does_not_hold_up_a_shutdown() {
    let folder = good_run();
    let mut server = serve(&folder, "");
    let mut half_a_line = TcpStream::connect(&server.address).unwrap();
    half_a_line.write_all(b"GET /hea").unwrap();
    let half_a_body = without_body(&server);
    until(|| server.metric("queued") == 1);
    server.terminate();
    for mut client in [half_a_line, half_a_body] {
        client.set_read_timeout(Some(Duration::from_secs(25))).unwrap();
        std::io::copy(&mut client, &mut std::io::sink()).unwrap();
    }
    server.wait().succeeds();
}

#[test]
fn millions_of_signals_are_counted_and_not_read() {
    let folder = good_run();
    let server = limited(&folder, "-d 131072");
    let signals = format!("[{}1]", "1,".repeat(3_999_999));
    let claim =
        format!(r#"{{"proof": {}, "publicSignals": {signals}}}"#, folder.text("proof.json"));
    let verdict = server.post("invoice/verify", JSON, claim).json();
    assert_eq!(verdict["valid"], json!(false));
    assert!(verdict["reason"].as_str().unwrap().contains("4000000 given"), "{verdict}");

    let members = String::from_iter((0..700_000).map(|key| format!(r#""{key}":0,"#)));
    let claim = format!(
        r#"{{"proof": {}, "publicSignals": {{{members}"":0}}}}"#,
        folder.text("proof.json")
    );
    server.post("invoice/verify", JSON, claim).refuses(422, "bad_input", "not a list");
}
