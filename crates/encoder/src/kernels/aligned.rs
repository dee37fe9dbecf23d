//! Buffers that start on a cache line, so that no vector load straddles two.

const FLOATS_PER_LINE: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct AlignedBuffer(Vec<f32>);

impl AlignedBuffer {
    /// The first `length` values, after growing if need be. What they hold after growing is arbitrary.
    pub fn sized(&mut self, length: usize) -> &mut [f32] {
        if self.0.len() < length + FLOATS_PER_LINE {
            self.0 = vec![0.0; length + FLOATS_PER_LINE];
        }
        let start = self.start();
        &mut self.0[start..start + length]
    }

    pub fn values(&self) -> &[f32] {
        &self.0[self.start()..]
    }

    /// The index of the first value that starts a cache line.
    fn start(&self) -> usize {
        self.0.as_ptr().addr().wrapping_neg() / size_of::<f32>() % FLOATS_PER_LINE
    }
}
