//! One file or folder for each format. A format uses `shared` and the header, notes, limits and error types, and
//! never another format.

pub mod apgcode;
pub mod array;
pub mod board;
pub mod life1;
pub mod macrocell;
pub mod mcell;
pub mod npy;
pub mod npz;
pub mod pbm;
pub mod picture;
pub mod plaintext;
pub mod rle;
pub mod snapshot;
