//! Rewrites OpenAI's published weights as the file that whisper.cpp loads.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;

/// The number is this layout's version: a new one converts afresh.
const CONVERTED: &str = "ggml-q8-1.bin";
const MAGIC: usize = 0x6767_6d6c;
/// Quantisation version 2, and "mostly Q8_0".
const FILE_TYPE: usize = 2 * 1000 + 7;
/// Weights that share one scale.
const BLOCK: usize = 32;

/// Applied in order, from the names in `transformers` to OpenAI's original ones.
const RENAMES: &[(&str, &str)] = &[
    ("model.", ""),
    ("layers.", "blocks."),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
];

#[derive(Deserialize)]
struct Shape {
    vocab_size: usize,
    max_source_positions: usize,
    max_target_positions: usize,
    d_model: usize,
    encoder_attention_heads: usize,
    encoder_layers: usize,
    decoder_attention_heads: usize,
    decoder_layers: usize,
    num_mel_bins: usize,
}

#[derive(Deserialize)]
struct Preprocessor {
    mel_filters: Vec<Vec<f32>>,
}

#[derive(Clone, Copy)]
enum Storage {
    F32 = 0,
    F16 = 1,
    Q8 = 8,
}

/// Converts the weights in `folder`, unless that was done before, and returns the result's path.
///
/// The folder holds `model.safetensors`, `config.json`, `preprocessor_config.json` and `vocab.json`.
pub fn convert_weights(folder: &Path) -> Result<PathBuf, Error> {
    let target = folder.join(CONVERTED);
    if target.is_file() {
        return Ok(target);
    }
    let shape: Shape = read_json(&folder.join("config.json"))?;
    let preprocessor: Preprocessor = read_json(&folder.join("preprocessor_config.json"))?;
    let vocabulary: HashMap<String, usize> = read_json(&folder.join("vocab.json"))?;
    let source = folder.join("model.safetensors");
    let bytes = fs::read(&source).map_err(|e| Error::model(&source, e))?;
    let tensors = SafeTensors::deserialize(&bytes).map_err(|e| Error::model(&source, e))?;

    // Renamed into place when whole, so that a crash or a second process never leaves half a model.
    let write = || -> io::Result<()> {
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        let mut out = BufWriter::new(draft.as_file());
        write_header(&mut out, &shape, &preprocessor)?;
        write_vocabulary(&mut out, vocabulary)?;
        // The output projection is the token embedding again.
        for (name, tensor) in tensors
            .iter()
            .filter(|(name, _)| *name != "proj_out.weight")
        {
            write_tensor(&mut out, name, &tensor)?;
        }
        out.into_inner()?.sync_all()?;
        let file: File = draft.persist(&target)?;
        file.set_permissions(fs::metadata(&source)?.permissions())
    };
    write().map_err(|e| Error::model(&target, e))?;
    Ok(target)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(|e| Error::model(path, e))?;
    serde_json::from_slice(&bytes).map_err(|e| Error::model(path, e))
}

fn write_numbers(out: &mut impl Write, numbers: &[usize]) -> io::Result<()> {
    numbers.iter().try_for_each(|&number| {
        let number = i32::try_from(number).map_err(io::Error::other)?;
        out.write_all(&number.to_le_bytes())
    })
}

fn write_header(
    out: &mut impl Write,
    shape: &Shape,
    preprocessor: &Preprocessor,
) -> io::Result<()> {
    let filters = &preprocessor.mel_filters;
    let numbers = [
        MAGIC,
        shape.vocab_size,
        shape.max_source_positions,
        shape.d_model,
        shape.encoder_attention_heads,
        shape.encoder_layers,
        shape.max_target_positions,
        shape.d_model,
        shape.decoder_attention_heads,
        shape.decoder_layers,
        shape.num_mel_bins,
        FILE_TYPE,
        filters.len(),
        filters.first().map_or(0, Vec::len),
    ];
    write_numbers(out, &numbers)?;
    let mut weights = filters.iter().flatten();
    weights.try_for_each(|weight| out.write_all(&weight.to_le_bytes()))
}

