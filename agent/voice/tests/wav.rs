//! WAV files as recorders and converters write them.

#![expect(clippy::unwrap_used, reason = "test support fails a test by panicking")]

use hushgate_voice::Wav;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const MU_LAW: u16 = 7;

/// A stereo file of 3,000 frames in which every sample is these bytes.
fn wav(format: u16, sample: &[u8], before_data: &[u8]) -> Vec<u8> {
    let (width, data) = (sample.len() as u16, sample.repeat(6000));
    let chunks = [
        b"WAVEfmt ".as_slice(),
        &18_u32.to_le_bytes(),
        &format.to_le_bytes(),
        &2_u16.to_le_bytes(),
        &8000_u32.to_le_bytes(),
        &(16_000 * u32::from(width)).to_le_bytes(),
        &(2 * width).to_le_bytes(),
        &(8 * width).to_le_bytes(),
        &[0, 0],
        before_data,
        b"data",
        &(data.len() as u32).to_le_bytes(),
        &data,
    ]
    .concat();
    [
        b"RIFF",
        &(chunks.len() as u32).to_le_bytes(),
        chunks.as_slice(),
    ]
    .concat()
}

fn read(bytes: &[u8]) -> Result<Vec<f32>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut wav = Wav::open(file.path()).map_err(|error| error.to_string())?;
    assert_eq!((wav.rate(), wav.channels()), (8000, 2));
    let mut all = Vec::new();
    while let Some(samples) = wav.next_samples().map_err(|error| error.to_string())? {
        all.extend(samples);
    }
    Ok(all)
}

#[test]
fn every_depth_gives_the_same_samples() {
    let halves: [(u16, &[u8]); 7] = [
        (PCM, &[0xc0]),
        (PCM, &[0, 0x40]),
        (PCM, &[0, 0, 0x40]),
        (PCM, &[0, 0, 0, 0x40]),
        (FLOAT, &0.5_f32.to_le_bytes()),
        (FLOAT, &0.5_f64.to_le_bytes()),
        (MU_LAW, &[0x8f]),
    ];
    for (format, half) in halves {
        let samples = read(&wav(format, half, b"")).unwrap();
        assert_eq!(samples.len(), 6000, "{half:?}");
        assert!(samples.iter().all(|s| (s - 0.5).abs() < 0.02), "{half:?}");
    }
}

#[test]
fn other_chunks_and_a_length_left_open_by_a_pipe_are_no_fault() {
    let noted = wav(PCM, &[0, 0x40], b"note\x03\0\0\0abc\0");
    assert_eq!(read(&noted).unwrap().len(), 6000);
    for (riff, data) in [(u32::MAX, u32::MAX), (0x7fff_f026, 0x7fff_f000)] {
        let mut piped = wav(PCM, &[0, 0x40], b"");
        piped[4..8].copy_from_slice(&riff.to_le_bytes());
        piped[42..46].copy_from_slice(&u32::to_le_bytes(data));
        assert_eq!(read(&piped).unwrap().len(), 6000);
    }
}

#[test]
fn a_broken_file_gets_its_cause() {
    let whole = wav(PCM, &[0, 0x40], b"");
    for (bytes, cause) in [
        (&[][..], "empty"),
        (b"ID3\x04 an MP3 file by another name", "not a WAV file"),
        (&whole[..30], "cut short inside its header"),
        (&whole[..3246], "holds 0.1 s of the 0.4 s"),
        (&wav(0x55, &[0, 0], b""), "not plain PCM"),
    ] {
        let error = read(bytes).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
