//! cuRAND's host API.
//!
//! rocRAND seeds its generators, orders their output and makes floats of it in ways of its own. So the shim runs
//! XORWOW, MRG32k3a and Philox itself, takes only raw words from hipRAND for the others, and makes all distributions.

mod distribution;
mod generator;
mod mrg;
mod streams;
mod words;
mod xorwow;

use distribution::{Distribution, Shape};
use generator::Generator;

use crate::{
    prelude::*,
    settings,
    status::{library_status, log_once},
};

/// As in `curand.h`.
const VERSION: [i32; 3] = [10, 3, 0];

library_status! {
    curandStatus {
        INVALID_VALUE: CURAND_STATUS_OUT_OF_RANGE,
        NOT_SUPPORTED: CURAND_STATUS_TYPE_ERROR,
        NOT_INITIALIZED: CURAND_STATUS_INITIALIZATION_FAILED,
        OUT_OF_MEMORY: CURAND_STATUS_ALLOCATION_FAILED,
        INTERNAL: CURAND_STATUS_INTERNAL_ERROR,
    }

    fn from_partner(error: &Error) -> Option<Self> {
        if let Error::Hiprand(status) = error { Self::from_rocm(*status).ok() } else { None }
    }
}

pub unsafe fn curandGetVersion(version: *mut i32) -> Result {
    put(version, VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2])
}

pub unsafe fn curandGetProperty(part: libraryPropertyType, value: *mut i32) -> Result {
    put(value, settings::version_part(VERSION, part)?)
}

unsafe fn behind<'a>(generator: curandGenerator_t) -> Result<&'a mut Generator> {
    generator.cast::<Generator>().as_mut().ok_or(CURAND_STATUS_NOT_INITIALIZED.into())
}

unsafe fn create(generator: *mut curandGenerator_t, kind: curandRngType_t, is_for_host: bool) -> Result {
    get(generator)?;
    put(generator, Box::into_raw(Box::new(Generator::new(kind, is_for_host)?)).cast())
}

pub unsafe fn curandCreateGenerator(generator: *mut curandGenerator_t, kind: curandRngType_t) -> Result {
    create(generator, kind, false)
}

pub unsafe fn curandCreateGeneratorHost(generator: *mut curandGenerator_t, kind: curandRngType_t) -> Result {
    create(generator, kind, true)
}

pub unsafe fn curandDestroyGenerator(generator: curandGenerator_t) -> Result {
    drop(Box::from_raw(behind(generator)?));
    Ok(())
}

pub unsafe fn curandSetStream(generator: curandGenerator_t, stream: CUstream) -> Result {
    behind(generator).map(|generator| generator.stream = stream)
}

pub unsafe fn curandSetPseudoRandomGeneratorSeed(generator: curandGenerator_t, seed: u64) -> Result {
    behind(generator)?.source.set_seed(seed)
}

pub unsafe fn curandSetGeneratorOffset(generator: curandGenerator_t, offset: u64) -> Result {
    behind(generator)?.source.set_offset(offset)
}

pub unsafe fn curandSetGeneratorOrdering(generator: curandGenerator_t, ordering: curandOrdering_t) -> Result {
    behind(generator)?.source.set_ordering(ordering)
}

pub unsafe fn curandSetQuasiRandomGeneratorDimensions(generator: curandGenerator_t, dimensions: u32) -> Result {
    behind(generator)?.source.set_dimensions(dimensions)
}

pub unsafe fn curandGenerateSeeds(generator: curandGenerator_t) -> Result {
    let generator = behind(generator)?;
    generator.source.start(generator.stream)
}

macro_rules! generate {
    ($($name:ident($ty:ty $(, $parameter:ident)*) => $shape:ident;)*) => {$(
        pub unsafe fn $name(generator: curandGenerator_t, output: *mut $ty, count: usize $(, $parameter: $ty)*) -> Result {
            let distribution = Distribution { $($parameter: $parameter.into(),)* ..Distribution::of::<$ty>(Shape::$shape) };
            behind(generator)?.generate(distribution, output.cast(), count)
        }
    )*};
}

generate! {
    curandGenerate(u32) => Bits;
    curandGenerateLongLong(u64) => Bits;
    curandGenerateUniform(f32) => Uniform;
    curandGenerateUniformDouble(f64) => Uniform;
    curandGenerateNormal(f32, mean, deviation) => Normal;
    curandGenerateNormalDouble(f64, mean, deviation) => Normal;
    curandGenerateLogNormal(f32, mean, deviation) => LogNormal;
    curandGenerateLogNormalDouble(f64, mean, deviation) => LogNormal;
}

pub unsafe fn curandGeneratePoisson(generator: curandGenerator_t, output: *mut u32, count: usize, mean: f64) -> Result {
    let (generator, distribution) = (behind(generator)?, Distribution::poisson(mean)?);
    note_difference("the Poisson distribution");
    generator.generate(distribution, output.cast(), count)
}

/// The numbers are as random as cuRAND's, so this is no refusal, but whoever compares runs must know.
fn note_difference(what: &str) {
    log_once(format!("cargo-hipify: note: with {what}, the numbers are not those that cuRAND would give\n"));
}
