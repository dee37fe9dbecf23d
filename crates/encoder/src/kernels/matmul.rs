//! Matrix products against packed weights.
//!
//! A general library packs both factors on every call. Weights never change, so they are packed once
//! into panels as wide as a register tile, and activations are read where they lie. Each output value
//! sums its products in the same order whatever surrounds it, so batching never changes a result.

use pulp::Simd;

use super::{Aligned, elementwise::gelu};

/// Rows of a register tile. With 4 vectors across, it takes 24 of 32 registers; with 2, 12 of 16.
const TILE_ROWS: usize = 6;
/// This much of the shared dimension is summed at a time, so that a panel stays in the L2 cache.
const DEPTH_BLOCK: usize = 384;
/// This many rows pass over all panels before the next do, so that they stay there too.
const ROW_BLOCK: usize = 384;

const fn tile_vectors<S: Simd>() -> usize {
    if S::REGISTER_COUNT >= 32 { 4 } else { 2 }
}

/// The right-hand factor, `depth` by `columns`, in panels for one instruction set.
#[derive(Debug, Default)]
pub(crate) struct Packed {
    values: Aligned,
    depth: usize,
    columns: usize,
}

impl Packed {
    /// Packs the matrix whose element `(k, column)` is `source[k * depth_stride + column * column_stride]`.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        source: &[f32],
        (depth, depth_stride): (usize, usize),
        (columns, column_stride): (usize, usize),
    ) {
        let width = tile_vectors::<S>() * S::F32_LANES;
        (self.depth, self.columns) = (depth, columns);
        let values = self.values.sized(columns.next_multiple_of(width) * depth);
        for (panel, first) in values
            .chunks_exact_mut(width * depth)
            .zip((0..).step_by(width))
        {
            let used = width.min(columns - first);
            for (k, row) in panel.chunks_exact_mut(width).enumerate() {
                let source = &source[k * depth_stride + first * column_stride..];
                if column_stride == 1 {
                    row[..used].copy_from_slice(&source[..used]);
                } else {
                    for (column, value) in row[..used].iter_mut().enumerate() {
                        *value = source[column * column_stride];
                    }
                }
                row[used..].fill(0.0);
            }
        }
    }
}

/// Rows that lie `stride` apart.
pub(crate) struct Matrix<Values> {
    pub values: Values,
    pub stride: usize,
}

/// What becomes of a product.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    Store,
    Gelu,
    /// It is added to what the output holds: a residual connection.
    Add,
}

/// `out = finish(a × b + bias)` for `rows` rows. The bias is empty or has one value per column.
#[inline(always)]
pub(crate) fn matmul<S: Simd>(
    simd: S,
    (a, rows): (Matrix<&[f32]>, usize),
    (b, bias): (&Packed, &[f32]),
    finish: Finish,
    out: Matrix<&mut [f32]>,
) {
    let width = tile_vectors::<S>() * S::F32_LANES;
    for row_block in (0..rows).step_by(ROW_BLOCK) {
        let row_end = rows.min(row_block + ROW_BLOCK);
        for k in (0..b.depth).step_by(DEPTH_BLOCK) {
            let depth = DEPTH_BLOCK.min(b.depth - k);
            for column in (0..b.columns).step_by(width) {
                let columns = width.min(b.columns - column);
                let step = Step {
                    panel: &b.values.values()[column * b.depth + k * width..][..depth * width],
                    depth,
                    columns,
                    bias: if k == 0 && !bias.is_empty() {
                        &bias[column..][..columns]
                    } else {
                        &[]
                    },
                    add: k > 0 || finish == Finish::Add,
                    gelu: k + depth == b.depth && finish == Finish::Gelu,
                };
                for row in (row_block..row_end).step_by(TILE_ROWS) {
                    let a = Matrix {
                        values: &a.values[row * a.stride + k..],
                        stride: a.stride,
                    };
                    let out = Matrix {
                        values: &mut out.values[row * out.stride + column..],
                        stride: out.stride,
                    };
                    let rows = TILE_ROWS.min(row_end - row);
                    if tile_vectors::<S>() == 4 && columns > 2 * S::F32_LANES {
                        tile::<S, 4, 4>(simd, &step, a, rows, out);
                    } else if tile_vectors::<S>() == 4 {
                        tile::<S, 2, 4>(simd, &step, a, rows, out);
                    } else {
                        tile::<S, 2, 2>(simd, &step, a, rows, out);
                    }
                }
            }
        }
    }
}

/// What all the tiles under one block of one panel share.
struct Step<'a> {
    panel: &'a [f32],
    depth: usize,
    columns: usize,
    bias: &'a [f32],
    add: bool,
    gelu: bool,
}

/// Computes the first `USED` of a panel's `ACROSS` vectors.
#[inline(always)]
#[allow(
    clippy::needless_range_loop,
    reason = "fixed indexes keep the sums in registers"
)]
fn tile<S: Simd, const USED: usize, const ACROSS: usize>(
    simd: S,
    step: &Step<'_>,
    a: Matrix<&[f32]>,
    rows: usize,
    out: Matrix<&mut [f32]>,
) {
    let lanes = S::F32_LANES;
    let panel = &S::as_simd_f32s(step.panel).0.as_chunks::<ACROSS>().0[..step.depth];
    // A short tile repeats its last row, and stores it once.
    let mut a_rows = [&a.values[..0]; TILE_ROWS];
    for row in 0..TILE_ROWS {
        a_rows[row] = &a.values[row.min(rows - 1) * a.stride..][..step.depth];
    }

    let mut sums = [[simd.splat_f32s(0.0); USED]; TILE_ROWS];
    for k in 0..step.depth {
        for row in 0..TILE_ROWS {
            let factor = simd.splat_f32s(a_rows[row][k]);
            for vector in 0..USED {
                sums[row][vector] =
                    simd.mul_add_e_f32s(factor, panel[k][vector], sums[row][vector]);
            }
        }
    }

    let (bias, bias_rest) = S::as_simd_f32s(step.bias);
    for (row, sums) in sums.into_iter().enumerate().take(rows) {
        let (whole, rest) =
            S::as_mut_simd_f32s(&mut out.values[row * out.stride..][..step.columns]);
        for (vector, (out, mut sum)) in whole.iter_mut().zip(sums).enumerate() {
            if let Some(&bias) = bias.get(vector) {
                sum = simd.add_f32s(sum, bias);
            }
            *out = finished(simd, step, sum, *out);
        }
        if !rest.is_empty() {
            let sum = simd.add_f32s(
                sums[step.columns / lanes],
                simd.partial_load_f32s(bias_rest),
            );
            let value = finished(simd, step, sum, simd.partial_load_f32s(rest));
            simd.partial_store_f32s(rest, value);
        }
    }
}

#[inline(always)]
fn finished<S: Simd>(simd: S, step: &Step<'_>, sum: S::f32s, old: S::f32s) -> S::f32s {
    let sum = if step.add {
        simd.add_f32s(sum, old)
    } else {
        sum
    };
    if step.gelu { gelu(simd, sum) } else { sum }
}
