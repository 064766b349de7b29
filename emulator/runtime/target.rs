//! The GPUs that can be emulated, and how they differ.

/// The generation of the instruction set.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Cdna2,
    Cdna3,
    Rdna3,
}

#[derive(Debug)]
pub struct Target {
    pub name: &'static str,
    /// What follows the name in the full name of the instruction set.
    pub features: &'static str,
    pub family: Family,
    /// The usual width of a wave. A kernel's descriptor has the last word.
    pub lanes: u32,
    pub pci_device: u32,
}

pub const TARGETS: &[Target] = &[
    Target { name: "gfx90a", features: ":sramecc+:xnack-", family: Family::Cdna2, lanes: 64, pci_device: 0x740f },
    Target { name: "gfx942", features: ":sramecc+:xnack-", family: Family::Cdna3, lanes: 64, pci_device: 0x74a1 },
    Target { name: "gfx1100", features: "", family: Family::Rdna3, lanes: 32, pci_device: 0x744c },
];

/// Fewer than a real GPU has, since libraries size their grids by this.
pub const COMPUTE_UNITS: u32 = 16;
pub const WAVES_PER_COMPUTE_UNIT: u32 = 32;
pub const SHARED_MEMORY_BYTES: u64 = 64 << 10;
pub const DEVICE_MEMORY_BYTES: u64 = 16 << 30;
/// The rate of the constant clock that kernels can read.
pub const WALL_CLOCK_HERTZ: u64 = 100_000_000;

impl Target {
    pub fn isa_name(&self) -> String {
        format!("amdgcn-amd-amdhsa--{}{}", self.name, self.features)
    }
}
