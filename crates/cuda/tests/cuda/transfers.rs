use snarkjet_cuda::driver::{Buffer, Priority, Stream};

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
