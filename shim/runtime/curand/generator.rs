//! A generator: a source of words, and where its values go.

use super::{
    distribution::{Distribution, Request, Shape},
    streams::{Engine, Streams},
    words::Words,
};
use crate::{
    gpu::{device, scratch::Scratch},
    prelude::*,
};

/// cuRAND's status for a call that does not suit the type of generator.
pub const WRONG_TYPE: Error = Error::Status(CURAND_STATUS_TYPE_ERROR.0);

pub trait Source {
    unsafe fn set_seed(&mut self, seed: u64) -> Result;
    unsafe fn set_offset(&mut self, offset: u64) -> Result;
    unsafe fn set_ordering(&mut self, ordering: curandOrdering_t) -> Result;
    unsafe fn set_dimensions(&mut self, dimensions: u32) -> Result;

    /// Sets up its state now, and not at the next draw.
    unsafe fn start(&mut self, stream: CUstream) -> Result;

    fn word_bytes(&self) -> u32;
    unsafe fn generate(&mut self, request: Request, stream: CUstream) -> Result;
}

pub struct Generator {
    pub source: Box<dyn Source>,
    pub stream: CUstream,
    is_for_host: bool,
}

impl Generator {
    pub unsafe fn new(kind: curandRngType_t, is_for_host: bool) -> Result<Self> {
        device::current()?;
        let source: Box<dyn Source> = match kind {
            CURAND_RNG_PSEUDO_DEFAULT | CURAND_RNG_PSEUDO_XORWOW => Box::new(Streams::new(Engine::Xorwow)),
            CURAND_RNG_PSEUDO_MRG32K3A => Box::new(Streams::new(Engine::Mrg)),
            CURAND_RNG_PSEUDO_PHILOX4_32_10 => Box::new(Streams::new(Engine::Philox)),
            _ if kind == CURAND_RNG_TEST || kind.name().is_none() => return Err(WRONG_TYPE),
            _ => Box::new(Words::new(kind)?),
        };
        Ok(Self { source, stream: null_mut(), is_for_host })
    }

    /// A generator for the host also runs on the GPU, and its values are copied.
    pub unsafe fn generate(&mut self, distribution: Distribution, output: *mut c_void, count: usize) -> Result {
        if distribution.shape == Shape::Bits && distribution.bytes != self.source.word_bytes() {
            return Err(WRONG_TYPE);
        }
        if count == 0 {
            return Ok(());
        }
        get(output)?;
        let bytes = count.checked_mul(distribution.bytes as usize).ok_or(Error::InvalidValue)?;
        let request = Request { distribution, output, count: count as u64 };
        if !self.is_for_host {
            return self.source.generate(request, self.stream);
        }
        let values = Scratch::new(bytes, self.stream)?;
        self.source.generate(Request { output: values.pointer, ..request }, self.stream)?;
        hipMemcpyWithStream(output, values.pointer, bytes, hipMemcpyDeviceToHost, self.stream)
    }
}
