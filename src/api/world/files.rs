//! Saves a world, to a file or to memory.

use std::io::Write;
use std::path::Path;

use super::World;
use crate::api::Error;
use crate::pattern::Encoding;
use crate::world::saving::Saver;

impl World {
    /// Writes `.rle`, `.cells` or `.mc`, each also with `.gz`, or an `.ash` snapshot, `.npy`, `.png` or `.pbm`. An old
    /// file is replaced only by a complete new one. Returns notices of what the format could not store.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let path = path.as_ref();
        let saver = Saver::whole(self.run.simulation_mut(), self.provenance.clone());
        saver.write_file(path).map_err(|error| Error::from(error).about(path.display()))
    }

    /// Returns what [`save`](Self::save) would write to a file with this extension, such as `rle` or `mc.gz`. Only
    /// `ash` stores everything, and notices of what another format could not store go to the log.
    ///
    /// [`Setup::bytes`](crate::Setup::bytes) reads the result back.
    pub fn to_bytes(&mut self, extension: &str) -> Result<Vec<u8>, Error> {
        let encoding = Encoding::of_path(Path::new(&format!("world.{}", extension.trim_start_matches('.'))))?;
        let mut bytes = Vec::new();
        for notice in self.write_encoded(&mut bytes, encoding)? {
            log::warn!("{notice}");
        }
        Ok(bytes)
    }

    pub(crate) fn write_encoded(&mut self, out: &mut dyn Write, encoding: Encoding) -> Result<Vec<String>, Error> {
        Ok(Saver::whole(self.run.simulation_mut(), self.provenance.clone()).write(out, encoding)?)
    }
}
