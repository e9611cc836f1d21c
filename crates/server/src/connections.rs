//! Accepting connections, lingering close, and graceful shutdown.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use zeroize::Zeroizing;

use crate::queue::Queue;
use crate::seats::{ConnectionLimit, Seat};
use crate::signals::StopSignals;
use crate::socket::Socket;

/// How long a connection may go without a whole header. Load balancers give up after a minute.
const IDLE: Duration = Duration::from_secs(75);
/// The timeouts for draining a refused body: for each read, and in total.
const LINGER_PER_READ: Duration = Duration::from_secs(1);
const LINGER_IN_TOTAL: Duration = Duration::from_secs(15);
/// How long a shutdown waits for a slow client to send its header or body, or to read its response.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
/// The polling interval during shutdown, and the backoff after a failed `accept`.
const PAUSE: Duration = Duration::from_millis(100);

/// Serves until a signal, then waits for the requests that have begun or for a second signal.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    seats: Arc<ConnectionLimit>,
    queue: &Queue,
    mut stop: StopSignals,
) -> io::Result<()> {
    let draining = watch::Sender::new(());
    loop {
        let (stream, seat) = tokio::select! {
            () = stop.next() => break,
            accepted = accept(&listener, &seats) => accepted,
        };
        let (router, draining) = (router.clone(), draining.subscribe());
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = serve_connection(stream, router, &seat, draining) => {}
                () = seat.lost() => {}
            }
        });
    }
    drop(listener);
    draining.send_replace(());
    let hurry = async {
        sleep(SHUTDOWN_GRACE).await;
        while !draining.is_closed() {
            queue.displace_lagging(SHUTDOWN_GRACE);
            while seats.evict_idle_for(SHUTDOWN_GRACE) {}
            sleep(PAUSE).await;
        }
    };
    tokio::select! {
        () = draining.closed() => Ok(()),
        () = hurry => Ok(()),
        () = stop.next() => Err(io::Error::other("stopped by a second signal, with requests under way")),
    }
}

async fn accept(listener: &TcpListener, seats: &Arc<ConnectionLimit>) -> (TcpStream, Arc<Seat>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return (stream, Arc::new(seats.take().await)),
            // Most likely every file descriptor is in use.
            Err(_) if seats.evict_idle_for(Duration::ZERO) => sleep(Duration::from_millis(1)).await,
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(PAUSE).await;
            }
        }
    }
}

async fn serve_connection(
    mut stream: TcpStream,
    router: Router,
    seat: &Arc<Seat>,
    mut draining: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE);
    {
        let (routes, seat) = (TowerToHyperService::new(router), Arc::clone(seat));
        let service = service_fn(move |request| {
            let (busy, answer) = (seat.occupy(), routes.call(request));
            async move { (answer.await, busy).0 }
        });
        let socket = Socket(&stream);
        let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service));
        let served = async {
            tokio::select! {
                // A request that has arrived by now is answered.
                biased;
                _ = &mut connection => {}
                _ = draining.changed() => {
                    connection.as_mut().graceful_shutdown();
                    let _ = connection.await;
                }
            }
        };
        tokio::select! {
            () = served => {}
            () = socket.abandoned() => {}
        }
    }
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER_IN_TOTAL, discard_input(&stream)).await;
}

/// Closing with input unread would reset the connection, and a client that is still sending would
/// see that instead of its refusal.
async fn discard_input(stream: &TcpStream) {
    // What was refused may be a witness.
    let mut sink = Zeroizing::new(vec![0; 64 << 10]);
    while let Ok(Ok(())) = timeout(LINGER_PER_READ, stream.readable()).await {
        match stream.try_read(&mut sink) {
            Ok(1..) => tokio::task::coop::consume_budget().await,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => return,
        }
    }
}
