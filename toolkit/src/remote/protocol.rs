//! What passes between the cache and the program `hipify-remote`, over that program's standard input and output.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Whether the address is one that could work.
    Check,
    Get {
        name: String,
    },
    Put {
        name: String,
        sealed: Vec<u8>,
    },
}

/// The entry, if one was asked for and is there; or why the remote failed, in words that hold no credentials.
pub type Answer = Result<Option<Vec<u8>>, String>;

pub fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    pipe.write_all(&(bytes.len() as u64).to_le_bytes())?;
    pipe.write_all(&bytes)?;
    pipe.flush()
}

pub fn receive<T: DeserializeOwned>(mut pipe: impl Read) -> io::Result<T> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    pipe.read_exact(&mut length)?;
    pipe.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
