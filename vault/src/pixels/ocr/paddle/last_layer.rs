//! The reader's last layer, which scores 18,710 classes at each step.
//!
//! rten would lay out its 9 MB of weights anew for every line, since it follows a transposition.
//! That takes longer than the product itself, so here it is done once.

use rten::{Model, NodeId};
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use rten_vecmath::Softmax;

use super::failed;
use crate::pixels::error::Result;

/// Their names in the reader's file.
const INPUT: &str = "p2o.pd_op.squeeze.0.0";
const WEIGHTS: [&str; 2] = ["linear_8.w_0", "linear_8.b_0"];

pub(super) struct LastLayer {
    /// Where the reader is to stop.
    pub(super) input: NodeId,
    weights: PackedBMatrix<f32>,
    biases: Vec<f32>,
}

impl LastLayer {
    pub(super) fn of(reader: &Model) -> Result<Self> {
        let [weights, biases] = WEIGHTS.map(|name| reader.node_id(name).map_err(failed));
        let [weights, biases] =
            (reader.run_n(Vec::new(), [weights?, biases?], None)).map_err(failed)?;
        let weights = NdTensor::<f32, 2>::try_from(weights).map_err(failed)?;
        Ok(Self {
            input: reader.node_id(INPUT).map_err(failed)?,
            weights: GemmExecutor::<f32>::new().prepack_b(weights.view()),
            biases: Tensor::<f32>::try_from(biases).map_err(failed)?.into_data(),
        })
    }

    pub(super) fn classes(&self) -> usize {
        self.biases.len()
    }

    /// The probability of each class, step after step.
    pub(super) fn scores(&self, features: &NdTensor<f32, 3>) -> Result<Vec<f32>> {
        let steps = features.slice(0);
        let mut scores = vec![0.0; features.size(2) * self.classes()];
        let options = GemmOptions {
            bias: Some(BiasVector::Row(&self.biases)),
            ..GemmOptions::default()
        };
        let (steps, weights) = (
            GemmInputA::Unpacked(steps.transposed()),
            GemmInputB::Packed(&self.weights),
        );
        (GemmExecutor::<f32>::new().gemm(&mut scores, steps, weights, options)).map_err(failed)?;
        for step in scores.chunks_mut(self.classes()) {
            Softmax::new_mut(step).dispatch();
        }
        Ok(scores)
    }
}
