//! The transformer. A batch is one matrix with a row for each piece of each sequence, so no work
//! goes into padding; only attention looks at where the sequences end.

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use crate::adapter::Adapter;
use crate::layers::{Linear, Matrix, Norm, attend};
use crate::weights::Weights;
use crate::{Config, Error, Result};

struct Layer {
    /// To a query, a key and a value, side by side.
    project: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    output_norm: Norm,
}

pub(crate) struct Encoder {
    heads: usize,
    width: usize,
    /// With the vector of the first segment added, since there is no second.
    positions: Vec<f32>,
    input_norm: Norm,
    layers: Vec<Layer>,
    head: Option<Linear>,
}

impl Encoder {
    /// With an adapter, no layer is read above those that it changes.
    pub(crate) fn load(config: &Config, weights: &Weights, adapter: Option<&[u8]>) -> Result<Self> {
        let adapter = adapter.map(Adapter::new).transpose()?;
        let (width, wide) = (config.hidden_size.get(), config.intermediate_size.get());
        let norm = |name: &str| {
            Ok::<_, Error>(Norm {
                scale: weights.tensor(&format!("{name}.weight"), &[width])?,
                bias: weights.tensor(&format!("{name}.bias"), &[width])?,
                epsilon: config.layer_norm_eps,
            })
        };
        let layer = |number: usize| {
            let named = |part: &str| format!("encoder.layer.{number}.{part}");
            let linear = |parts: &[&str], [outputs, inputs]: [usize; 2]| {
                let (mut all, mut bias) = (Vec::new(), Vec::new());
                for part in parts.iter().map(|part| named(part)) {
                    let mut own = weights.tensor(&format!("{part}.weight"), &[outputs, inputs])?;
                    if let Some(adapter) = &adapter {
                        adapter.apply(&part, &mut own)?;
                    }
                    all.append(&mut own);
                    bias.extend(weights.tensor(&format!("{part}.bias"), &[outputs])?);
                }
                let all = Matrix::try_from_data([bias.len(), inputs], all)?;
                Ok::<_, Error>(Linear::new(&all, bias))
            };
            let projections = [
                "attention.self.query",
                "attention.self.key",
                "attention.self.value",
            ];
            Ok(Layer {
                project: linear(&projections, [width, width])?,
                attended: linear(&["attention.output.dense"], [width, width])?,
                attended_norm: norm(&named("attention.output.LayerNorm"))?,
                widen: linear(&["intermediate.dense"], [wide, width])?,
                narrow: linear(&["output.dense"], [width, wide])?,
                output_norm: norm(&named("output.LayerNorm"))?,
            })
        };
        let is_used = |number: &usize| {
            let last_part = format!("encoder.layer.{number}.output.dense");
            adapter.as_ref().is_none_or(|it| it.changes(&last_part))
        };
        let top = (0..config.num_hidden_layers).rfind(is_used);
        let mut positions = weights.tensor(
            "embeddings.position_embeddings.weight",
            &[config.max_position_embeddings, width],
        )?;
        let segment = weights.rows("embeddings.token_type_embeddings.weight", &[0], width)?;
        for row in positions.chunks_exact_mut(width) {
            add(row, &segment);
        }
        Ok(Self {
            heads: config.num_attention_heads.get(),
            width,
            positions,
            input_norm: norm("embeddings.LayerNorm")?,
            layers: (0..top.map_or(0, |top| top + 1))
                .into_par_iter()
                .map(layer)
                .collect::<Result<_>>()?,
            head: adapter.as_ref().map(Adapter::head).transpose()?,
        })
    }

    /// Encodes the word vectors of sequences that lie end to end, and have these lengths. A row is
    /// a piece's score for each label if there is an adapter, and else its vector.
    pub(crate) fn forward(&self, mut hidden: Vec<f32>, lengths: &[usize]) -> Result<Vec<Vec<f32>>> {
        let width = self.width;
        for sequence in sequences(&mut hidden, lengths, width) {
            add(sequence, &self.positions);
        }
        self.input_norm.apply(&mut hidden);
        let (mut projected, mut wide) = (Vec::new(), Vec::new());
        let mut mixed = vec![0.0; hidden.len()];
        for layer in &self.layers {
            layer.project.write(&hidden, &mut projected)?;
            let outputs = sequences(&mut mixed, lengths, width);
            for (input, output) in sequences(&mut projected, lengths, 3 * width).zip(outputs) {
                attend(input, output, self.heads, width)?;
            }
            layer.attended.add(&mixed, &mut hidden)?;
            layer.attended_norm.apply(&mut hidden);
            layer.widen.write(&hidden, &mut wide)?;
            Gelu {}.map_mut(&mut wide);
            layer.narrow.add(&wide, &mut hidden)?;
            layer.output_norm.apply(&mut hidden);
        }
        let Some(head) = &self.head else {
            return Ok(hidden.chunks(width).map(Vec::from).collect());
        };
        let mut scores = Vec::new();
        head.write(&hidden, &mut scores)?;
        Ok(scores.chunks(head.outputs()).map(Vec::from).collect())
    }
}

/// Each sequence's rows.
fn sequences<'a>(
    mut rows: &'a mut [f32],
    lengths: &[usize],
    width: usize,
) -> impl Iterator<Item = &'a mut [f32]> {
    (lengths.iter()).map_while(move |length| rows.split_off_mut(..length * width))
}

fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}
