//! Vectors that list only some of their values. The others are 0.

/// Keys with their values. The keys of a row are its columns, and those of a column its rows.
pub type Sparse<Key = u32> = Vec<(Key, f32)>;

/// Lists every value of a dense vector.
pub fn to_sparse(dense: &[f32]) -> Sparse {
    (0..).zip(dense.iter().copied()).collect()
}

/// The `width` columns of a matrix that is given by its rows.
pub fn transpose(
    rows: impl IntoIterator<Item = impl AsRef<[(u32, f32)]>>,
    width: usize,
) -> Vec<Sparse> {
    let mut columns = vec![Sparse::new(); width];
    for (index, row) in (0..).zip(rows) {
        for &(column, value) in row.as_ref() {
            columns[column as usize].push((index, value));
        }
    }
    columns
}

/// The dot product. `sorted` must be in the order of its keys, and is best the longer of the two.
pub fn sparse_dot<Key: Ord>(vector: &[(Key, f32)], sorted: &[(Key, f32)]) -> f32 {
    let mut sum = 0.0;
    for (key, value) in vector {
        if let Ok(index) = sorted.binary_search_by(|(other, _)| other.cmp(key)) {
            let (_, other_value) = sorted[index];
            sum += value * other_value;
        }
    }
    sum
}

/// The dot product with a dense vector.
pub(crate) fn dense_dot(vector: &[(u32, f32)], dense: &[f32]) -> f32 {
    vector
        .iter()
        .map(|&(key, value)| dense[key as usize] * value)
        .sum()
}

/// Scales to a Euclidean length of 1.
pub(crate) fn unit_length<Key>(mut vector: Sparse<Key>) -> Sparse<Key> {
    let squares: f32 = vector.iter().map(|(_, value)| value * value).sum();
    let length = squares.sqrt();
    for (_, value) in &mut vector {
        *value /= length;
    }
    vector
}