fn write_vocabulary(out: &mut impl Write, vocabulary: HashMap<String, usize>) -> io::Result<()> {
    // GPT-2 writes a printable byte as itself, and gives the others code points from 256 up.
    let (printable, others): (Vec<u8>, Vec<u8>) =
        (0..=255).partition(|byte| matches!(byte, 33..=126 | 161..=172 | 174..=255));
    let byte_of: HashMap<char, u8> = (printable.into_iter().map(|byte| (char::from(byte), byte)))
        .chain(('\u{100}'..).zip(others))
        .collect();
    let mut tokens: Vec<_> = vocabulary.into_iter().collect();
    tokens.sort_by_key(|&(_, id)| id);
    write_numbers(out, &[tokens.len()])?;
    for (token, _) in tokens {
        let bytes: Option<Vec<u8>> = token.chars().map(|c| byte_of.get(&c).copied()).collect();
        let bytes = bytes.ok_or_else(|| io::Error::other("vocab.json is not Whisper's"))?;
        write_numbers(out, &[bytes.len()])?;
        out.write_all(&bytes)?;
    }
    Ok(())
}

fn write_tensor(out: &mut impl Write, name: &str, tensor: &TensorView) -> io::Result<()> {
    let rename = |name: String, (from, to): &(&str, &str)| name.replace(from, to);
    let name = RENAMES.iter().fold(name.to_owned(), rename);
    let mut extents: Vec<usize> = tensor.shape().iter().rev().copied().collect();
    let storage = match extents.len() {
        3 => Storage::F16,
        2 if !name.ends_with("positional_embedding") => Storage::Q8,
        _ => Storage::F32,
    };
    if name.contains("conv") && name.ends_with("bias") {
        extents.insert(0, 1);
    }
    write_numbers(out, &[extents.len(), name.len(), storage as usize])?;
    write_numbers(out, &extents)?;
    out.write_all(name.as_bytes())?;

    let data = tensor.data();
    let weights: Vec<f32> = match tensor.dtype() {
        Dtype::F32 => data
            .as_chunks()
            .0
            .iter()
            .map(|&b| f32::from_le_bytes(b))
            .collect(),
        Dtype::F16 => data
            .as_chunks()
            .0
            .iter()
            .map(|&b| f16::from_le_bytes(b).into())
            .collect(),
        other => return Err(io::Error::other(format!("{name} is stored as {other:?}"))),
    };
    let bytes: Vec<u8> = match storage {
        Storage::F32 => weights.iter().flat_map(|w| w.to_le_bytes()).collect(),
        Storage::F16 => weights
            .iter()
            .flat_map(|&w| f16::from_f32(w).to_le_bytes())
            .collect(),
        Storage::Q8 => weights.as_chunks().0.iter().flat_map(quantise).collect(),
    };
    out.write_all(&bytes)
}

/// ggml's Q8_0: a 16-bit scale, then a signed byte for each weight.
fn quantise(block: &[f32; BLOCK]) -> [u8; BLOCK + 2] {
    let scale = block.iter().fold(0.0, |most, w| w.abs().max(most)) / 127.0;
    let mut bytes = [0; BLOCK + 2];
    bytes[..2].copy_from_slice(&f16::from_f32(scale).to_le_bytes());
    for (byte, weight) in bytes[2..].iter_mut().zip(block) {
        // A block of zeros divides to NaN, which casts to 0.
        *byte = ((weight / scale).round() as i8).cast_unsigned();
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_scaled_to_its_largest_weight() {
        let mut block = [0.0; BLOCK];
        assert_eq!(quantise(&block), [0; BLOCK + 2]);
        block[..3].copy_from_slice(&[-63.5, 10.0, 0.3]);
        let bytes = quantise(&block);
        assert_eq!(f16::from_le_bytes([bytes[0], bytes[1]]).to_f32(), 0.5);
        assert_eq!(bytes[2..6], [(-127_i8).cast_unsigned(), 20, 1, 0]);
    }

    #[test]
    fn a_missing_file_is_named_and_nothing_is_left_behind() {
        let folder = tempfile::tempdir().unwrap();
        let error = convert_weights(folder.path()).unwrap_err().to_string();
        assert!(error.contains("config.json"), "{error}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
