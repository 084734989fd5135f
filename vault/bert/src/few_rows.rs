//! The product of a few rows with a layer's weights. Candle would first copy all of the weights
//! into another order, which for one short line takes longer than the product.

use candle_core::{CpuStorage, CustomOp2, Layout, Result, Shape, Tensor, bail};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

/// Rows of the input, and rows of the weights, whose products stay in registers together.
const TILE: (usize, usize) = (3, 4);
/// The widest vector has this many numbers.
const LANES: usize = 16;
/// From here on, the copy pays.
const MOST_ROWS: usize = 64;
/// The rows of the weights that one core takes at a time.
const SHARE: usize = 24 * TILE.1;

/// `input` times the transpose of `weight`.
pub(crate) fn product(input: &Tensor, weight: &Tensor) -> Result<Tensor> {
    let ((rows, width), outputs) = (input.dims2()?, weight.dim(0)?);
    if rows > MOST_ROWS || width % LANES != 0 || outputs % TILE.1 != 0 {
        return input.matmul(&weight.t()?);
    }
    input.contiguous()?.apply_op2_no_bwd(weight, &FewRows)
}

struct FewRows;

impl CustomOp2 for FewRows {
    fn name(&self) -> &'static str {
        "few-rows"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        of_input: &Layout,
        weight: &CpuStorage,
        of_weight: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let ((rows, width), (outputs, weights_width)) =
            (of_input.shape().dims2()?, of_weight.shape().dims2()?);
        let offsets = of_input
            .contiguous_offsets()
            .zip(of_weight.contiguous_offsets());
        let Some((one, two)) = offsets.filter(|_| width == weights_width && width > 0) else {
            bail!("the product needs whole matrices of one width")
        };
        let (input, weight) = (
            &input.as_slice()?[one.0..one.1],
            &weight.as_slice()?[two.0..two.1],
        );
        let parts: Vec<_> = (weight.par_chunks(SHARE * width))
            .map(|weight| {
                Arch::new().dispatch(Kernel {
                    input,
                    weight,
                    width,
                })
            })
            .collect();
        let mut product = Vec::with_capacity(rows * outputs);
        for row in 0..rows {
            for part in &parts {
                let length = part.len() / rows;
                product.extend_from_slice(&part[row * length..][..length]);
            }
        }
        Ok((CpuStorage::F32(product), (rows, outputs).into()))
    }
}

struct Kernel<'a> {
    input: &'a [f32],
    weight: &'a [f32],
    width: usize,
}

impl WithSimd for Kernel<'_> {
    type Output = Vec<f32>;

    // It is compiled for the CPU's vectors only if it is inlined.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let (rows, outputs) = (
            self.input.len() / self.width,
            self.weight.len() / self.width,
        );
        let (input, weight) = (
            S::as_simd_f32s(self.input).0,
            S::as_simd_f32s(self.weight).0,
        );
        let (length, mut product) = (weight.len() / outputs, vec![0.0; rows * outputs]);
        for output in (0..outputs).step_by(TILE.1) {
            let weights: [_; TILE.1] =
                std::array::from_fn(|it| &weight[(output + it) * length..][..length]);
            for first in (0..rows).step_by(TILE.0) {
                // The last tile repeats the last row.
                let tile: [_; TILE.0] = std::array::from_fn(|it| (first + it).min(rows - 1));
                let inputs = tile.map(|row| &input[row * length..][..length]);
                let mut sums = [[simd.splat_f32s(0.0); TILE.1]; TILE.0];
                for at in 0..length {
                    for (sums, input) in sums.iter_mut().zip(inputs) {
                        for (sum, weight) in sums.iter_mut().zip(weights) {
                            *sum = simd.mul_add_e_f32s(input[at], weight[at], *sum);
                        }
                    }
                }
                for (row, sums) in tile.into_iter().zip(sums) {
                    for (offset, sum) in sums.into_iter().enumerate() {
                        product[row * outputs + output + offset] = simd.reduce_sum_f32s(sum);
                    }
                }
            }
        }
        product
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn it_agrees_with_candle_for_any_number_of_rows() {
        let wavy = |rows: usize| {
            Tensor::arange(0.0_f32, rows as f32 * 48.0, &Device::Cpu)
                .unwrap()
                .sin()
                .unwrap()
                .reshape((rows, 48))
                .unwrap()
        };
        for rows in 1..=MOST_ROWS + 1 {
            let (input, weight) = (wavy(rows), wavy(SHARE + 8));
            let difference = (product(&input, &weight).unwrap()
                - input.matmul(&weight.t().unwrap()).unwrap())
            .unwrap();
            assert!(
                difference
                    .abs()
                    .unwrap()
                    .max_all()
                    .unwrap()
                    .to_scalar::<f32>()
                    .unwrap()
                    < 1e-4,
                "{rows}"
            );
        }
    }
}
