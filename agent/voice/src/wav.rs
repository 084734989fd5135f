//! WAV files, read piece by piece so that length costs no memory.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Cause;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::default::formats::WavReader;

use crate::Error;

/// A program that writes to a pipe can't go back to fill in the length, so it claims 2 GB or more.
const PLACEHOLDER_FRAMES: u64 = 1 << 27;

/// An open recording: integer, float, A-law or µ-law samples, at any rate and channel count.
pub struct Wav {
    reader: WavReader<'static>,
    decoder: Box<dyn AudioDecoder>,
    rate: u32,
    channels: usize,
    promised: Option<u64>,
    read: u64,
    samples: Vec<f32>,
}

impl Wav {
    /// Reads the header.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let unreadable = |cause| Error::Recording(format!("it cannot be read: {cause}"));
        let file = File::open(path).map_err(unreadable)?;
        let facts = file.metadata().map_err(unreadable)?;
        if facts.is_file() && facts.len() == 0 {
            return Err(Error::Recording("the file is empty".into()));
        }
        Self::of(Box::new(file))
    }

    pub(crate) fn of(source: Box<dyn MediaSource>) -> Result<Self, Error> {
        let stream = MediaSourceStream::new(source, Default::default());
        let reader = WavReader::try_new(stream, FormatOptions::default()).map_err(explain)?;
        let no_audio = || Error::Recording("its header describes no audio".into());
        let track = reader
            .default_track(TrackType::Audio)
            .ok_or_else(no_audio)?;
        let format = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let format = format.ok_or_else(no_audio)?;
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(format, &AudioDecoderOptions::default())
            .map_err(explain)?;
        Ok(Self {
            rate: format.sample_rate.ok_or_else(no_audio)?,
            channels: format.channels.as_ref().ok_or_else(no_audio)?.count(),
            promised: track.num_frames.filter(|&n| n < PLACEHOLDER_FRAMES),
            reader,
            decoder,
            read: 0,
            samples: Vec::new(),
        })
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Samples in a frame.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The next few interleaved frames, or `None` at the end.
    pub fn next_samples(&mut self) -> Result<Option<&[f32]>, Error> {
        let packet = match self.reader.next_packet() {
            Ok(Some(packet)) => packet,
            Ok(None) => return self.end(),
            Err(Cause::IoError(e)) if e.kind() == ErrorKind::UnexpectedEof => return self.end(),
            Err(cause) => return Err(explain(cause)),
        };
        let audio = self.decoder.decode(&packet).map_err(explain)?;
        self.samples.resize(audio.samples_interleaved(), 0.0);
        audio.copy_to_slice_interleaved(&mut self.samples);
        self.read += audio.frames() as u64;
        Ok(Some(&self.samples))
    }

    fn end(&self) -> Result<Option<&[f32]>, Error> {
        let seconds = |frames| frames as f64 / f64::from(self.rate);
        match self.promised {
            Some(promised) if self.read < promised => Err(Error::Recording(format!(
                "the file is cut short: it holds {:.1} s of the {:.1} s that its header promises",
                seconds(self.read),
                seconds(promised)
            ))),
            _ if self.read == 0 => Err(Error::Recording("it holds no samples".into())),
            _ => Ok(None),
        }
    }
}

fn explain(cause: Cause) -> Error {
    Error::Recording(match cause {
        Cause::IoError(e) if e.kind() == ErrorKind::UnexpectedEof => {
            "the file is cut short inside its header".into()
        }
        Cause::IoError(e) => format!("it cannot be read: {e}"),
        Cause::Unsupported(what) if what.contains("riff") => {
            "it is not a WAV file: it does not begin with RIFF and WAVE".into()
        }
        Cause::Unsupported(what) => format!("it is not plain PCM audio ({what}); save it as PCM"),
        other => format!("its header is damaged ({other})"),
    })
}
