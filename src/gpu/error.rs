//! What can go wrong with an adapter or a device.

use super::Profile;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no graphics adapter with compute shaders was found; install a Vulkan driver")]
    NoAdapter,
    #[error("no hardware GPU was found")]
    NoHardware,
    #[error("no adapter matches {wanted:?}; the adapters are: {found}")]
    UnknownAdapter { wanted: String, found: String },
    #[error(
        "ASHFIELD_PROFILE is {0:?}, which is no profile; unset it, or use one of: {names}",
        names = Profile::NAMED.map(|(name, _)| name).join(", ")
    )]
    UnknownProfile(String),
    #[error("could not open {adapter}: {cause}")]
    Open { adapter: String, cause: String },
    #[error("the GPU ran out of memory; close other programs that use it")]
    OutOfMemory,
    #[error("the GPU stopped working ({0})")]
    Lost(String),
    #[error("{0} computes wrong cells, as a check against the CPU shows; update its driver")]
    WrongCells(String),
    #[error("{adapter} could not compile the {shader} shader ({cause}); update its driver")]
    Compile { adapter: String, shader: String, cause: String },
    #[error(
        "DirectX's old compiler, FXC, is too slow for the {0} shader; put Microsoft's dxcompiler.dll beside the program"
    )]
    NeedsDxc(&'static str),
    #[error("the GPU refused a command, which is a bug in ashfield or the driver: {0}")]
    Rejected(String),
}

impl GpuError {
    /// Whether one shader is at fault, so that the work could be done with another shader or on the CPU.
    pub fn is_bad_shader(&self) -> bool {
        matches!(self, Self::WrongCells(_) | Self::Compile { .. } | Self::NeedsDxc(_))
    }
}
