//! The parts that formats are built from. Nothing here imports a format.

pub mod bands;
pub mod cell_list;
pub mod cell_rows;
pub mod embedded_tables;
pub mod enlargement;
pub mod fences;
pub mod history_states;
pub mod lookahead;
pub mod losses;
pub mod node_list;
pub mod parsed;
pub mod preamble;
pub mod prose;
pub mod raster;
pub mod row_blocks;
pub mod run_decoder;
pub mod sink;
pub mod stray_rows;
pub mod symbols;
pub mod text;
pub mod tones;
