//! Matrix products of parts of tensors.

use std::cell::RefCell;

use pulp::{Arch, Simd, WithSimd};

use crate::kernels::{Finish, Matrix, Packed, matmul};

/// `rows` rows of `columns` values that lie `stride` apart.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
}

impl<'a> View<'a> {
    pub fn whole(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            rows: values.len() / columns,
            columns,
            stride: columns,
        }
    }

    fn transpose_into(self, out: &mut [f32], stride: usize) {
        const BLOCK: usize = 16;
        for first in (0..self.rows).step_by(BLOCK) {
            let rows = BLOCK.min(self.rows - first);
            for column in 0..self.columns {
                let source = &self.values[first * self.stride + column..];
                for (row, value) in out[column * stride + first..][..rows]
                    .iter_mut()
                    .enumerate()
                {
                    *value = source[row * self.stride];
                }
            }
        }
    }
}

/// Where a product goes, and how far apart its rows lie.
pub(super) type Out<'a> = (&'a mut [f32], usize);

struct Product<'a> {
    a: View<'a>,
    b: View<'a>,
    transposed: bool,
    bias: &'a [f32],
    out: Out<'a>,
    packed: &'a mut Packed,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self {
            a,
            b,
            transposed,
            bias,
            out: (values, stride),
            packed,
        } = self;
        let (down, across) = ((b.rows, b.stride), (b.columns, 1));
        if transposed {
            packed.fill::<S>(b.values, across, down)
        } else {
            packed.fill::<S>(b.values, down, across)
        }
        matmul(
            simd,
            (
                Matrix {
                    values: a.values,
                    stride: a.stride,
                },
                a.rows,
            ),
            (packed, bias),
            Finish::Store,
            Matrix { values, stride },
        );
    }
}

fn product(a: View<'_>, b: View<'_>, transposed: bool, bias: &[f32], out: Out<'_>) {
    thread_local!(static PACKED: RefCell<Packed> = RefCell::default());
    PACKED.with_borrow_mut(|packed| {
        Arch::new().dispatch(Product {
            a,
            b,
            transposed,
            bias,
            out,
            packed,
        })
    });
}

/// `a b`.
pub(super) fn times(a: View<'_>, b: View<'_>, out: Out<'_>) {
    product(a, b, false, &[], out);
}

/// `a bᵀ + bias`.
pub(super) fn times_transposed(a: View<'_>, b: View<'_>, bias: &[f32], out: Out<'_>) {
    product(a, b, true, bias, out);
}

/// `aᵀ b`. The narrower factor is the one that gets transposed.
pub(super) fn transposed_times(a: View<'_>, b: View<'_>, out: Out<'_>) {
    if a.columns > 2 * b.columns && a.rows > b.columns {
        let mut flipped = vec![0.0; b.columns * a.columns];
        transposed_times(b, a, (&mut flipped, a.columns));
        return View::whole(&flipped, a.columns).transpose_into(out.0, out.1);
    }
    // Rows a power of two apart would compete for the same lines of the cache.
    let stride = a.rows.next_multiple_of(32) + 16;
    let mut values = vec![0.0; a.columns * stride];
    a.transpose_into(&mut values, stride);
    times(
        View {
            values: &values,
            rows: a.columns,
            columns: a.rows,
            stride,
        },
        b,
        out,
    );
}
