//! The transformer. A batch is one matrix with a row for each piece of each sequence, so no work
//! goes into padding; only attention looks at where the sequences end.

use candle_core::safetensors::load_buffer;
use candle_core::{DType, Device, Tensor};
use candle_nn::ops::{layer_norm, softmax_last_dim};
use rayon::prelude::*;

use crate::weights::Weights;
use crate::{Config, Error, Result, few_rows, gelu};

/// The weight and bias of a linear layer or of a layer norm.
struct Affine {
    weight: Tensor,
    bias: Tensor,
}

impl Affine {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        Ok(Self {
            weight: weights.tensor(&format!("{name}.weight"))?,
            bias: weights.tensor(&format!("{name}.bias"))?,
        })
    }

    fn product(&self, input: &Tensor) -> Result<Tensor> {
        Ok(few_rows::product(input, &self.weight)?)
    }

    fn linear(&self, input: &Tensor) -> Result<Tensor> {
        Ok(self.product(input)?.broadcast_add(&self.bias)?)
    }

    fn normalise(&self, input: &Tensor, epsilon: f32) -> Result<Tensor> {
        Ok(layer_norm(input, &self.weight, &self.bias, epsilon)?)
    }
}

struct Layer {
    query: Affine,
    key: Affine,
    value: Affine,
    attended: Affine,
    attended_norm: Affine,
    widen: Affine,
    narrow: Affine,
    output_norm: Affine,
}

pub(crate) struct Encoder {
    heads: usize,
    epsilon: f32,
    /// With the vector of the first segment added, since there is no second.
    positions: Tensor,
    input_norm: Affine,
    layers: Vec<Layer>,
    classifier: Option<Affine>,
}

impl Encoder {
    /// With an adapter, no layer is read above those that it changes.
    pub(crate) fn load(config: &Config, weights: &Weights, adapter: Option<&[u8]>) -> Result<Self> {
        let changes = adapter
            .map(|bytes| load_buffer(bytes, &Device::Cpu))
            .transpose()?
            .unwrap_or_default();
        let change = |name: String| {
            changes
                .get(&name)
                .map(|it| it.to_dtype(DType::F32))
                .transpose()
        };
        let is_used = |number: &usize| {
            adapter.is_none()
                || changes.contains_key(&format!("encoder.layer.{number}.output.dense.up"))
        };
        let layer = |number: usize| {
            let part = |name: &str| {
                let name = format!("encoder.layer.{number}.{name}");
                let mut part = Affine::load(weights, &name)?;
                if let Some((up, down)) =
                    change(format!("{name}.up"))?.zip(change(format!("{name}.down"))?)
                {
                    part.weight = (part.weight + up.matmul(&down)?)?;
                }
                Ok::<_, Error>(part)
            };
            Ok(Layer {
                query: part("attention.self.query")?,
                key: part("attention.self.key")?,
                value: part("attention.self.value")?,
                attended: part("attention.output.dense")?,
                attended_norm: part("attention.output.LayerNorm")?,
                widen: part("intermediate.dense")?,
                narrow: part("output.dense")?,
                output_norm: part("output.LayerNorm")?,
            })
        };
        let segment = weights
            .tensor("embeddings.token_type_embeddings.weight")?
            .narrow(0, 0, 1)?;
        let classifier = change("classifier.weight".into())?.zip(change("classifier.bias".into())?);
        Ok(Self {
            heads: config.num_attention_heads.get(),
            epsilon: config.layer_norm_eps,
            positions: weights
                .tensor("embeddings.position_embeddings.weight")?
                .broadcast_add(&segment)?,
            input_norm: Affine::load(weights, "embeddings.LayerNorm")?,
            layers: (0..(0..config.num_hidden_layers)
                .rfind(is_used)
                .map_or(0, |top| top + 1))
                .into_par_iter()
                .map(layer)
                .collect::<Result<_>>()?,
            classifier: classifier.map(|(weight, bias)| Affine { weight, bias }),
        })
    }

    /// Encodes the word vectors of sequences that lie end to end, and have these lengths.
    pub(crate) fn forward(&self, words: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let positions = Tensor::from_iter(
            lengths.iter().flat_map(|length| 0..*length as u32),
            &Device::Cpu,
        )?;
        let input = (words + self.positions.index_select(&positions, 0)?)?;
        let mut hidden = self.input_norm.normalise(&input, self.epsilon)?;
        for layer in &self.layers {
            let attended = layer
                .attended
                .linear(&self.attend(layer, &hidden, lengths)?)?;
            hidden = layer
                .attended_norm
                .normalise(&(attended + hidden)?, self.epsilon)?;
            let wide = gelu::with_bias(layer.widen.product(&hidden)?, &layer.widen.bias)?;
            hidden = layer
                .output_norm
                .normalise(&(layer.narrow.linear(&wide)? + hidden)?, self.epsilon)?;
        }
        Ok(hidden)
    }

    /// Each row's score for each label, before the softmax.
    pub(crate) fn scores(&self, hidden: &Tensor) -> Result<Tensor> {
        let missing = || Error::Candle(candle_core::Error::msg("the model has no classifier"));
        self.classifier.as_ref().ok_or_else(missing)?.linear(hidden)
    }

    fn attend(&self, layer: &Layer, hidden: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let width = hidden.dim(1)?;
        let head_width = width / self.heads;
        let (query, value) = (layer.query.linear(hidden)?, layer.value.linear(hidden)?);
        // The key's bias adds the same to a whole row of scores, which the softmax undoes.
        let key = layer.key.product(hidden)?;
        let mut start = 0;
        let mut outputs = Vec::new();
        for group in lengths.chunk_by(|one, next| one == next) {
            let (count, length) = (group.len(), group[0]);
            let by_head = |all: &Tensor| {
                all.narrow(0, start, count * length)?
                    .reshape((count, length, self.heads, head_width))?
                    .transpose(1, 2)?
                    .contiguous()
            };
            let scores =
                (by_head(&query)?.matmul(&by_head(&key)?.t()?)? / (head_width as f64).sqrt())?;
            let mixed = softmax_last_dim(&scores)?.matmul(&by_head(&value)?)?;
            outputs.push(mixed.transpose(1, 2)?.reshape((count * length, width))?);
            start += count * length;
        }
        Ok(Tensor::cat(&outputs, 0)?)
    }
}
