//! The steps that a transformer is made of. Each works on a matrix with a row for each piece.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView};
use rten_vecmath::{Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::Result;

pub(crate) type Matrix = NdTensor<f32, 2>;

/// Sets `output` to `kept` times itself, plus `scale` times the product.
pub(crate) fn multiply(
    output: &mut [f32],
    kept: f32,
    scale: f32,
    [left, right]: [NdTensorView<f32, 2>; 2],
) -> Result<()> {
    let options = GemmOptions {
        alpha: scale,
        beta: kept,
        ..GemmOptions::default()
    };
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    Ok(GemmExecutor::<f32>::new().gemm(output, left, right, options)?)
}

/// Turns scores into probabilities.
pub(crate) fn softmax(scores: &mut [f32]) {
    Softmax::new_mut(scores).dispatch();
}

pub(crate) struct Linear {
    /// In the order that the CPU's kernel reads. For one short line, to lay them out takes longer than the product.
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output.
    pub(crate) fn new(weights: &Matrix, bias: Vec<f32>) -> Self {
        Self {
            weights: GemmExecutor::<f32>::new().prepack_b(weights.transposed()),
            bias,
        }
    }

    pub(crate) fn outputs(&self) -> usize {
        self.weights.cols()
    }

    /// Replaces `output`, whose memory the next layer can then use again.
    pub(crate) fn write(&self, input: &[f32], output: &mut Vec<f32>) -> Result<()> {
        output.resize(input.len() / self.weights.rows() * self.outputs(), 0.0);
        self.run(input, output, 0.0)
    }

    pub(crate) fn add(&self, input: &[f32], output: &mut [f32]) -> Result<()> {
        self.run(input, output, 1.0)
    }

    fn run(&self, input: &[f32], output: &mut [f32], kept: f32) -> Result<()> {
        let width = self.weights.rows();
        let input = NdTensorView::try_from_data([input.len() / width, width], input)?;
        let options = GemmOptions {
            beta: kept,
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        let (input, weights) = (
            GemmInputA::Unpacked(input),
            GemmInputB::Packed(&self.weights),
        );
        Ok(GemmExecutor::<f32>::new().gemm(output, input, weights, options)?)
    }
}

/// A layer norm. Its two vectors are as long as a row.
pub(crate) struct Norm {
    pub(crate) scale: Vec<f32>,
    pub(crate) bias: Vec<f32>,
    pub(crate) epsilon: f32,
}

impl Norm {
    pub(crate) fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// Self-attention within one sequence. A row of `input` is a piece's query, key and value.
pub(crate) fn attend(input: &[f32], output: &mut [f32], heads: usize, width: usize) -> Result<()> {
    let (length, head_width) = (output.len() / width, width / heads);
    let input = NdTensorView::try_from_data([length, 3, heads, head_width], input)?;
    let (mut scores, mut mixed) = (vec![0.0; length * length], vec![0.0; length * head_width]);
    for head in 0..heads {
        let [query, key, value] = [0, 1, 2].map(|part| input.slice((.., part, head)));
        let scale = (head_width as f32).sqrt().recip();
        multiply(&mut scores, 0.0, scale, [query, key.transposed()])?;
        scores.chunks_exact_mut(length).for_each(softmax);
        let shares = NdTensorView::try_from_data([length, length], scores.as_slice())?;
        multiply(&mut mixed, 0.0, 1.0, [shares, value])?;
        let own = output
            .chunks_exact_mut(head_width)
            .skip(head)
            .step_by(heads);
        for (own, mixed) in own.zip(mixed.chunks_exact(head_width)) {
            own.copy_from_slice(mixed);
        }
    }
    Ok(())
}
