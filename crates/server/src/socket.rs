//! A client's socket, shared with hyper so that we can watch for a disconnect.
//!
//! hyper itself notices one only if the client has sent nothing after the current request.

use std::io::{self, ErrorKind::WouldBlock};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::sleep;

/// The polling interval while unread bytes wait, and the grace period for a last response.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Socket<'a>(pub &'a TcpStream);

impl Socket<'_> {
    /// Waits until the client has closed its end.
    pub async fn abandoned(self) {
        while self.0.ready(Interest::READABLE).await.is_ok_and(|it| !it.is_read_closed()) {
            sleep(PAUSE).await;
        }
        sleep(PAUSE).await;
    }
}

impl AsyncRead for Socket<'_> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        loop {
            ready!(self.0.poll_read_ready(cx))?;
            match self.0.try_read_buf(buffer) {
                Err(error) if error.kind() == WouldBlock => {}
                outcome => return Poll::Ready(outcome.map(drop)),
            }
        }
    }
}

impl AsyncWrite for Socket<'_> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        loop {
            ready!(self.0.poll_write_ready(cx))?;
            match self.0.try_write(bytes) {
                Err(error) if error.kind() == WouldBlock => {}
                outcome => return Poll::Ready(outcome),
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// The stream's owner shuts it down.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
