//! Accepting connections, and ending them in good order.

use std::io;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use zeroize::Zeroizing;

/// How long a connection may go without a whole header. Load balancers give up after a minute.
const IDLE: Duration = Duration::from_secs(75);
/// How long the rest of a refused body is waited for: between two pieces, and in all.
const LINGER: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(15)];

/// The signals that ask a process to stop. They are caught from when this is made.
pub struct StopSignals {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
}

#[cfg(unix)]
impl StopSignals {
    pub fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { signals: [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?] })
    }

    async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.signals;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

#[cfg(not(unix))]
impl StopSignals {
    pub fn new() -> io::Result<Self> {
        Ok(Self {})
    }

    async fn next(&mut self) {
        let _ = tokio::signal::ctrl_c().await;
    }
}

/// Serves until a signal, then waits for the requests that have begun or for a second signal.
pub async fn serve(listener: TcpListener, router: Router, mut stop: StopSignals) -> io::Result<()> {
    let draining = watch::Sender::new(());
    loop {
        tokio::select! {
            () = stop.next() => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(tokio::spawn(attend(stream, router.clone(), draining.subscribe()))),
                // Most likely every file descriptor is in use.
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    sleep(Duration::from_millis(250)).await;
                }
            },
        }
    }
    drop(listener);
    draining.send_replace(());
    tokio::select! {
        () = draining.closed() => Ok(()),
        () = stop.next() => Err(io::Error::other("stopped by a second signal, with requests under way")),
    }
}

async fn attend(mut stream: TcpStream, router: Router, mut draining: watch::Receiver<()>) {
    let _ = stream.set_nodelay(true);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE);
    {
        let service = TowerToHyperService::new(router);
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), service));
        tokio::select! {
            // A request that has arrived by now is answered.
            biased;
            _ = &mut connection => {}
            _ = draining.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
    let _ = timeout(LINGER[1], discard_input(&stream)).await;
}

/// Closing with input unread would reset the connection, and a client that is still sending would
/// see that instead of its refusal.
async fn discard_input(stream: &TcpStream) {
    // What was refused may be a witness.
    let mut sink = Zeroizing::new(vec![0; 64 << 10]);
    while let Ok(Ok(())) = timeout(LINGER[0], stream.readable()).await {
        match stream.try_read(&mut sink) {
            Ok(1..) => tokio::task::coop::consume_budget().await,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => return,
        }
    }
}
