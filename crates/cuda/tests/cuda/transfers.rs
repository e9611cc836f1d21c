use snarkjet_cuda::driver::{Buffer, Pinned, Priority, Stream};

use crate::emulated::on_emulator;

#[test]
fn bytes_survive_the_pinned_ring() {
    on_emulator(|cuda| {
        let stream = Stream::new(cuda.gpu(), Priority::default()).unwrap();
        for size in [0, 1, 1 << 20, (40 << 20) + 3] {
            let sent: Vec<_> = (0..size).map(|i| (i % 251) as u8).collect();
            let buffer = Buffer::new(cuda.gpu(), size).unwrap();
            cuda.staging().secret().upload(&stream, buffer.address(), &sent).unwrap();
            let mut received = vec![0; size];
            cuda.staging().download(&stream, &mut received, buffer.address()).unwrap();
            assert!(sent == received, "{size} bytes");
        }
    });
}

#[test]
fn a_copy_from_pinned_memory_keeps_it_alive_and_stays_within_it() {
    on_emulator(|cuda| {
        let stream = Stream::new(cuda.gpu(), Priority::default()).unwrap();
        let (buffer, mut pinned) =
            (Buffer::new(cuda.gpu(), 16).unwrap(), Pinned::new(cuda.gpu(), 16).unwrap());
        pinned.bytes_mut()[12..].copy_from_slice(b"last");
        let source = pinned.source();
        drop(pinned);
        stream.copy_pinned(buffer.address(), &source, 12..16).unwrap();
        let mut received = [0; 4];
        stream.read(&mut received, buffer.address()).unwrap();
        assert_eq!(&received, b"last");

        let beyond = || stream.copy_pinned(buffer.address(), &source, 12..17);
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(beyond)).is_err());
    });
}
