//! Reads one request from standard input, and writes the reply to standard output.

use std::io::{Read, Write};

/// WebAssembly has no streams of its own, so `host.mjs` lends it those of Node.js.
#[cfg(target_family = "wasm")]
mod streams {
    use std::io::{Read, Result, Write};

    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        fn take(start: *mut u8, len: usize) -> usize;
        fn give(stream: u32, start: *const u8, len: usize);
    }

    pub struct Stream(u32);

    impl Read for Stream {
        fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
            // SAFETY: the host writes at most `len` bytes.
            Ok(unsafe { take(bytes.as_mut_ptr(), bytes.len()) })
        }
    }

    impl Write for Stream {
        fn write(&mut self, bytes: &[u8]) -> Result<usize> {
            // SAFETY: the host only reads these bytes, and keeps a copy.
            unsafe { give(self.0, bytes.as_ptr(), bytes.len()) };
            Ok(bytes.len())
        }

        fn flush(&mut self) -> Result<()> {
            Ok(())
        }
    }

    pub fn open() -> (Stream, Stream) {
        std::panic::set_hook(Box::new(|panic| _ = writeln!(Stream(2), "{panic}")));
        (Stream(0), Stream(1))
    }
}

fn main() {
    #[cfg(target_family = "wasm")]
    let (mut input, mut output) = streams::open();
    #[cfg(not(target_family = "wasm"))]
    let (mut input, mut output) = (std::io::stdin(), std::io::stdout());

    let mut request = Vec::new();
    input.read_to_end(&mut request).unwrap();
    let reply = ecs_platforms::answer(postcard::from_bytes(&request).unwrap());
    output.write_all(&postcard::to_stdvec(&(std::env::consts::ARCH, reply)).unwrap()).unwrap();
}
