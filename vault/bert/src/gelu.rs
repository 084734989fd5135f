//! The activation, with its bias. Candle's takes a fifth of a run, one element at a
//! time; this one has no branch or library call, so the compiler vectorises it.

use candle_core::{CpuStorage, InplaceOp2, Layout, Result, Tensor, bail};

/// `gelu(input + bias)`, where `input` is a fresh matrix that may be overwritten.
pub(crate) fn with_bias(input: Tensor, bias: &Tensor) -> Result<Tensor> {
    input.inplace_op2(bias, &BiasGelu)?;
    Ok(input)
}

struct BiasGelu;

impl InplaceOp2 for BiasGelu {
    fn name(&self) -> &'static str {
        "bias-gelu"
    }

    fn cpu_fwd(
        &self,
        input: &mut CpuStorage,
        layout: &Layout,
        bias: &CpuStorage,
        _: &Layout,
    ) -> Result<()> {
        let (CpuStorage::F32(input), CpuStorage::F32(bias)) = (input, bias) else {
            bail!("gelu needs f32")
        };
        if layout.contiguous_offsets() != Some((0, input.len()))
            || layout.dims().last() != Some(&bias.len())
        {
            bail!("gelu needs a whole matrix as wide as its bias");
        }
        for row in input.chunks_mut(bias.len()) {
            for (value, bias) in row.iter_mut().zip(bias) {
                *value = gelu(*value + bias);
            }
        }
        Ok(())
    }
}

/// By formula 7.1.28 of Abramowitz and Stegun, whose error in erf is under 3e-7.
#[inline]
fn gelu(value: f32) -> f32 {
    let x = value.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let sum = 1.0
        + x * (0.070_523_08
            + x * (0.042_282_01
                + x * (0.009_270_527
                    + x * (0.000_152_014_3 + x * (0.000_276_567_2 + x * 0.000_043_063_8)))));
    let fourth = (sum * sum) * (sum * sum);
    let sixteenth = (fourth * fourth) * (fourth * fourth);
    0.5 * (value + value.abs() * (1.0 - 1.0 / sixteenth))
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn agrees_with_the_exact_function() -> Result<()> {
        let input = || Tensor::arange_step(-200f32, 200.0, 0.125, &Device::Cpu)?.reshape(((), 2));
        let bias = Tensor::new(&[0.03f32, -0.01], &Device::Cpu)?;
        let exact = input()?.broadcast_add(&bias)?.gelu_erf()?;
        let error: f32 = (with_bias(input()?, &bias)? - exact)?
            .abs()?
            .max_all()?
            .to_scalar()?;
        assert!(error < 1e-5, "{error}");
        Ok(())
    }
}
