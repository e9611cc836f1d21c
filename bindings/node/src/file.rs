//! Files as they were when a call was made.

use std::cell::Cell;
use std::path::PathBuf;

use napi::bindgen_prelude::Either;
use napi_derive::napi;
use zeroize::Zeroizing;

/// Where a file is, or its content.
pub enum Source {
    Path(PathBuf),
    Bytes(Vec<u8>),
}

/// Holds a file from the moment it is given until a call takes it, which may be much later.
///
/// Bytes are copied on JavaScript's own thread, so no other thread ever reads its memory.
#[napi]
pub struct File(Cell<Option<Source>>);

#[napi]
impl File {
    #[napi(constructor)]
    pub fn new(path_or_content: Either<String, &[u8]>) -> Self {
        Self(Cell::new(Some(match path_or_content {
            Either::A(path) => Source::Path(absolute(path).into()),
            Either::B(content) => Source::Bytes(content.to_vec()),
        })))
    }

    /// Wipes and frees the content, unless a call has taken it.
    #[napi]
    pub fn discard(&self) {
        if let Some(Source::Bytes(content)) = self.0.take() {
            drop(Zeroizing::new(content));
        }
    }
}

impl File {
    pub fn take(&self) -> napi::Result<Source> {
        self.0.take().ok_or_else(|| napi::Error::from_reason("a file serves one call"))
    }
}

/// `path` as the present working directory has it. One that has no such form fails when opened.
#[napi]
pub fn absolute(path: String) -> String {
    let resolved = std::path::absolute(&path).ok();
    resolved.and_then(|resolved| resolved.into_os_string().into_string().ok()).unwrap_or(path)
}
