//! Opens a GPU only to draw with, for a world whose engine runs on the host.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::RenderError;
use crate::gpu::{AdapterChoice, Adapters, Gpu};

/// The GPU is opened when it is first needed, and then kept for later pictures.
pub struct DrawingDevice {
    adapters: LazyLock<Adapters>,
    choice: AdapterChoice,
    gpu: Mutex<Option<Arc<Gpu>>>,
}

impl DrawingDevice {
    /// Without a `choice`, the fastest adapter draws.
    pub fn new(adapters: LazyLock<Adapters>, choice: Option<AdapterChoice>) -> Self {
        Self { adapters, choice: choice.unwrap_or(AdapterChoice::Fastest), gpu: Mutex::new(None) }
    }

    pub fn open(&self) -> Result<Arc<Gpu>, RenderError> {
        let mut opened = self.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gpu) = &*opened {
            return Ok(gpu.clone());
        }
        if self.adapters.list.is_empty() {
            return Err(RenderError::NoAdapter);
        }
        let gpu = Gpu::open(self.adapters.choose(&self.choice)?)?;
        *opened = Some(gpu.clone());
        Ok(gpu)
    }
}
