//! An instance of set cover, as a sparse 0/1 matrix. A *set* is a row, and a cover must hit each set with a column.

/// The ones of the matrix, listed by row and by column.
pub(super) struct Matrix {
    /// For each set, the columns that hit it.
    pub sets: Vec<Vec<u32>>,
    /// For each column, the sets that it hits.
    pub columns: Vec<Vec<u32>>,
}
