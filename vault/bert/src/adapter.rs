//! Changes of low rank to a model's weights, and a head for it.

use rten_tensor::prelude::*;
use safetensors::SafeTensors;

use crate::layers::{Linear, Matrix, multiply};
use crate::weights::decode;
use crate::{Error, Result};

pub(crate) struct Adapter<'a>(SafeTensors<'a>);

impl<'a> Adapter<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self> {
        SafeTensors::deserialize(bytes).map(Self).map_err(damaged)
    }

    pub(crate) fn changes(&self, part: &str) -> bool {
        self.0.tensor(&format!("{part}.up")).is_ok()
    }

    /// Makes its change, if it has one, to the weights of this part of the model.
    pub(crate) fn apply(&self, part: &str, weights: &mut [f32]) -> Result<()> {
        if !self.changes(part) {
            return Ok(());
        }
        let [up, down] = ["up", "down"].map(|half| self.matrix(&format!("{part}.{half}")));
        multiply(weights, 1.0, 1.0, [up?.view(), down?.view()])
    }

    pub(crate) fn head(&self) -> Result<Linear> {
        let weights = self.matrix("classifier.weight")?;
        Ok(Linear::new(
            &weights,
            self.matrix("classifier.bias")?.into_data(),
        ))
    }

    /// A vector is one column.
    fn matrix(&self, name: &str) -> Result<Matrix> {
        let tensor = self.0.tensor(name).map_err(damaged)?;
        let size = |axis: usize| tensor.shape().get(axis).copied().unwrap_or(1);
        let numbers = decode(tensor.data(), tensor.dtype()).map_err(damaged)?;
        Ok(Matrix::try_from_data([size(0), size(1)], numbers)?)
    }
}

fn damaged(reason: impl ToString) -> Error {
    Error::Adapter(reason.to_string())
}
