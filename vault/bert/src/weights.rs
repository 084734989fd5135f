//! Reads a safetensors file a tensor or a row at a time, so it is never in memory whole.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::{Error, Result};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub(crate) struct Weights {
    path: PathBuf,
    file: File,
    metadata: Metadata,
    /// Where the tensors start.
    data: u64,
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let io = |error: std::io::Error| Error::file(path, error);
        let damaged = || {
            Error::file(
                path,
                "it is damaged or cut short; delete it and download it again",
            )
        };
        let file = File::open(path).map_err(io)?;
        let size = file.metadata().map_err(io)?.len();
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0).map_err(|_| damaged())?;
        let length = Some(u64::from_le_bytes(length))
            .filter(|length| *length <= MAX_HEADER_BYTES)
            .ok_or_else(damaged)?;
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8).map_err(|_| damaged())?;
        let metadata: Metadata = serde_json::from_slice(&header).map_err(|_| damaged())?;
        let data = 8 + length;
        if size - data != metadata.data_len() as u64 {
            return Err(damaged());
        }
        Ok(Self {
            path: path.to_owned(),
            file,
            metadata,
            data,
        })
    }

    pub(crate) fn shape(&self, name: &str) -> Result<&[usize]> {
        Ok(&self.info(name)?.shape)
    }

    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let info = self.info(name)?;
        if info.shape != shape {
            let reason = format!("{name} does not have the shape that config.json gives it");
            return Err(Error::file(&self.path, reason));
        }
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        self.read(&mut bytes, start)?;
        decode(&bytes, info.dtype).map_err(|reason| Error::file(&self.path, reason))
    }

    /// The given rows of a matrix of this width.
    pub(crate) fn rows(&self, name: &str, rows: &[u32], width: usize) -> Result<Vec<f32>> {
        let info = self.info(name)?;
        let has_all = |height: usize| rows.iter().all(|row| (*row as usize) < height);
        if !matches!(info.shape[..], [height, own] if own == width && has_all(height)) {
            let reason = format!("{name} does not fit the vocabulary");
            return Err(Error::file(&self.path, reason));
        }
        let row_bytes = width * info.dtype.bitsize().div_ceil(8);
        let mut bytes = vec![0; rows.len() * row_bytes];
        for (row, buffer) in rows.iter().zip(bytes.chunks_mut(row_bytes)) {
            self.read(buffer, info.data_offsets.0 + *row as usize * row_bytes)?;
        }
        decode(&bytes, info.dtype).map_err(|reason| Error::file(&self.path, reason))
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        let info = self.metadata.info(name);
        info.ok_or_else(|| Error::file(&self.path, format!("it has no tensor {name}")))
    }

    fn read(&self, buffer: &mut [u8], offset: usize) -> Result<()> {
        self.file
            .read_exact_at(buffer, self.data + offset as u64)
            .map_err(|error| Error::file(&self.path, error))
    }
}

pub(crate) fn decode(bytes: &[u8], kind: Dtype) -> Result<Vec<f32>, String> {
    let (singles, halves) = (bytes.as_chunks().0.iter(), bytes.as_chunks().0.iter());
    Ok(match kind {
        Dtype::F32 => singles.map(|it| f32::from_le_bytes(*it)).collect(),
        Dtype::F16 => halves.map(|it| f16::from_le_bytes(*it).into()).collect(),
        Dtype::BF16 => halves.map(|it| bf16::from_le_bytes(*it).into()).collect(),
        other => return Err(format!("its numbers are {other}, not F32, F16 or BF16")),
    })
}
