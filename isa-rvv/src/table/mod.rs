//! Every instruction: encoding, syntax, timing class and meaning, one to a row. The vector
//! instructions keep their table beside their semantics, in [`vector`].

mod compressed;
pub mod scalar;

pub use compressed::{COMPRESSED, Compressed, compress};

use crate::encoding::Row;
use crate::vector;

/// Every row. Where patterns overlap, the first wins.
pub fn rows() -> impl Iterator<Item = &'static Row> + Clone {
    scalar::rows().iter().chain(vector::rows())
}
